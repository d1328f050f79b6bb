"""Accuracy that `dialogauth evaluate answers` cannot measure on the corpus as it stands.

    python -m benchmarks.answers spliced SHARED
    python -m benchmarks.answers lists SHARED
    python -m benchmarks.answers choices SHARED
    python -m benchmarks.answers sample SHARED [SET...]
    python -m benchmarks.answers peer SHARED PEER_PYTHON WHISPER [SET...]

SHARED holds `corpus` and `cantonese-syllables`. See peer.py for PEER_PYTHON and WHISPER.
"""

import random
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from rich.console import Console

from benchmarks.peer import Peer
from dialogauth.answers.bank import load_bank
from dialogauth.answers.parsing.spelling import spell_digits, spell_number
from dialogauth.audio.files import to_flac
from dialogauth.audio.quality import Speech, assess
from dialogauth.domain.evidence import MATCH, Content
from dialogauth.evaluation.answers.report import Result, as_table, by_set, run_trials
from dialogauth.evaluation.answers.trials import read_trials
from dialogauth.evaluation.manifest import read_manifest
from dialogauth.evaluation.parallel import on_all_cores
from dialogauth.service.home import Home
from dialogauth.service.models.recogniser import load_checker
from tests.spliced import cantonese, in_a_row

COLOURS = "紅橙黃綠藍紫黑白灰啡金銀"
NUMBERS = ("zero", "one", "five", "eight")
SPLICED_OF_EACH, LISTS, SAMPLE_OF_EACH_SET = 20, 90, 30


def spliced(shared):
    """Cantonese answers joined from one man's syllables, bare and in a sentence."""
    chance = random.Random(1)

    def number(highest):
        return spell_number(str(chance.randint(1, highest)), "yue")

    def digits():
        return spell_digits("".join(chance.choices("0123456789", k=5)), "yue")

    each = range(SPLICED_OF_EACH)
    answers = {
        ("favourite-colour", "我最鍾意"): [f"{colour}色" for colour in COLOURS],
        ("birthday", "我生日係"): [f"{number(12)}月{number(28)}號" for _ in each],
        ("staff-id", "我個號碼係"): [digits() for _ in each],
    }
    with tempfile.TemporaryDirectory() as folder:
        rows = []
        for (question, lead_in), texts in answers.items():
            for text in texts:
                for style, spoken in (("bare", text), ("in a sentence", lead_in + text)):
                    path = Path(folder, f"{len(rows)}.flac")
                    path.write_bytes(to_flac(cantonese(spoken, shared / "cantonese-syllables")))
                    rows.append((path, f"{question}, {style}", "one man", text, question))
        show(listen(trials_of(rows, load_bank())))


def choices(shared):
    """No corpus names a colour, so real words stand in for a vocabulary."""
    clips = [clip for clip in words(shared) if clip.text not in NUMBERS]
    with tempfile.TemporaryDirectory() as folder:
        bank = Path(folder, "bank.toml")
        bank.write_text(vocabulary_bank(sorted({clip.text for clip in clips})))
        rows = [(clip.path, "choice", clip.speaker, clip.text, "word") for clip in clips]
        show(listen(trials_of(rows, load_bank([bank]))))


def vocabulary_bank(names):
    return (
        '[[question]]\nid = "word"\nkind = "choice"\nvocabulary = "words"\nguessability = 0.01\n'
        'ask.en = "Which word?"\nask.yue = "邊個字？"\n'
        f"[vocabulary.words]\nanswers = {names!r}"
    )


def lists(shared):
    """Two to four guesses by one speaker, each tried as the enrolled answer."""
    chance, bank, checker = random.Random(1), load_bank(), load_checker(Home(), threads=1)
    spoken = defaultdict(dict)
    for clip in words(shared):
        question = "lucky-number" if clip.text in NUMBERS else "pet-name"
        spoken[question, clip.speaker][clip.text] = clip.path
    guesses = []
    for length in (2, 3, 4) * (LISTS // 3):
        group = chance.choice([group for group, paths in spoken.items() if len(paths) >= length])
        chosen = dict(chance.sample(sorted(spoken[group].items()), length))
        guesses.append((group[0], chosen, chance.choice([0.05, 0.2, 0.5, 1])))

    def matched(guess):
        question, chosen, gap = guess
        speech = assess(in_a_row(chosen.values(), gap))
        check = checker.attend(speech) if isinstance(speech, Speech) else None
        heard = [check(bank.expect(question, word)) for word in chosen] if check else []
        return [(*chosen, one.text) for one in heard if one.verdict == MATCH]

    found = on_all_cores(matched, guesses, "Listening")
    for length in (2, 3, 4):
        matches = [match for some in found for match in some if len(match) == length + 1]
        print(f"Lists of {length}: {len(matches)} of {length * LISTS // 3} matched", matches)


def sample(shared, *sets):
    """A few clips of each set, for comparing recognisers."""
    trials = read_trials(shared / "corpus/dev/manifest.tsv", load_bank())
    chosen = {}
    for name in sets or ("words", "numbers", "cantonese", "digits"):
        clips = [clip for clip in trials if clip.set == name]
        for clip in random.Random(1).sample(clips, SAMPLE_OF_EACH_SET):
            first = trials[clip][0].spoken
            chosen[clip] = [trial for trial in trials[clip] if trial.spoken is first]
    show(listen(chosen))
    return chosen


def peer(shared, python, whisper, *sets):
    """Both pipelines on the same clips and the same wrong answers."""
    chosen = sample(shared, *sets)
    results = []
    with Peer(python, whisper) as other:
        for clip, tried in chosen.items():
            heard = other.hear(clip.path, clip.language, [trial.enrolled.text for trial in tried])
            results += [
                Result(trial, Content.MATCH if match else Content.MISMATCH, heard["text"])
                for trial, match in zip(tried, heard["matches"], strict=True)
            ]
    print("faster-whisper and rapidfuzz")
    show(results)


def words(shared):
    clips = read_manifest(shared / "corpus/dev/manifest.tsv")
    return [clip for clip in clips if clip.set == "words"]


def trials_of(rows, bank):
    header = ("path", "set", "speaker", "text", "question", "role")
    table = [header, *((*row, "test") for row in rows)]
    with tempfile.TemporaryDirectory() as folder:
        manifest = Path(folder, "manifest.tsv")
        manifest.write_text("".join("\t".join(map(str, row)) + "\n" for row in table), "utf-8")
        return read_trials(manifest, bank)


def listen(trials):
    return run_trials(trials, load_checker(Home(), threads=1))


def show(results):
    Console(width=120).print(as_table(by_set(results), "Set"))


if __name__ == "__main__":
    measure, shared, *rest = sys.argv[1:]
    measures = {each.__name__: each for each in (spliced, choices, lists, sample, peer)}
    measures[measure](Path(shared).absolute(), *rest)
