"""Who is scored against whom, and the scores that come of it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from dialogauth.audio.files import read_audio
from dialogauth.audio.quality import Speech, assess
from dialogauth.audio.utterance import Utterance
from dialogauth.domain.errors import BadInput
from dialogauth.evaluation.manifest import ALL, Clip, Role, pooled_sets
from dialogauth.evaluation.metrics import Estimate, Flags, Floats, eer, mean_estimate
from dialogauth.evaluation.parallel import on_all_cores
from dialogauth.voice.engine import Engine, Observation, Voiceprint

ANSWER_COUNTS = (1, 3, 5)

SpeechReader = Callable[[Clip], Speech | None]


def read_speech(
    clip: Clip, alter: Callable[[Clip, Utterance], Utterance] | None = None
) -> Speech | None:
    """Give a clip's speech, if it has any to use. `alter` applies a test condition first."""
    utterance = read_audio(clip.path)
    speech = assess(alter(clip, utterance) if alter else utterance)
    return speech if isinstance(speech, Speech) else None


def by_speaker(clips: Iterable[Clip], role: Role) -> dict[str, list[Clip]]:
    grouped = defaultdict(list)
    for clip in clips:
        if clip.role is role:
            grouped[clip.speaker].append(clip)
    return dict(grouped)


@dataclass(frozen=True, eq=False)
class Run:
    """Consecutive test clips of one speaker and session, and whom they are scored against."""

    clips: tuple[Clip, ...]
    claimed: tuple[str, ...]

    @property
    def speaker(self) -> str:
        return self.clips[0].speaker

    @property
    def set(self) -> str:
        return self.clips[0].set


def pooled_runs(runs: Iterable[Run]) -> set[str]:
    """The sets among these runs that `all` pools."""
    return pooled_sets(run.clips[0] for run in runs)


def sessions_of(clips: Sequence[Clip]) -> list[Run]:
    """Give each speaker's whole test session, with the enrolled people of its set and gender."""
    enrolled = by_speaker(clips, Role.ENROL)
    peers: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    sessions = defaultdict(list)
    for clip in clips:
        if clip.speaker in enrolled:
            peers[clip.set, clip.gender][clip.speaker] = None
        if clip.role is Role.TEST:
            sessions[clip.set, clip.gender, clip.speaker, clip.session].append(clip)
    claimed = {group: tuple(speakers) for group, speakers in peers.items()}
    return [
        Run(tuple(session), claimed[key[:2]])
        for key, session in sessions.items()
        if key[:2] in claimed
    ]


def runs(clips: Sequence[Clip], answers: int) -> list[Run]:
    return [
        Run(session.clips[first : first + answers], session.claimed)
        for session in sessions_of(clips)
        for first in range(len(session.clips) - answers + 1)
    ]


def has_trials(clips: Sequence[Clip]) -> bool:
    """Whether any speaker has both target and impostor trials."""
    claims = [(run.set, run.speaker, run.claimed) for run in sessions_of(clips)]
    owners = {(name, speaker) for name, speaker, claimed in claims if speaker in claimed}
    return any(
        (name, other) in owners and other != speaker
        for name, speaker, claimed in claims
        for other in claimed
    )


def require_trials(clips: Sequence[Clip]) -> None:
    """Refuse a manifest that cannot give an error rate, before any audio is read."""
    if not has_trials(clips):
        raise BadInput(
            "The manifest gives no trials. It needs a speaker with both enrol and test clips, "
            "and test clips of another speaker of the same set and gender."
        )


@dataclass(frozen=True, eq=False)
class Trials:
    """Scored trials, as columns with one entry a trial."""

    runs: Sequence[Run]
    names: Sequence[str]
    run: NDArray[np.intp]
    """Indexes `runs`."""
    speaker: NDArray[np.intp]
    """Indexes `names`, as does `claimed`."""
    claimed: NDArray[np.intp]
    score: Floats

    @classmethod
    def of(cls, runs: Sequence[Run], scores: Sequence[Floats]) -> Self:
        """Take each run's scores against its claimed speakers."""
        names = sorted({name for run in runs for name in (run.speaker, *run.claimed)})
        number = {name: index for index, name in enumerate(names)}
        sizes = [len(run.claimed) for run in runs]
        score = np.concatenate([np.empty(0), *scores])
        # A trial without speech fails at every threshold, yet stays a number.
        scored = np.isfinite(score)
        score[~scored] = np.floor(score[scored].min(initial=0)) - 1
        return cls(
            runs,
            names,
            np.repeat(np.arange(len(runs)), sizes),
            np.repeat(np.array([number[run.speaker] for run in runs], np.intp), sizes),
            np.fromiter((number[name] for run in runs for name in run.claimed), np.intp),
            score,
        )

    @property
    def target(self) -> Flags:
        return np.asarray(self.speaker == self.claimed)

    @property
    def owners(self) -> Floats:
        return self.score[self.target]

    @property
    def impostors(self) -> Floats:
        return self.score[~self.target]

    def where(self, wanted: Flags) -> Self:
        return replace(
            self,
            run=self.run[wanted],
            speaker=self.speaker[wanted],
            claimed=self.claimed[wanted],
            score=self.score[wanted],
        )

    def by_set(self, pooled: set[str] | None = None) -> dict[str, Self]:
        """Split into each set and `all`, leaving out any where no owner meets an impostor."""
        names = dict.fromkeys(run.set for run in self.runs)
        groups = {name: {name} for name in names} | {ALL: pooled or pooled_runs(self.runs)}
        parts = {
            name: self.where(np.array([run.set in sets for run in self.runs], bool)[self.run])
            for name, sets in groups.items()
        }
        return {name: part for name, part in parts.items() if part._contested()}

    def _contested(self) -> bool:
        return bool(np.isin(self.claimed[self.target], self.claimed[~self.target]).any())


def speaker_eer(trials: Trials) -> Estimate:
    """The thesis's measure: the mean over speakers, each with a threshold of their own."""
    order = np.argsort(trials.claimed)
    starts = np.flatnonzero(np.diff(trials.claimed[order])) + 1
    scores, targets = np.split(trials.score[order], starts), np.split(trials.target[order], starts)
    rates = [
        eer(score[target], score[~target])
        for score, target in zip(scores, targets, strict=True)
        if target.any() and not target.all()
    ]
    return mean_estimate(rates, np.arange(len(rates)))


def enrol_speakers(
    clips: Sequence[Clip],
    engine: Engine,
    read_speech: SpeechReader = read_speech,
) -> dict[str, Voiceprint]:
    """Enrol each speaker on all their enrol clips; one with no usable speech is left out."""

    def enrol(own: list[Clip]) -> Voiceprint | None:
        speeches = [speech for speech in map(read_speech, own) if speech]
        return engine.enrol(speeches) if speeches else None

    speakers = by_speaker(clips, Role.ENROL)
    voiceprints = zip(speakers, on_all_cores(enrol, speakers.values(), "Enrolling"), strict=True)
    return {speaker: voiceprint for speaker, voiceprint in voiceprints if voiceprint is not None}


def observe_tests(
    clips: Sequence[Clip],
    engine: Engine,
    read_speech: SpeechReader = read_speech,
    in_parts: bool = False,
) -> dict[Clip, Observation]:
    """Observe each clip that is in a trial; one with no usable speech is left out."""

    def observe(clip: Clip) -> Observation | None:
        speech = read_speech(clip)
        return engine.observe(speech, in_parts=in_parts) if speech else None

    tests = [clip for session in sessions_of(clips) for clip in session.clips]
    observed = zip(tests, on_all_cores(observe, tests, "Listening"), strict=True)
    return {clip: observation for clip, observation in observed if observation is not None}


@dataclass(frozen=True, eq=False)
class PreparedCorpus:
    """A manifest with all its audio work done, ready to score any trial."""

    clips: Sequence[Clip]
    engine: Engine
    voiceprints: Mapping[str, Voiceprint]
    observations: Mapping[Clip, Observation]

    @classmethod
    def prepare(
        cls,
        clips: Sequence[Clip],
        engine: Engine,
        read_speech: SpeechReader = read_speech,
        voiceprints: Mapping[str, Voiceprint] | None = None,
        *,
        in_parts: bool = False,
    ) -> Self:
        """Clips that are to stand for challenges are observed `in_parts`."""
        require_trials(clips)
        voiceprints = voiceprints or enrol_speakers(clips, engine, read_speech)
        return cls(clips, engine, voiceprints, observe_tests(clips, engine, read_speech, in_parts))

    def score(self, run: Run) -> Floats:
        """Score against each claimed speaker; minus infinity where either side has no speech."""
        answers = [self.observations[clip] for clip in run.clips if clip in self.observations]
        voiceprints = [self.voiceprints[name] for name in run.claimed if name in self.voiceprints]
        scores = np.full(len(run.claimed), -np.inf)
        if answers and voiceprints:
            enrolled = [name in self.voiceprints for name in run.claimed]
            scores[enrolled] = self.engine.score(voiceprints, answers)
        return scores

    def trials(self, answers: int) -> Trials:
        tests = runs(self.clips, answers)
        return Trials.of(tests, on_all_cores(self.score, tests, "Scoring"))
