"""Decoding and saving recordings."""

import io
from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from os import PathLike, fsdecode
from pathlib import Path
from typing import Any, BinaryIO

import av
import numpy as np
from av.container import InputContainer

from dialogauth.audio.reduction import BLOCK_SIZE, Samples, extract, liveliest_channel
from dialogauth.audio.utterance import MOST_CHANNELS, RATE, Utterance, require_length, require_rate
from dialogauth.domain.errors import BadInput

# Playlists and concat lists name other files or URLs; a recording may open nothing else.
_SELF_CONTAINED = {"protocol_whitelist": "none"}
# PyAV 18, the last for Python 3.11, refuses tags that are not UTF-8. 19 has no such option.
_ANY_TAGS: dict[str, Any] = (
    {"metadata_errors": "ignore"} if int(av.__version__.split(".")[0]) < 19 else {}
)


def read_audio(source: str | PathLike[str]) -> Utterance:
    """Decode any common audio file, whatever its name claims."""
    path = Path(fsdecode(source))
    try:
        if path.exists() and not path.is_file():
            raise BadInput("It is not a file.")
        with path.open("rb") as file:
            if not file.peek():
                raise BadInput("The file is empty. Record it again.")
            return _decode(file)
    except av.FFmpegError:
        raise BadInput(f"{path} is not an audio file, or is damaged. Record it again.") from None
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror}.") from None
    except (BadInput, ValueError) as error:
        raise BadInput(f"{path}: {error}") from None


def to_flac(utterance: Utterance) -> bytes:
    peak = max(1.0, float(np.abs(utterance.samples).max()))
    pcm = np.round(utterance.samples * (32767 / peak)).astype(np.int16)
    frame = av.AudioFrame.from_ndarray(pcm[None], format="s16", layout="mono")
    frame.sample_rate = RATE
    buffer = io.BytesIO()
    with av.open(buffer, "w", format="flac") as container:
        stream = container.add_stream("flac", rate=RATE, layout="mono")
        assert isinstance(stream, av.AudioStream)
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return buffer.getvalue()


def from_flac(flac: bytes) -> Utterance:
    return _decode(io.BytesIO(flac))


def _decode(file: BinaryIO) -> Utterance:
    match list(islice(((block, rate) for rate, blocks in _parts(file) for block in blocks), 2)):
        case []:
            raise BadInput("It has a header but no sound. Record it again.")
        case [(block, rate)]:
            return Utterance.from_samples(block, rate)
        case _:
            return _decode_twice(file)


def _decode_twice(file: BinaryIO) -> Utterance:
    """Spend time in place of memory, on a recording of more than one block."""
    channels = [liveliest_channel(blocks) for _, blocks in _parts(file)]
    parts = [
        extract(blocks, channel, rate, RATE)
        for (rate, blocks), channel in zip(_parts(file), channels, strict=True)
    ]
    samples, clipped = zip(*parts, strict=True)
    return Utterance(np.concatenate(samples), max(clipped))


def _parts(file: BinaryIO) -> Iterator[tuple[int, Iterator[Samples]]]:
    """Give each part's rate and blocks: files that were joined can change form on the way."""
    file.seek(0)
    with av.open(file, "r", options=_SELF_CONTAINED, **_ANY_TAGS) as container:
        if not container.streams.audio:
            raise BadInput("It has no audio track.")
        require_length((container.duration or 0) / av.time_base)
        for (*_, rate), frames in groupby(_frames(container), _form):
            yield rate, _blocks(frames)


def _frames(container: InputContainer) -> Iterator[av.AudioFrame]:
    seconds = 0.0
    for packet in container.demux(container.streams.audio[0]):
        try:
            frames = packet.decode()
        except av.InvalidDataError:
            # Files that were joined carry tags between their packets.
            continue
        for frame in frames:
            if frame.layout.nb_channels > MOST_CHANNELS:
                raise BadInput(f"It has more than {MOST_CHANNELS} channels. Save it as mono.")
            # A streamed file states no duration.
            seconds += frame.samples / require_rate(frame.sample_rate)
            require_length(seconds)
            yield frame


def _form(frame: av.AudioFrame) -> tuple[str, str, int]:
    return frame.format.name, frame.layout.name, frame.sample_rate


def _blocks(frames: Iterable[av.AudioFrame]) -> Iterator[Samples]:
    to_floats = av.AudioResampler(format="flt")
    for joined in _join(frames):
        (floats,) = to_floats.resample(joined)
        yield np.asarray(floats.to_ndarray(), np.float32).reshape(floats.samples, -1)


def _join(frames: Iterable[av.AudioFrame]) -> Iterator[av.AudioFrame]:
    waiting = av.AudioFifo()
    for frame in frames:
        frame.pts = None
        waiting.write(frame)
        yield from waiting.read_many(BLOCK_SIZE // frame.layout.nb_channels)
    if rest := waiting.read():
        yield rest
