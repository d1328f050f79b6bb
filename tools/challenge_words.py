"""Add to a list of challenge words: `python -m tools.challenge_words LANGUAGE CANDIDATES`.

It drops each candidate that sounds like a listed word, or that the recogniser cannot hear in
synthetic English or in Cantonese joined from syllables. It needs the test tools and `../shared`.
"""

import re
import sys
from functools import cache
from pathlib import Path
from random import Random

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from dialogauth import Home
from dialogauth.answers.matching.recognition import Recogniser
from dialogauth.answers.parsing.phonetics import jyutping, phonemes
from dialogauth.answers.parsing.words import has_chinese, split_words
from dialogauth.audio.quality import Speech, assess
from dialogauth.service.models.recogniser import load_checker
from tests import spliced, talker
from tests.support import ROOT, SHARED

WANTED, AT_ONCE = 1100, 3
LAZY_SOUNDS = {r"\bn(?!g)": "l", r"\bng(?=[aeiou])": "", "w(?=o)": "", r"ng\b": "n", r"k\b": "t"}
"""What many people in Hong Kong say alike."""


def sound(text: str) -> str:
    if has_chinese(text):
        return " ".join(filter(None, jyutping(text)))
    return min(phonemes(split_words(text)))


@cache
def blurred(word: str) -> str:
    said = re.sub(r"\d", "", sound(word))
    for careful, lazy in LAZY_SOUNDS.items() if has_chinese(word) else ():
        said = re.sub(careful, lazy, said)
    return said.replace("aa", "a")


def distinct(word: str, others: list[str]) -> bool:
    """Whether it differs from each of them in at least two sounds, whatever the tones."""
    sounds = map(blurred, others)
    return not process.extractOne(
        blurred(word), sounds, scorer=Levenshtein.distance, score_cutoff=1
    )


def audible(words: list[str], recogniser: Recogniser) -> list[str]:
    if has_chinese(words[0]):
        said = spliced.cantonese("，".join(words), SHARED / "cantonese-syllables")
    else:
        said = talker.utterance(", ".join(words) + ".", talker.STRANGER)
    speech = assess(said)
    best = recogniser.recognise(speech).hypotheses[:1] if isinstance(speech, Speech) else []
    return [word for word in words for heard in best if sound(word) in sound(heard.text)]


def main(language: str, candidates: str) -> None:
    listed = ROOT / "prompts" / "challenge-words" / f"{language}.txt"
    kept, words = (Path(file).read_text(encoding="utf-8").split() for file in (listed, candidates))
    Random(0).shuffle(words)
    recogniser, batch = load_checker(Home(), threads=1)._recogniser, []
    for word in words:
        batch += [word] * (len(kept) < WANTED and distinct(word, kept + batch))
        if len(batch) == AT_ONCE:
            kept, batch = kept + audible(batch, recogniser), []
    listed.write_text("\n".join(sorted(kept)) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
