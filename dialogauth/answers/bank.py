"""The questions that can be asked: those that ship, and an administrator's own."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from dialogauth.answers.entries import BankFile, QuestionEntry, VocabularyEntry
from dialogauth.answers.expected import Expected
from dialogauth.answers.wordings import AnyWording
from dialogauth.domain.errors import BadInput
from dialogauth.domain.evidence import Probability
from dialogauth.domain.files import read_text, read_toml, shipped
from dialogauth.domain.profile import Secret
from dialogauth.domain.questions import LANGUAGES, Challenge, Kind, Language, Question

if TYPE_CHECKING:
    from dialogauth.answers.terms import QuestionTerms

MOST_WORDINGS = 10
_ANSWERS_KEPT = 256
_RULES_EDITION = 2
"""Increase this when the code changes an answer's guessability, to renew the stored shares."""


@dataclass(frozen=True)
class LikelyAnswers:
    """How people answer a question, as a model estimated it."""

    shares: Mapping[str, Probability]
    """The commonest answers, the likeliest first. Everyone else gives a rarer one."""
    tail: Probability
    """The guessability of a typical rarer answer."""


class Bank:
    """Reads vocabularies and cue words only once an answer is judged, so that it opens at once."""

    def __init__(
        self, entries: Mapping[str, QuestionEntry], vocabularies: Mapping[str, VocabularyEntry]
    ) -> None:
        self._entries = entries
        self._vocabularies = vocabularies
        self._terms_by_id: dict[str, QuestionTerms] = {}
        self._editions: dict[str, str] = {}
        self._read = lru_cache(_ANSWERS_KEPT)(self.expect)
        self.questions: Mapping[str, Question] = {
            name: entry.question() for name, entry in entries.items()
        }

    @cached_property
    def readings(self) -> Mapping[Language, Sequence[str]]:
        """Neutral sentences to read aloud at enrolment."""
        return read_toml(shipped("prompts") / "readings.toml", dict[Language, tuple[str, ...]])

    @cached_property
    def challenge_words(self) -> Mapping[Language, Sequence[str]]:
        folder = shipped("prompts") / "challenge-words"
        return {language: read_text(folder / f"{language}.txt").split() for language in LANGUAGES}

    def question(self, question_id: str) -> Question:
        if question_id not in self.questions:
            from rapidfuzz import fuzz

            nearest = max(self.questions, key=lambda known: fuzz.WRatio(known, question_id[:80]))
            raise BadInput(
                f"There is no question {question_id[:80]!r}. The nearest is {nearest!r}; "
                "`dialogauth questions` lists them all."
            )
        return self.questions[question_id]

    def expect(
        self, question_id: str, enrolled: str, wordings: Sequence[str] = ()
    ) -> Expected[Any]:
        """Read a typed answer. Raises `BadInput`, or `AmbiguousAnswer` for a date like 03/04."""
        from dialogauth.answers.kinds import expect

        terms = self._terms(question_id)
        if len(wordings) > MOST_WORDINGS:
            raise terms.refusal(f"has more than {MOST_WORDINGS} other wordings", "Drop some")
        each = [expect(terms, text) for text in (enrolled, *wordings)]
        return AnyWording(each) if wordings else each[0]

    def read(self, question_id: str, secret: Secret) -> Expected[Any]:
        return self._read(question_id, secret.text, secret.wordings)

    def secret(self, question_id: str, typed: str, wordings: Sequence[str] = ()) -> Secret:
        """A typed answer in the form that is stored. Raises as `expect` does."""
        texts = (
            self.expect(question_id, each).text for each in (typed, *wordings[: MOST_WORDINGS + 1])
        )
        text, *others = dict.fromkeys(texts)
        guessability = self.expect(question_id, text, others).guessability
        return Secret(text, guessability, self.edition(question_id), tuple(others))

    def edition(self, question_id: str) -> str:
        """Changes with anything that decides how an answer is read, or what it is worth."""
        if question_id not in self._editions:
            entry = self._entries[question_id]
            parts = msgspec.json.encode([_RULES_EDITION, entry, self._vocabulary(entry.vocabulary)])
            self._editions[question_id] = hashlib.sha256(parts).hexdigest()[:16]
        return self._editions[question_id]

    def expect_challenge(self, challenge: Challenge) -> Expected[Any]:
        """Its digits or words, and nothing else said."""
        from dialogauth.answers.kinds.digits import ExpectedChallenge
        from dialogauth.answers.kinds.words import ExpectedWords

        return ExpectedChallenge(challenge.digits) if challenge.digits else ExpectedWords(challenge)

    def likely_answers(self, question_id: str) -> LikelyAnswers:
        entry = self._entries[self.question(question_id).id]
        vocabulary = self._vocabulary(entry.vocabulary)
        shares = vocabulary.shares if vocabulary else {}
        return LikelyAnswers(
            dict(sorted(shares.items(), key=lambda item: -item[1])), entry.guessability
        )

    def _terms(self, question_id: str) -> "QuestionTerms":
        from dialogauth.answers.terms import QuestionTerms

        if question_id not in self._terms_by_id:
            entry = self._entries[self.question(question_id).id]
            vocabularies = map(self._vocabulary, (entry.vocabulary, entry.within))
            self._terms_by_id[question_id] = QuestionTerms(entry, *vocabularies)
        return self._terms_by_id[question_id]

    def _vocabulary(self, name: str | None) -> VocabularyEntry | None:
        if name is None:
            return None
        return self._vocabularies.get(name) or read_toml(_shipped_vocabulary(name), VocabularyEntry)


def load_bank(extra: Sequence[Path] = ()) -> Bank:
    """Read the shipped bank, then each further file or folder. A later entry replaces its like."""
    entries: dict[str, QuestionEntry] = {}
    vocabularies: dict[str, VocabularyEntry] = {}
    sources: dict[str, Path] = {}
    for path in _files([shipped("prompts") / "questions.toml", *extra]):
        bank = read_toml(path, BankFile)
        if fault := next(_faults_in_file(bank, entries), None):
            raise BadInput(f"{path}: {fault}.")
        vocabularies |= bank.vocabulary
        entries |= {entry.id: entry.found_in(path.parent) for entry in bank.question}
        sources |= {entry.id: path for entry in bank.question}
        entries = {name: entry for name, entry in entries.items() if name not in bank.retire}
        if not entries:
            raise BadInput(f"{path}: `retire` leaves no question. Keep some, or add your own.")
    for name, entry in entries.items():
        if fault := next(_faults_in_question(entry, sources, vocabularies), None):
            raise BadInput(f"{sources[name]}: question {name!r} {fault}.")
    return Bank({name: entry.leading_to(entries) for name, entry in entries.items()}, vocabularies)


def _files(paths: Sequence[Path]) -> Iterator[Path]:
    for path in paths:
        # Editors and archivers leave hidden copies beside the real files.
        files = sorted(path.glob("[!.]*.toml")) if path.is_dir() else [path]
        if not files:
            raise BadInput(f"{path} holds no .toml file. Name a bank, or a folder of banks.")
        yield from files


def _shipped_vocabulary(name: str) -> Path:
    return shipped("prompts") / "vocabularies" / f"{name}.toml"


def _faults_in_file(bank: BankFile, earlier: Mapping[str, QuestionEntry]) -> Iterator[str]:
    if bank == BankFile():
        yield "it holds no `[[question]]`, `[vocabulary]` or `retire`"
    seen = set()
    for entry in bank.question:
        if entry.id in seen:
            yield f"question {entry.id!r} is there twice. Give each its own id"
        seen.add(entry.id)
    for name in bank.retire:
        if name not in earlier:
            yield f"`retire` names {name!r}, which no earlier bank holds"
    for name, vocabulary in bank.vocabulary.items():
        if fault := vocabulary.fault():
            yield f"vocabulary {name!r}: {fault}"


def _faults_in_question(
    entry: QuestionEntry, known: Mapping[str, Path], vocabularies: Mapping[str, VocabularyEntry]
) -> Iterator[str]:
    if entry.vocabulary is None and entry.kind is Kind.CHOICE:
        yield "is a choice, so it needs a `vocabulary`"
    for name in (entry.vocabulary, entry.within):
        if name and name not in vocabularies and not _shipped_vocabulary(name).exists():
            yield f"uses the vocabulary {name!r}. Add it as `[vocabulary.{name}]`"
    for file in entry.audio.values():
        if not Path(file).is_file():
            yield f"has the recording {file}, which is not a file"
    for follow_up in entry.follow_ups:
        if follow_up not in known:
            yield f"has the follow-up {follow_up!r}, which is not a question"
