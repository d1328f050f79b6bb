"""Where `Login.feed` ends an answer, and what it keeps, among other talk and noise.

    python -m benchmarks.endpoint timing [CLIPS]
    python -m benchmarks.endpoint words [CLIPS]

`timing` needs no recogniser: any speech counts as a whole answer. `words` runs the real one.
The speech is from the corpus's `dev` part; the noises and rooms are those that set no threshold.
"""

import sys
from collections import Counter, defaultdict
from itertools import cycle
from types import SimpleNamespace

import numpy as np
from scipy.signal import fftconvolve

from dialogauth import Ask, Home, read_audio
from dialogauth.audio.quality import Unusable, assess
from dialogauth.audio.utterance import RATE
from dialogauth.audio.vad import WINDOW
from dialogauth.domain.evidence import unclear
from dialogauth.service.conversation import Conversation
from dialogauth.service.examiner import Analysis
from dialogauth.service.listening import Listener, pace_of
from dialogauth.service.models.recogniser import load_checker
from tests.people import PEOPLE
from tests.scenes import SPEAKING, at_level, everyday_noises, feed, padded, talk
from tests.support import SHARED, dev_clips
from tests.virtual_microphone import Speaker, silence

LEAD, NOISE_BELOW, ROOM_TONE, AUDIBLE = 3, 15, -75, 25
SETS = ("sessions", "accented", "numbers", "cantonese", "words", "digits")


def trimmed(sound):
    """From the first to the last window that is audible beside the loudest, and over the noise."""
    windows = sound[: len(sound) // WINDOW * WINDOW].reshape(-1, WINDOW)
    levels = 10 * np.log10(windows.var(axis=1) + 1e-12)
    floor = max(levels.max() - AUDIBLE, np.percentile(levels, 5) + 6)
    audible = np.flatnonzero(levels > floor)
    return windows[audible[0] : audible[-1] + 1].ravel()


def held_out_noises():
    return [(name, sound) for name, number, sound in everyday_noises() if number % 2]


def scenes(answers):
    """Give each answer's number with each condition's name and stream."""
    rooms = cycle(sorted((SHARED / "noise" / "rooms").glob("*.flac"))[::2])
    noises = held_out_noises()
    for number, answer in enumerate(answers):
        random = np.random.default_rng(number)
        sound = padded(at_level(answer), LEAD, 5)
        sound += at_level(random.normal(size=len(sound)), ROOM_TONE)
        other = talk(len(sound) / RATE, 0, number)
        if number % 2:
            other = fftconvolve(other, read_audio(next(rooms)).samples)[: len(sound)]
        noise = np.resize(noises[11 * number % len(noises)][1], len(sound))
        yield number, "Quiet", sound
        yield number, "Talk 25 dB down", sound + at_level(other, SPEAKING - 25)
        yield number, "Talk 18 dB down", sound + at_level(other, SPEAKING - 18)
        yield number, "Noise 15 dB down", sound + at_level(noise, SPEAKING - NOISE_BELOW)


def in_groups(count):
    """Five digits with a pause of 1.3 s, each as its text and its sound."""
    random, speakers = np.random.default_rng(0), cycle(map(Speaker, PEOPLE))
    for _ in range(count):
        digits, say = "".join(random.permutation(list("0123456789"))[:5]), next(speakers).digits
        yield (
            digits,
            np.concatenate([trimmed(say(digits[:3])), silence(1.3), trimmed(say(digits[3:]))]),
        )


def short_clips(count):
    for name in SETS:
        clips = [clip for clip in dev_clips(set=name, role="test") if float(clip["seconds"]) < 6]
        yield from clips[:: len(clips) * len(SETS) // count][: count // len(SETS)]


def timing(count="120"):
    bank = Home().bank
    clips = [trimmed(read_audio(clip["path"]).samples) for clip in short_clips(int(count))]
    grouped = [sound for _, sound in in_groups(int(count) // 2)]
    print("| Answer | Surroundings | Median wait, s | Longest | Over 2 s | Cut short | Streams |")
    for label, question, answers in (
        ("A word or sentence", "pet-name", clips),
        ("Digits in two groups", "staff-id", grouped),
    ):
        waits, pace = defaultdict(list), pace_of(Ask(bank.question(question)))
        for number, condition, sound in scenes(answers):
            ended = feed(Listener(lambda _: None, pace), sound) or np.inf
            waits[condition].append(ended - LEAD - len(answers[number]) / RATE)
        for condition, each in waits.items():
            late, short = sum(wait > 2 for wait in each), sum(wait < 0 for wait in each)
            cells = (
                label,
                condition,
                f"{np.median(each):.2f}",
                f"{max(each):.2f}",
                late,
                short,
                len(each),
            )
            print("|", " | ".join(map(str, cells)), "|")


def verdict_of(checker, bank, question, enrolled, sound):
    """Run one turn of a conversation with the real recogniser and no voice."""
    expected, verdicts = bank.expect(question, enrolled), []

    def analyse(utterance, _):
        speech = assess(utterance)
        if isinstance(speech, Unusable):
            return Analysis(unclear(speech.reason))
        return Analysis(checker.hear(speech, expected).verdict)

    dialog = SimpleNamespace(prompt=Ask(bank.question(question)), update=verdicts.append)
    ended = feed(Conversation(dialog, lambda: SimpleNamespace(analyse=analyse)), sound, len(sound))
    return verdicts[0].verdict.content.value if ended else "still listening"


def words(count="24"):
    home, results = Home(), defaultdict(Counter)
    checker, (texts, sounds) = load_checker(home), zip(*in_groups(int(count)), strict=True)
    for number, condition, sound in scenes(sounds):
        verdict = verdict_of(checker, home.bank, "staff-id", texts[number], sound)
        results[f"Digits in two groups: {condition}"][verdict] += 1
    alone = {
        "Only talk, 18 dB down": [talk(12, 18, seed) for seed in range(int(count))],
        "Only noise": [
            np.resize(at_level(noise, SPEAKING - NOISE_BELOW), 12 * RATE)
            for _, noise in held_out_noises()
        ],
    }
    for label, streams in alone.items():
        for sound in streams:
            results[label][verdict_of(checker, home.bank, "pet-name", "Biscuit", sound)] += 1
    for label, counts in results.items():
        print(label, dict(counts))


if __name__ == "__main__":
    {"timing": timing, "words": words}[sys.argv[1]](*sys.argv[2:])
