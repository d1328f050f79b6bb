"""Decoding and saving recordings."""

import io
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import BinaryIO

import av
import numpy as np
from av.container import InputContainer

from dialogauth.audio.utterance import LONGEST_RECORDING, RATE, Utterance
from dialogauth.domain.errors import BadInput

# Playlists and concat lists name other files or URLs; a recording may open nothing else.
_SELF_CONTAINED = {"protocol_whitelist": "none"}
_TOO_LONG = f"It is longer than the limit of {LONGEST_RECORDING // 60} minutes. Cut it shorter."


def read_audio(source: str | Path) -> Utterance:
    """Decode any common audio file, whatever its name claims."""
    path = Path(source)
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
    with av.open(file, "r", options=_SELF_CONTAINED, metadata_errors="ignore") as container:
        if not container.streams.audio:
            raise BadInput("It has no audio track.")
        if (container.duration or 0) > LONGEST_RECORDING * av.time_base:
            raise BadInput(_TOO_LONG)
        # Files that were joined can change their rate or channels on the way.
        pieces = [_convert(frames) for _, frames in groupby(_frames(container), _form)]
    if not pieces:
        raise BadInput("It has a header but no sound. Record it again.")
    samples = np.concatenate([piece.samples for piece in pieces])
    return Utterance(samples, max(piece.clipped for piece in pieces))


def _frames(container: InputContainer) -> Iterator[av.AudioFrame]:
    seconds = 0.0
    for packet in container.demux(container.streams.audio[0]):
        try:
            frames = packet.decode()
        except av.InvalidDataError:
            # Files that were joined carry tags between their packets.
            continue
        for frame in frames:
            # A streamed file states no duration.
            seconds += frame.samples / frame.sample_rate
            if seconds > LONGEST_RECORDING:
                raise BadInput(_TOO_LONG)
            yield frame


def _form(frame: av.AudioFrame) -> tuple[str, str, int]:
    return frame.format.name, frame.layout.name, frame.sample_rate


def _convert(frames: Iterable[av.AudioFrame]) -> Utterance:
    joined = av.AudioFifo()
    for frame in frames:
        frame.pts = None
        joined.write(frame)
    whole = joined.read()
    assert whole is not None
    (planar,) = av.AudioResampler(format="fltp").resample(whole)
    return Utterance.from_samples(planar.to_ndarray().T, planar.sample_rate)
