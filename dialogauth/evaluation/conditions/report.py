"""Simulating whole logins in each condition, with the answer check's errors measured there too."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import permutations
from random import Random

from dialogauth.domain.decision import Policy, Rival
from dialogauth.domain.profile import EngineName
from dialogauth.domain.questions import LANGUAGES
from dialogauth.evaluation.answers.report import Result, run_trials
from dialogauth.evaluation.answers.trials import AnswerTrial
from dialogauth.evaluation.conditions.surroundings import (
    CONDITIONS,
    DrawChannel,
    Sounds,
    renderer,
)
from dialogauth.evaluation.dialog.report import BySet, by_set, simulate_logins
from dialogauth.evaluation.dialog.sessions import login_sessions
from dialogauth.evaluation.dialog.simulated_speakers import OWNER
from dialogauth.evaluation.manifest import Clip, Role, in_languages
from dialogauth.evaluation.training.check_rates import check_rates, few_wrong
from dialogauth.evaluation.training.weights import Decision
from dialogauth.evaluation.trials import PreparedCorpus, SpeechReader, has_trials, read_speech
from dialogauth.service.home import Home
from dialogauth.service.models.recogniser import load_checker
from dialogauth.voice.engine import Engine

OTHER_LANGUAGE = "other language"
PERSONAS = (OWNER, Rival.INSIDER, Rival.REPLAYER)
_ANSWERS_OF_EACH_KIND = 40

AnswerTrials = Mapping[Clip, Sequence[AnswerTrial]]


@dataclass(frozen=True)
class Outcomes:
    logins: Mapping[EngineName, BySet]
    """By engine."""
    answers: Sequence[Result]
    """None are measured if the manifest has no transcripts, and the shipped rates stand in."""


class Conditions:
    """The audio work of each condition is done once, for every engine that `engine` includes."""

    def __init__(
        self,
        home: Home,
        clips: Sequence[Clip],
        answers: AnswerTrials,
        engine: Engine,
        sounds: Sounds,
        seed: int,
    ) -> None:
        self._home, self._engine, self._sounds, self._seed = home, engine, sounds, seed
        self._answers = _sample(answers)
        self.clean = PreparedCorpus.prepare(clips, engine, in_parts=True)
        self._corpus, self._results = cache(self._prepare), cache(self._check_answers)

    def measure(
        self, names: Sequence[str], deciders: Sequence[tuple[Engine, Decision]]
    ) -> dict[str, Outcomes]:
        outcomes = {}
        for name in names:
            corpora, results = self._set_up(name)
            if corpora:
                logins = {
                    engine.name: self._simulate(corpora, engine, decision, results)
                    for engine, decision in deciders
                }
                outcomes[name] = Outcomes(logins, results)
        return outcomes

    def _set_up(self, name: str) -> tuple[list[PreparedCorpus], list[Result]]:
        if name == OTHER_LANGUAGE:
            crossed = across_languages(self.clean.clips)
            corpora = [
                PreparedCorpus.prepare(clips, self._engine, in_parts=True) for clips in crossed
            ]
            return corpora, self._results(None) if corpora else []
        channel, at_enrolment = CONDITIONS[name]
        corpus = self._corpus(channel) if channel else self.clean
        enrolled = corpus if at_enrolment else self.clean
        return [replace(corpus, voiceprints=enrolled.voiceprints)], self._results(channel)

    def _simulate(
        self,
        corpora: Sequence[PreparedCorpus],
        engine: Engine,
        decision: Decision,
        results: Sequence[Result],
    ) -> BySet:
        sessions = [
            session
            for corpus in corpora
            for session in login_sessions(replace(corpus, engine=engine), decision.calibration_of)
        ]
        policies: dict[str, Policy] = {s.speaker: decision.policy_of(s.speaker) for s in sessions}
        errors = check_rates(results) if results else None
        home = self._home
        played = simulate_logins(
            PERSONAS, sessions, home.bank, policies, home.settings.order, errors
        )
        return by_set(played, sessions)

    def _reader(self, channel: DrawChannel | None) -> SpeechReader:
        return partial(read_speech, alter=channel and renderer(channel, self._sounds, self._seed))

    def _prepare(self, channel: DrawChannel) -> PreparedCorpus:
        enrols = (channel, True) in CONDITIONS.values()
        known = None if enrols else self.clean.voiceprints
        return PreparedCorpus.prepare(
            self.clean.clips, self._engine, self._reader(channel), known, in_parts=True
        )

    def _check_answers(self, channel: DrawChannel | None) -> list[Result]:
        if not self._answers:
            return []
        return run_trials(self._answers, load_checker(self._home, threads=1), self._reader(channel))


def first_clips(clips: Sequence[Clip], most: int) -> list[Clip]:
    """Keep the first few clips of each enrolment and of each test session."""
    seen: Counter[tuple[str, ...]] = Counter()
    kept = []
    for clip in clips:
        seen[key := (clip.speaker, clip.role, clip.session)] += 1
        if seen[key] <= most:
            kept.append(clip)
    return kept


def across_languages(clips: Sequence[Clip]) -> Iterator[list[Clip]]:
    """For each two languages, those who enrol in the first and are tested in the second."""
    languages = sorted({clip.language for clip in clips} - {""})
    for enrolled, tested in permutations(languages, 2):
        crossed = in_languages(clips, enrolled, tested)
        roles = [{c.speaker for c in crossed if c.role is role} for role in (Role.ENROL, Role.TEST)]
        crossed = [clip for clip in crossed if all(clip.speaker in each for each in roles)]
        if has_trials(crossed):
            yield crossed


def _sample(answers: AnswerTrials) -> AnswerTrials:
    """The recogniser is slow, so take a few answers of each kind, and a few wrong ones for each."""
    kinds = defaultdict(list)
    for clip, trials in answers.items():
        if clip.language in (*LANGUAGES, ""):
            kinds[clip.set, trials[0].spoken.kind].append(clip)
    return {
        clip: few_wrong(answers[clip])
        for clips in kinds.values()
        for clip in Random(0).sample(clips, min(len(clips), _ANSWERS_OF_EACH_KIND))
    }
