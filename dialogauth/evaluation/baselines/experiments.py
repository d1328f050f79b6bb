"""The papers' experiments, run again on a manifest, with their figures beside ours."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

from rich import box
from rich.table import Table

from dialogauth.evaluation.baselines.fusion import RULES
from dialogauth.evaluation.baselines.prompted import digit_strings
from dialogauth.evaluation.baselines.systems import SYSTEMS, PaperCorpus
from dialogauth.evaluation.formatting import as_cell, percent, with_interval
from dialogauth.evaluation.manifest import ALL, Clip, Role, in_languages
from dialogauth.evaluation.metrics import Estimate, detection, eer_change
from dialogauth.evaluation.trials import (
    ANSWER_COUNTS,
    PreparedCorpus,
    Trials,
    has_trials,
    pooled_runs,
    read_speech,
    require_trials,
    sessions_of,
    speaker_eer,
)
from dialogauth.voice.engine import Engine

# The papers' EERs in percent. Two figures are for men and for women, on YOHO.
_HMM_BY_CEPSTRA = {"lpcc": "1.21, 2.82", "mfcc": "2.23, 3.11"}
_GMM_BY_SIZE = {8: "", 16: "", 32: "1.59, 3.84", 64: "0.89, 2.03", 128: "4.22, 5.66"}
_GMM_BY_COHORT = {
    0: "5.39, 7.87",
    5: "1.11, 2.55",
    10: "0.89, 2.03",
    15: "0.91, 2.08",
    20: "0.99, -",
    25: "1.58, -",
}
_HMM_WITH_COHORT = "0.46, 0.84"
_AVERAGED = {1: "5.90", 3: "5.40", 5: "4.58"}
_BY_LANGUAGES = {
    ("en", "en"): "3.98",
    ("en", "yue"): "5.92",
    ("yue", "en"): "5.98",
    ("yue", "yue"): "4.28",
    (None, "en"): "3.73",
    (None, "yue"): "4.01",
    (None, None): "3.85",
}


@dataclass(frozen=True)
class PaperResult:
    """Error rates in percent."""

    setting: str
    eer: Estimate
    speaker_eer: Estimate
    paper: str
    change: Estimate | None = None
    """Of the EER, from that of the `gmm` engine alone."""


def _result(setting: str, trials: Trials, paper: str = "") -> PaperResult:
    pooled = detection(trials.score, trials.speaker, trials.claimed).eer
    return PaperResult(setting, percent(pooled), percent(speaker_eer(trials)), paper)


def _pooled(setting: str, corpus: PaperCorpus, paper: str = "", answers: int = 1) -> PaperResult:
    return _result(setting, corpus.trials(answers).by_set()[ALL], paper)


class PaperExperiments:
    def __init__(self, clips: Sequence[Clip], engine: Engine) -> None:
        require_trials(clips)
        pooled = pooled_runs(sessions_of(clips))
        self._clips = [clip for clip in clips if clip.set in pooled or clip.role is Role.ENROL]
        self._digits = digit_strings(clips)
        self._engine = engine
        self._read_speech = cache(read_speech)
        self._thesis = self._prepare("lpcc-gmm", self._clips)

    def results(self) -> dict[str, list[PaperResult]]:
        """An experiment that the manifest cannot support has none."""
        return {
            "LPCC against MFCC": list(self._front_ends()),
            "Mixture size (lpcc-gmm)": list(self._mixture_sizes()),
            "Cohort size (lpcc-gmm)": list(self._cohort_sizes()),
            "Number of utterances (kl-tnorm)": list(self._utterances()),
            "HMM against GMM on digit strings (telephone band)": list(self._hmm_against_gmm()),
            "The HMM beside the login's engine on digit strings": list(self._challenge()),
            "Languages (lpcc-gmm, bilingual speakers)": list(self._languages()),
        }

    def _prepare(self, name: str, clips: Sequence[Clip], components: int = 0) -> PaperCorpus:
        system = replace(SYSTEMS[name], components=components or SYSTEMS[name].components)
        return PaperCorpus.prepare(clips, system, self._read_speech)

    def _front_ends(self) -> Iterator[PaperResult]:
        yield _pooled("lpcc-gmm", self._thesis)
        for name in ("mfcc-gmm", "lpcc-gmm-telephone", "mfcc-gmm-telephone"):
            yield _pooled(name, self._prepare(name, self._clips))

    def _mixture_sizes(self) -> Iterator[PaperResult]:
        for size, paper in _GMM_BY_SIZE.items():
            usual = size == self._thesis.system.components
            corpus = self._thesis if usual else self._prepare("lpcc-gmm", self._clips, size)
            yield _pooled(f"{size} Gaussians", corpus, paper)

    def _cohort_sizes(self) -> Iterator[PaperResult]:
        for size, paper in _GMM_BY_COHORT.items():
            yield _pooled(f"cohort of {size}", self._thesis.varied(cohort=size), paper)

    def _utterances(self) -> Iterator[PaperResult]:
        corpus = self._prepare("kl-tnorm", self._clips)
        for answers in ANSWER_COUNTS:
            for rule in RULES if answers > 1 else ["mean"]:
                if trials := corpus.varied(fusion=rule).trials(answers).by_set().get(ALL):
                    paper = _AVERAGED[answers] if rule == "mean" else ""
                    yield _result(f"{rule} of {answers}", trials, paper)

    def _digit_sets(self) -> dict[str, list[Clip]]:
        names = dict.fromkeys(clip.set for clip in self._digits)
        sets = {name: [clip for clip in self._digits if clip.set == name] for name in names}
        return {name: clips for name, clips in sets.items() if has_trials(clips)}

    def _hmm_against_gmm(self) -> Iterator[PaperResult]:
        for name, clips in self._digit_sets().items():
            hmms = {each: self._prepare(f"{each}-hmm-telephone", clips) for each in _HMM_BY_CEPSTRA}
            for cepstra, paper in _HMM_BY_CEPSTRA.items():
                corpus = hmms[cepstra].varied(cohort=0)
                yield _pooled(f"{name}: {cepstra.upper()} HMM, no cohort", corpus, paper)
            yield _pooled(f"{name}: LPCC HMM", hmms["lpcc"], _HMM_WITH_COHORT)
            gmm = self._prepare("lpcc-gmm-telephone", clips)
            yield _pooled(f"{name}: LPCC GMM", gmm, _GMM_BY_COHORT[gmm.system.cohort])

    def _challenge(self) -> Iterator[PaperResult]:
        for name, clips in self._digit_sets().items():
            engine = PreparedCorpus.prepare(clips, self._engine, self._read_speech).trials(1)
            hmm = self._prepare("lpcc-hmm", clips).trials(1)
            # Equal weights at equal spread: nothing is fitted to the labels of these few trials.
            total = engine.score / engine.score.std() + hmm.score / hmm.score.std()
            yield _result(f"{name}: {self._engine.name} engine", engine)
            for setting, trials in (("lpcc-hmm", hmm), ("both", replace(engine, score=total))):
                change = eer_change(engine.score, trials.score, engine.speaker, engine.claimed)
                yield replace(_result(f"{name}: {setting}", trials), change=percent(change))

    def _languages(self) -> Iterator[PaperResult]:
        english, cantonese = (
            {c.speaker for c in self._clips if c.role is Role.ENROL and c.language == language}
            for language in ("en", "yue")
        )
        speakers = english & cantonese
        bilingual = [clip for clip in self._clips if clip.speaker in speakers]
        for (enrol, test), paper in _BY_LANGUAGES.items():
            if has_trials(clips := in_languages(bilingual, enrol, test)):
                setting = f"enrol {enrol or 'both'}, test {test or 'both'}"
                yield _pooled(setting, self._prepare("lpcc-gmm", clips), paper)


def results_table(title: str, results: Sequence[PaperResult]) -> Table:
    changes = any(result.change for result in results)
    table = Table(title=title, title_justify="left", box=box.SIMPLE_HEAD, padding=(0, 1, 0, 0))
    table.add_column("Setting", overflow="fold")
    for heading in ("EER %", "By speaker", "Change in EER" if changes else "The paper's"):
        table.add_column(heading, no_wrap=True)
    for each in results:
        last = with_interval(each.change) if each.change else each.paper
        figures = with_interval(each.eer), f"{each.speaker_eer.value:.2f}", last
        table.add_row(as_cell(each.setting), *figures)
    return table
