"""Manifests: who speaks in each recording, and what it is for."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import TypeVar

from dialogauth.domain.questions import language_tag
from dialogauth.evaluation.reference_corpus import unpooled_sets
from dialogauth.evaluation.tables import Row, read_table

Value = TypeVar("Value")

MANIFEST_COLUMNS = ("path", "speaker", "role")
ALL = "all"
"""The name of the pooled result, and the set of a clip that names none."""


class Role(StrEnum):
    ENROL = "enrol"
    TEST = "test"
    BACKGROUND = "background"


_ROLES = {role.value: role for role in Role} | dict.fromkeys(
    ("enroll", "enrolment", "enrollment"), Role.ENROL
)
_GENDERS = {"": "", "m": "m", "male": "m", "f": "f", "female": "f"}
_POOLED = {"": True, "yes": True, "no": False}


@dataclass(frozen=True, eq=False)
class Clip:
    """One row of a manifest. Two rows are two clips, even if they name one file."""

    path: Path
    name: str
    """The path as the manifest spells it."""
    speaker: str
    role: Role
    set: str = ALL
    gender: str = ""
    session: str = ""
    language: str = ""
    text: str = ""
    pooled: bool = True
    """Whether its set counts towards `all`."""


def read_manifest(path: Path) -> list[Clip]:
    rows = read_table(path, MANIFEST_COLUMNS)
    for column in ("set", "speaker", "session"):
        _spell_one_way(rows, column)
    genders = _genders(rows)
    apart = unpooled_sets({row["set"] for row in rows}) if "pooled" not in rows[0].cells else set()
    apart |= {row["set"] for row in rows if not _one_of(_POOLED, row, "pooled", "yes or no")}
    return [_clip(row, genders.get(row["speaker"], ""), row["set"] not in apart) for row in rows]


def pooled_sets(clips: Iterable[Clip]) -> set[str]:
    """The sets that `all` pools. If these clips have none such, it pools them all."""
    sets = {clip.set: clip.pooled for clip in clips}
    return {name for name, pooled in sets.items() if pooled} or set(sets)


def in_languages(clips: Sequence[Clip], enrol: str | None, test: str | None) -> list[Clip]:
    """Keep one language for enrolment, for testing or for each; `None` keeps every clip."""
    return [
        clip
        for clip in clips
        if (test if clip.role is Role.TEST else enrol) in (None, clip.language)
    ]


def _spell_one_way(rows: list[Row], column: str) -> None:
    """Give a name its first spelling throughout, but do not guess whether Mei and mei are one."""
    spellings: dict[str, str] = {}
    for row in rows:
        name = unicodedata.normalize("NFC", row[column])
        first = spellings.setdefault(unicodedata.normalize("NFKC", name).casefold(), name)
        if column == "speaker" and first != name:
            raise row.error(f"the speaker {name!r} is {first!r} above. Spell it one way.")
        row.cells[column] = first


def _clip(row: Row, gender: str, pooled: bool) -> Clip:
    for column in MANIFEST_COLUMNS:
        if not row[column]:
            raise row.error(f"the {column} is empty. Fill it in, or delete the row.")
    return Clip(
        path=_recording(row),
        name=row["path"],
        speaker=row["speaker"],
        role=_one_of(_ROLES, row, "role", "enrol, test or background"),
        set=row["set"] or ALL,
        gender=gender,
        session=row["session"],
        language=language_tag(row["language"]),
        text=row["text"],
        pooled=pooled,
    )


def _recording(row: Row) -> Path:
    path = row.file.parent / row["path"].replace("\\", "/")
    try:
        path.stat()
    except (OSError, ValueError):
        raise row.error(f"{path} is not there. Paths are relative to the manifest.") from None
    return path


def _genders(rows: list[Row]) -> dict[str, str]:
    """One row is enough to give a speaker's gender."""
    genders: dict[str, str] = {}
    for row in rows:
        gender = _one_of(_GENDERS, row, "gender", "m, f or nothing")
        if gender and genders.setdefault(row["speaker"], gender) != gender:
            raise row.error(f"{row['speaker']!r} has another gender above. Make them agree.")
    return genders


def _one_of(spellings: Mapping[str, Value], row: Row, column: str, allowed: str) -> Value:
    if row[column].casefold() not in spellings:
        raise row.error(f"the {column} is {row[column]!r}. Write {allowed}.")
    return spellings[row[column].casefold()]
