"""Whether the time to a verdict tells a right answer from a wrong one.

    python -m benchmarks.timing_leak SHARED

Each recording is judged against its own text, a near miss and an unrelated answer, in a shuffled
order. Every difference is from the right answer's time on the same recording.
"""

import random
import sys
from collections import defaultdict
from pathlib import Path
from time import perf_counter

import numpy as np

from dialogauth.answers.bank import load_bank
from dialogauth.evaluation.answers.trials import CHALLENGE, Truth, read_trials
from dialogauth.evaluation.trials import read_speech
from dialogauth.service.home import Home
from dialogauth.service.models.recogniser import load_checker

CLIPS_OF_EACH_KIND, REPEATS = 12, 3


def main(shared):
    chance, checker, groups = random.Random(2), load_checker(Home()), defaultdict(list)
    for clip, trials in read_trials(shared / "corpus/dev/manifest.tsv", load_bank()).items():
        secrets = {t.truth: t.enrolled for t in trials if t.spoken.question != CHALLENGE}
        groups[clip.language, secrets[Truth.RIGHT].kind].append((clip, secrets))
    print("| Answer | Right, ms | Wrong less right, ms: median (5th to 95th percentile) |")
    for (language, kind), group in sorted(groups.items()):
        right, extra = [], []
        for clip, secrets in chance.sample(group, min(len(group), CLIPS_OF_EACH_KIND)):
            if not (speech := read_speech(clip)):
                continue
            times = defaultdict(list)
            for truth in chance.sample(list(secrets) * REPEATS, len(secrets) * REPEATS):
                start = perf_counter()
                checker.hear(speech, secrets[truth])
                times[truth].append(1000 * (perf_counter() - start))
            right.append(min(times.pop(Truth.RIGHT)))
            extra += [min(each) - right[-1] for each in times.values()]
        low, middle, high = np.percentile(extra, [5, 50, 95])
        spread = f"{middle:+.1f} ({low:+.1f} to {high:+.1f})"
        print(f"| {language}, {kind} | {np.median(right):.0f} | {spread} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
