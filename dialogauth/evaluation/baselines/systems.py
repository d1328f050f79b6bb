"""The papers' methods put together as systems, and run on a manifest's trials.

As in the thesis, cohorts come from the corpus under test: the other speakers of the set, less
whoever speaks in the trial. That takes knowing the speaker, which a login's scorer never does.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import partial
from typing import Self

import numpy as np

from dialogauth.domain.errors import BadInput
from dialogauth.evaluation.baselines import cohorts, fusion, hmm, mixtures
from dialogauth.evaluation.baselines.front_end import FrontEnd
from dialogauth.evaluation.baselines.hmm import Phrase
from dialogauth.evaluation.baselines.prompted import digit_strings, words
from dialogauth.evaluation.manifest import Clip, Role
from dialogauth.evaluation.metrics import Floats
from dialogauth.evaluation.parallel import on_all_cores
from dialogauth.evaluation.trials import (
    Run,
    SpeechReader,
    Trials,
    by_speaker,
    read_speech,
    require_trials,
    runs,
    sessions_of,
)
from dialogauth.voice.features import FULL_BAND, TELEPHONE_BAND
from dialogauth.voice.gmm import Gmm

_DISTANCE_FRAMES = 1500
"""Of a speaker's enrolment, enough to rank the others by."""
_DENSITIES_AT_ONCE = 2**20
_LONGEST_PHRASE = 30


class Method(Enum):
    THESIS_GMM = auto()
    THESIS_HMM = auto()
    ALKANHAL = auto()


@dataclass(frozen=True)
class PaperSystem:
    method: Method
    front_end: FrontEnd
    components: int
    cohort: int = 10
    fusion: str = "mean"


SYSTEMS = {
    f"{cepstra}-{model}{suffix}": PaperSystem(method, FrontEnd(cepstra, band), components)
    for model, method, components in (("gmm", Method.THESIS_GMM, 32), ("hmm", Method.THESIS_HMM, 4))
    for suffix, band in (("", FULL_BAND), ("-telephone", TELEPHONE_BAND))
    for cepstra in ("lpcc", "mfcc")
} | {"kl-tnorm": PaperSystem(Method.ALKANHAL, FrontEnd("mfcc", TELEPHONE_BAND, 30), 32)}


@dataclass(frozen=True, eq=False)
class Panel:
    """The modelled speakers of one set, and what their models make of its test clips."""

    numbers: Mapping[str, int]
    ranked: cohorts.Speakers
    """For each speaker, the others in the order that they join the cohort."""
    likelihoods: Mapping[Clip, Floats]
    """The mean frame log likelihood under every model; absent for a clip without speech."""
    lengths: Mapping[Clip, int]


@dataclass(frozen=True, eq=False)
class PaperCorpus:
    """A system with its models trained and its test clips scored."""

    clips: Sequence[Clip]
    system: PaperSystem
    panels: Mapping[str, Panel]

    @classmethod
    def prepare(
        cls, clips: Sequence[Clip], system: PaperSystem, read_speech: SpeechReader = read_speech
    ) -> Self:
        if system.method is Method.THESIS_HMM and not (clips := digit_strings(clips)):
            raise BadInput(
                "The HMM needs a text column, and test clips that say only digits which the "
                "enrol clips also say. Add them, or choose another system."
            )
        require_trials(clips)
        sets = dict.fromkeys(session.set for session in sessions_of(clips))
        return cls(clips, system, {name: _panel(clips, name, system, read_speech) for name in sets})

    def varied(self, *, cohort: int | None = None, fusion: str | None = None) -> Self:
        """Change what needs no new models."""
        size = self.system.cohort if cohort is None else cohort
        system = replace(self.system, cohort=size, fusion=fusion or self.system.fusion)
        return replace(self, system=system)

    def trials(self, answers: int) -> Trials:
        scores = {
            clip: score
            for run in sessions_of(self.clips)
            for clip, score in self._scores(run).items()
        }

        def fused(run: Run) -> Floats:
            if not (heard := [clip for clip in run.clips if clip in scores]):
                return np.full(len(run.claimed), -np.inf)
            lengths = [self.panels[run.set].lengths[clip] for clip in heard]
            rule = fusion.RULES[self.system.fusion]
            return rule(np.array([scores[clip] for clip in heard]), lengths)

        tests = runs(self.clips, answers)
        return Trials.of(tests, [fused(run) for run in tests])

    def _scores(self, session: Run) -> dict[Clip, Floats]:
        panel = self.panels[session.set]
        size = min(self.system.cohort, max(0, len(panel.numbers) - 2))
        lists = cohorts.cohorts_without(panel.numbers.get(session.speaker, -1), panel.ranked, size)
        scaled = self.system.method is Method.ALKANHAL and size > 1
        normalise = cohorts.t_norm if scaled else cohorts.cohort_norm
        claimed = np.array([panel.numbers.get(name, -1) for name in session.claimed])
        return {
            clip: np.where(claimed < 0, -np.inf, normalise(panel.likelihoods[clip], lists)[claimed])
            for clip in session.clips
            if clip in panel.likelihoods
        }


def _phrase(system: PaperSystem, read_speech: SpeechReader, clip: Clip) -> Phrase | None:
    if not (speech := read_speech(clip)):
        return None
    prompt = words(clip) if system.method is Method.THESIS_HMM else ()
    if prompt and speech.seconds > _LONGEST_PHRASE:
        raise BadInput(f"{clip.path} is over the HMM's limit of {_LONGEST_PHRASE} s. Cut it up.")
    phrase = Phrase(system.front_end.frames(speech.samples), prompt)
    return phrase if phrase.fits else None


def _panel(
    clips: Sequence[Clip], name: str, system: PaperSystem, read_speech: SpeechReader
) -> Panel:
    phrase = partial(_phrase, system, read_speech)
    members = {clip.speaker for clip in clips if clip.set == name}
    training = by_speaker(clips, Role.BACKGROUND) | by_speaker(clips, Role.ENROL)
    training = {speaker: own for speaker, own in training.items() if speaker in members}
    heard = on_all_cores(
        lambda own: list(filter(None, map(phrase, own))), training.values(), f"Hearing {name}"
    )
    enrolments = {speaker: own for speaker, own in zip(training, heard, strict=True) if own}
    if not enrolments:
        raise BadInput(f"No enrol clip of the set {name!r} holds speech. Check the recordings.")
    likelihood, ranked = _model(list(enrolments.values()), system, f"Modelling {name}")
    modelled = {word for own in enrolments.values() for each in own for word in each.words}

    def observe(clip: Clip) -> tuple[Floats, int] | None:
        if not (said := phrase(clip)) or not modelled.issuperset(said.words):
            return None
        return likelihood(said) / len(said.frames), len(said.frames)

    tests = [clip for clip in clips if clip.set == name and clip.role is Role.TEST]
    observed = zip(tests, on_all_cores(observe, tests, f"Scoring {name}"), strict=True)
    usable = {clip: observation for clip, observation in observed if observation}
    return Panel(
        {speaker: number for number, speaker in enumerate(enrolments)},
        ranked,
        {clip: likelihoods for clip, (likelihoods, _) in usable.items()},
        {clip: length for clip, (_, length) in usable.items()},
    )


def _model(
    enrolments: Sequence[Sequence[Phrase]], system: PaperSystem, label: str
) -> tuple[Callable[[Phrase], Floats], cohorts.Speakers]:
    """Give a phrase's likelihood under every speaker's model, and each speaker's rivals."""
    if system.method is Method.THESIS_HMM:
        shared = hmm.train_shared([each for own in enrolments for each in own], system.components)
        word_models = on_all_cores(partial(hmm.train_speaker, shared), enrolments, label)
        likelihood = partial(hmm.aligned_likelihoods, word_models)
    else:
        gmms = on_all_cores(
            lambda own: mixtures.grow(np.vstack([each.frames for each in own]), system.components),
            enrolments,
            label,
        )
        likelihood = partial(_mixture_likelihoods, mixtures.stack(gmms))
        if system.method is Method.ALKANHAL and len(gmms) > 1:
            return likelihood, cohorts.cluster_mates_first(cohorts.kl_distances(gmms))

    def mean_likelihood(own: Sequence[Phrase]) -> Floats:
        sample = own[:: max(1, sum(len(each.frames) for each in own) // _DISTANCE_FRAMES)]
        length = sum(len(each.frames) for each in sample)
        return np.asarray(np.sum([likelihood(each) for each in sample], axis=0) / length)

    crossed = np.array(on_all_cores(mean_likelihood, enrolments, label))
    return likelihood, cohorts.nearest_first(cohorts.thesis_distances(crossed))


def _mixture_likelihoods(speakers: Gmm, phrase: Phrase) -> Floats:
    pieces = 1 + speakers.weights.size * len(phrase.frames) // _DENSITIES_AT_ONCE
    parts = map(speakers.log_likelihoods, np.array_split(phrase.frames, pieces))
    return np.asarray(np.hstack(list(parts)).sum(axis=1, dtype=np.float64))
