"""Spreading work over the cores."""

from collections.abc import Callable, Collection
from typing import TypeVar

from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from dialogauth.domain.progress import track

Item = TypeVar("Item")
Result = TypeVar("Result")


def on_all_cores(
    work: Callable[[Item], Result], items: Collection[Item], label: str
) -> list[Result]:
    """Map in order, with a progress bar.

    Threads share the models, and the decoder, numpy and onnxruntime all release the lock.
    """
    threads = Parallel(n_jobs=-1, backend="threading", return_as="generator")
    with threadpool_limits(1):
        return list(track(threads(delayed(work)(item) for item in items), label, len(items)))
