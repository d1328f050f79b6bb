"""The one script format that serves enrolment and replay: reading it and writing it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any, Literal

import msgspec

from dialogauth.domain.errors import BadInput
from dialogauth.domain.files import convert_toml, parse_toml, write_privately
from dialogauth.domain.profile import Recording, Secret
from dialogauth.domain.questions import Challenge, Language, language_tag

MOST_RECORDINGS = 1000


class ScriptEntry(msgspec.Struct, forbid_unknown_fields=True, kw_only=True):
    audio: list[str] = []
    language: Language | None = None


class AnswerEntry(ScriptEntry):
    question: str
    value: str | None = None
    wordings: list[str] = []
    drop: bool = False
    drop_wordings: list[str] = msgspec.field(default_factory=list, name="drop-wordings")


class ChallengeEntry(ScriptEntry):
    digits: str | None = None
    text: str | None = None

    def challenge(self) -> Challenge:
        if (self.digits is None) == (self.text is None):
            raise BadInput("a challenge needs either `digits` or `text`.")
        if self.text is not None:
            return Challenge.of_text(self.text)
        digits = [char for char in self.digits or "" if char not in " -"]
        if not digits or not all(char.isdecimal() for char in digits):
            raise BadInput(f"the challenge {self.digits!r} is not a string of digits.")
        return Challenge("".join(str(int(char)) for char in digits))


class _Document(msgspec.Struct, forbid_unknown_fields=True):
    user: str | None = None
    expect: Literal["accept", "reject", "undecided"] = "accept"
    answer: list[AnswerEntry] = []
    challenge: list[ChallengeEntry] = []
    speech: list[ScriptEntry] = []


@dataclass(frozen=True)
class Script:
    path: Path
    user: str | None
    expects_acceptance: bool
    answers: list[AnswerEntry]
    challenges: list[ChallengeEntry]
    speech: list[ScriptEntry]

    @property
    def entries(self) -> list[ScriptEntry]:
        return [*self.answers, *self.challenges, *self.speech]

    def files(self, entry: ScriptEntry) -> list[Path]:
        return [self.path.parent / name.replace("\\", "/") for name in entry.audio]


@contextmanager
def blamed_on(script: Script) -> Iterator[None]:
    try:
        yield
    except BadInput as error:
        raise BadInput(f"{script.path}: {error}") from None


def read_script(path: Path) -> Script:
    document = convert_toml(_tidy(parse_toml(path)), _Document, path)
    accepts = document.expect == "accept"
    script = Script(
        path, document.user, accepts, document.answer, document.challenge, document.speech
    )
    with blamed_on(script):
        for entry in script.challenges:
            entry.challenge()
    if not script.entries:
        raise BadInput(f"{path} has no [[answer]], [[challenge]] or [[speech]] entry.")
    if sum(len(entry.audio) for entry in script.entries) > MOST_RECORDINGS:
        raise BadInput(f"{path} names more than the limit of {MOST_RECORDINGS} recordings.")
    return script


def _tidy(table: dict[str, Any]) -> dict[str, Any]:
    """Allow for how people type: capitals, unquoted numbers and dates, one file without [ ]."""
    tidy: dict[str, Any] = {}
    for typed, value in table.items():
        match key := typed.lower().replace("_", "-"), value:
            case "answer" | "challenge" | "speech", dict():
                value = [_tidy(value)]
            case "answer" | "challenge" | "speech", list():
                value = [_tidy(entry) if isinstance(entry, dict) else entry for entry in value]
            case "audio", str():
                value = [value]
            case "wordings" | "drop-wordings", _:
                listed = value if isinstance(value, list) else [value]
                value = [_tidy({"value": each})["value"] for each in listed]
            case "value" | "digits" | "user", int() | date() if not isinstance(value, bool):
                value = str(value)
            case "text", list() if all(isinstance(word, str) for word in value):
                value = " ".join(value)
            case "expect" | "question", str():
                value = value.strip().lower()
            case "language", str():
                value = language_tag(value)
        both_lists = isinstance(tidy.get(key), list) and isinstance(value, list)
        tidy[key] = tidy[key] + value if both_lists else value
    return tidy


class ScriptWriter:
    """Saves recordings in a new private folder, with a script that is whole after each one."""

    def __init__(self, folder: Path, user: str) -> None:
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise BadInput(f"{folder} already exists and is not an empty folder. Name a new one.")
        self.path = folder / "script.toml"
        self._document: dict[str, Any] = {"user": user}
        self._count = 0

    def add_answer(
        self,
        question_id: str,
        recording: Recording,
        secret: Secret | None = None,
        language: Language | None = None,
    ) -> None:
        typed = {"value": secret.text, "wordings": [*secret.wordings] or None} if secret else {}
        self._add("answer", recording, question=question_id, **typed, language=language)

    def add_challenge(self, challenge: Challenge, recording: Recording, language: Language) -> None:
        text = None if challenge.digits else " ".join(challenge.words(language))
        self._add(
            "challenge", recording, digits=challenge.digits or None, text=text, language=language
        )

    def add_speech(self, recording: Recording, language: Language | None = None) -> None:
        self._add("speech", recording, language=language)

    def _add(self, kind: str, recording: Recording, **keys: object) -> None:
        import tomlkit

        self._count += 1
        name = f"{self._count:03}-{kind}.flac"
        write_privately(self.path.with_name(name), recording.flac)
        given = {key: value for key, value in keys.items() if value is not None}
        self._document.setdefault(kind, []).append({**given, "audio": [name]})
        write_privately(self.path, tomlkit.dumps(self._document).encode())
