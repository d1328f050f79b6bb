"""Synthesise the sample people in `profiles/`.

Needs ffmpeg, and `pip install piper-tts praat-parselmouth` beside dialogauth.
"""

import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import tomlkit
from synthetic_voices import RATE, speak

from dialogauth import Authenticator, Challenge, Utterance, read_audio
from dialogauth.answers.expected import Expected
from dialogauth.audio.quality import Speech, assess
from dialogauth.domain.evidence import MATCH

PROFILES = Path(__file__).parents[1] / "profiles"
LABEL = "# A made-up person. Every recording is synthetic speech; see ../README.md.\n\n"
ENGLISH_DIGITS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
CANTONESE_DIGITS = "零一二三四五六七八九"
MOST_TAKES = 30
AUTHENTICATOR = Authenticator()
BANK = AUTHENTICATOR.home.bank


@dataclass(frozen=True)
class Person:
    name: str
    language: str
    voice: str
    values: dict[str, str]
    logins: dict[str, "Login"]


@dataclass(frozen=True)
class Login:
    voice: str
    language: str
    answers: dict[str, str]
    challenges: list[str]
    right: bool = True


def record(path: Path, voice: str, text: str, expected: Expected | None = None) -> list[str]:
    """As a person would at enrolment, say it again until it is understood."""
    for _ in range(MOST_TAKES):
        samples = (0.6 * speak(voice, text)).astype(np.float32)
        source = ["-f", "f32le", "-ar", str(RATE), "-i", "-"]
        command = ["ffmpeg", "-v", "error", "-y", *source, "-b:a", "24k", "-bitexact", path]
        subprocess.run(command, input=samples.tobytes(), check=True)
        if expected is None or is_understood(read_audio(path), expected):
            return [f"{path.parent.name}/{path.name}"]
    raise SystemExit(f"{text} was never understood.")


def is_understood(utterance: Utterance, expected: Expected) -> bool:
    """Even when shifted a little, since other processors round differently."""
    checker = AUTHENTICATOR.checker(fetch=True)
    shifted = (assess(Utterance(np.pad(utterance.samples, (by, 0)))) for by in (0, 90, 230))
    return all(
        isinstance(speech, Speech) and checker.hear(speech, expected).verdict == MATCH
        for speech in shifted
    )


def in_words(digits: str, language: str) -> str:
    if language == "en":
        return ", ".join(ENGLISH_DIGITS[int(digit)] for digit in digits) + "."
    return "".join(CANTONESE_DIGITS[int(digit)] for digit in digits)


def write(person: Person, script: str, **tables: object) -> None:
    text = LABEL + tomlkit.dumps({"user": person.name, **tables})
    (PROFILES / person.name / f"{script}.toml").write_text(text, encoding="utf-8")


def make(person: Person) -> None:
    folder = PROFILES / person.name / "synthetic"
    shutil.rmtree(folder.parent, ignore_errors=True)
    folder.mkdir(parents=True)
    texts = [*BANK.readings[person.language], in_words("0123456789", person.language)]
    write(
        person,
        "enrol",
        answer=[
            {"question": question, "value": value, "language": person.language}
            for question, value in person.values.items()
        ],
        speech=[
            {"audio": record(folder / f"reading-{number}.opus", person.voice, text)}
            for number, text in enumerate(texts, 1)
        ],
    )
    for part, login in person.logins.items():
        answers, challenges = [], []
        for question, text in login.answers.items():
            expected = BANK.expect(question, person.values[question]) if login.right else None
            audio = record(folder / f"{part}-{question}.opus", login.voice, text, expected)
            answers.append({"question": question, "audio": audio})
        for number, shown in enumerate(login.challenges, 1):
            if shown.isdigit():
                key, text, challenge = "digits", in_words(shown, login.language), Challenge(shown)
            else:
                key, text, challenge = "text", shown.replace(" ", ", "), Challenge.of_text(shown)
            file = folder / f"{part}-{shown if shown.isdigit() else f'words-{number}'}.opus"
            audio = record(file, login.voice, text, BANK.expect_challenge(challenge))
            challenges.append({key: shown, "audio": audio})
        expect = "accept" if part == "owner" else "reject"
        write(person, part, expect=expect, answer=answers, challenge=challenges)
        if (person.name, part) == ("sam", "owner"):
            reuse(person, folder, answers, challenges)


def reuse(person: Person, folder: Path, answers: list[dict], challenges: list[dict]) -> None:
    """Two more logins from the owner's recordings: a replayer's, and one with requests."""
    stale = [
        {"text": text, "audio": old["audio"]}
        for text, old in zip(FRESH_WORDS, challenges, strict=False)
    ]
    write(person, "replayer", expect="reject", answer=answers, challenge=stale)
    repeat, another = (
        record(folder / f"owner-{name}.opus", person.voice, text) for name, text in REQUESTS.items()
    )
    write(
        person,
        "requests",
        answer=[entry | {"audio": repeat + entry["audio"]} for entry in answers],
        challenge=[{"text": FRESH_WORDS[0], "audio": another}, *challenges],
    )


SAMS_VOICE, MEIS_VOICE = "en_US-ljspeech-medium", "en_GB-cori-high"
SAMS_ANSWERS = {
    "pet-name": "My first pet's name was Biscuit.",
    "staff-id": "My staff number is five, eight, two, six, one.",
    "birthday": "My birthday is on the twenty-third of July.",
}
WRONG_ANSWERS = {
    "pet-name": "My first pet's name was Pepper.",
    "staff-id": "My staff number is nine, four, seven, three, two.",
    "birthday": "My birthday is on the fifth of March.",
}
MEIS_ANSWERS = {"favourite-colour": "我最鍾意紅色", "staff-id": "三八四二九"}
MEIS_IN_ENGLISH = {
    "favourite-colour": "My favourite colour is red.",
    "staff-id": "My staff number is three, eight, four, two, nine.",
}
WORDS = ["garden pencil holiday", "bottle animal journey", "sugar village magazine"]
MEIS_CHALLENGES = ["公園 手機 電影", "83429", "38492"]
FRESH_WORDS = ["ticket mango kitchen", "island button festival"]
REQUESTS = {"repeat": "Sorry, what was that?", "another": "Ask me another."}
PEOPLE = [
    Person(
        "sam",
        "en",
        SAMS_VOICE,
        {"pet-name": "Biscuit", "staff-id": "58261", "birthday": "23 July"},
        {
            "owner": Login(SAMS_VOICE, "en", SAMS_ANSWERS, [*WORDS, "49153"]),
            "insider": Login(MEIS_VOICE, "en", SAMS_ANSWERS, WORDS),
            "wrong-answers": Login(SAMS_VOICE, "en", WRONG_ANSWERS, WORDS, right=False),
        },
    ),
    Person(
        "mei",
        "yue",
        MEIS_VOICE,
        {"favourite-colour": "紅色", "staff-id": "38429"},
        {
            "owner": Login(MEIS_VOICE, "yue", MEIS_ANSWERS, MEIS_CHALLENGES),
            "insider": Login(SAMS_VOICE, "en", MEIS_IN_ENGLISH, [*WORDS, *FRESH_WORDS]),
        },
    ),
]

if __name__ == "__main__":
    for each in PEOPLE:
        make(each)
