"""From a manifest and some recorded sounds to the results in each condition."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from dialogauth.evaluation.answers import report as answers_report
from dialogauth.evaluation.answers.trials import NoAnswers, read_trials
from dialogauth.evaluation.conditions.report import Conditions, Outcomes, first_clips
from dialogauth.evaluation.conditions.surroundings import Sounds, read_noises, read_recordings
from dialogauth.evaluation.dialog.report import sets_json
from dialogauth.evaluation.manifest import read_manifest
from dialogauth.evaluation.training.refit import decide
from dialogauth.evaluation.training.simulation import talkers_among
from dialogauth.service.engines import open_engine
from dialogauth.service.home import Home


def measure_conditions(
    home: Home,
    manifest: Path,
    names: Sequence[str],
    paths: Mapping[str, Sequence[Path]],
    seed: int,
    most_clips: int | None,
    cross_validate: bool,
) -> dict[str, Outcomes]:
    """Measure the engine in use, and `gmm` too, whose work it includes."""
    clips, engine = read_manifest(manifest), open_engine(home)
    sounds = Sounds(
        talkers_among(clips),
        read_noises(paths["clatter"]),
        read_noises(paths["noise"]),
        read_recordings(paths["room"]),
        read_recordings(paths["microphone"]),
    )
    try:
        answers = read_trials(manifest, home.bank)
    except NoAnswers:
        answers = {}
    clips = first_clips(clips, most_clips or len(clips))
    conditions = Conditions(home, clips, answers, engine, sounds, seed)
    engines = [engine] if engine.name == "gmm" else [engine, open_engine(home, "gmm")]
    level = home.settings.level
    decisions = decide(conditions.clean, engines, home, level, cross_validate=cross_validate)
    return conditions.measure(names, [*zip(engines, decisions, strict=True)])


def as_plain(found: Mapping[str, Outcomes]) -> dict[str, object]:
    return {
        name: {
            **{str(engine): sets_json(sets) for engine, sets in outcomes.logins.items()},
            "answers": answers_report.as_json(outcomes.answers) if outcomes.answers else None,
        }
        for name, outcomes in found.items()
    }
