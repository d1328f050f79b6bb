"""Real people, real models: enrolled on some recordings, and replayed on others."""

import numpy as np
import pytest

from dialogauth import (
    Ask,
    Authenticator,
    BadInput,
    Home,
    Outcome,
    Utterance,
    enrol_from_script,
    read_audio,
    replay,
)
from dialogauth.audio.files import to_flac
from dialogauth.domain.evidence import MATCH, Doubt, unclear
from tests.people import (
    PEOPLE,
    answers,
    challenges,
    enrolment_script,
    login_script,
    spoken_by,
)
from tests.virtual_microphone import Speaker

NEIGHBOUR = dict(zip(PEOPLE, PEOPLE[1:] + PEOPLE[:1], strict=True))


@pytest.fixture(scope="module", params=["gmm", "gmm+neural"])
def office(request, tmp_path_factory, neural_models):
    """Everyone is enrolled twice: with their own answers, and with those of their neighbour."""
    folder = tmp_path_factory.mktemp("office")
    home = Home(folder / "home", neural_models)
    home.change_settings(engine="gmm" if request.param == "gmm" else "auto")
    authenticator = Authenticator(home)
    for person in PEOPLE:
        enrol_from_script(authenticator, person, enrolment_script(folder, person))
        leaked = enrolment_script(folder, person, knows=NEIGHBOUR[person])
        enrol_from_script(authenticator, f"{person}-leaked", leaked)
    assert home.store.profile(PEOPLE[0]).engine == request.param
    return authenticator


def outcomes(office, scripts):
    return [replay(office, script, seed=0).outcome for script in scripts]


def test_owners_are_accepted(office, tmp_path):
    scripts = [login_script(tmp_path, person, person) for person in PEOPLE]
    assert outcomes(office, scripts).count(Outcome.ACCEPT) >= 5


def test_another_speaker_with_the_right_answers_is_rejected(office, tmp_path):
    scripts = [login_script(tmp_path, f"{person}-leaked", NEIGHBOUR[person]) for person in PEOPLE]
    assert set(outcomes(office, scripts)) == {Outcome.REJECT}


def test_the_owner_with_wrong_answers_is_rejected(office, tmp_path):
    scripts = [login_script(tmp_path, f"{person}-leaked", person) for person in PEOPLE]
    assert set(outcomes(office, scripts)) == {Outcome.REJECT}


def test_the_owner_s_recordings_with_stale_digits_fail(office, tmp_path):
    def stale(person):
        shown = challenges(spoken_by(person)[10:16])
        played = challenges(spoken_by(person)[4:10])
        return [new | {"audio": old["audio"]} for new, old in zip(shown, played, strict=True)]

    scripts = [login_script(tmp_path, each, each, challenge=stale(each)) for each in PEOPLE[:3]]
    assert set(outcomes(office, scripts)) == {Outcome.REJECT}


def test_the_owner_s_recordings_with_the_right_digits_in_another_voice_fail(office, tmp_path):
    scripts = [login_script(tmp_path, each, each, NEIGHBOUR[each]) for each in PEOPLE]
    assert set(outcomes(office, scripts)) == {Outcome.REJECT}


def test_a_clear_voice_takes_fewer_turns_than_a_borderline_one(office, tmp_path):
    def turns(noise):
        """The same login, with its first two recordings in noise of this strength."""
        random, clips = np.random.default_rng(0), spoken_by("fsja")
        noisy = []
        for number, clip in enumerate([*clips[:2], clips[4]]):
            clean = read_audio(clip["path"]).samples
            hiss = random.normal(0, noise * clean.std(), len(clean)).astype(np.float32)
            path = tmp_path / f"{noise}-{number}.flac"
            path.write_bytes(to_flac(Utterance(clean + hiss)))
            noisy.append(clip | {"path": path})
        script = {"answer": answers(noisy[:2]), "challenge": challenges([noisy[2], *clips[5:10]])}
        result = replay(office, login_script(tmp_path, "fsja", "fsja", **script), seed=0)
        understood = all(played.turn.verdict == MATCH for played in result.played)
        return len(result.played) if understood and result.outcome is Outcome.ACCEPT else 0

    clear = turns(0.02)
    assert clear
    assert any(turns(noise) > clear for noise in (0.05, 0.1, 0.2, 0.23, 0.3, 0.45))


def test_silence_is_asked_again_in_a_replay(office, tmp_path):
    (tmp_path / "silence.flac").write_bytes(to_flac(Utterance(np.zeros(32_000, np.float32))))
    late = [
        each | {"audio": ["silence.flac", *each["audio"]]}
        for each in answers(spoken_by("fsja")[:2])
    ]
    result = replay(office, login_script(tmp_path, "fsja", "fsja", answer=late), seed=0)
    assert [played.turn.verdict for played in result.played[:2]] == [
        unclear(Doubt.NO_SPEECH),
        MATCH,
    ]
    assert result.outcome is Outcome.ACCEPT


def test_a_replay_changes_nothing(office, tmp_path):
    def files():
        return {path: path.read_bytes() for path in office.home.folder.iterdir()}

    before = files()
    replay(office, login_script(tmp_path, "fsge-leaked", "fsge"))
    assert files() == before


def test_a_program_can_log_in_with_its_own_audio(office):
    office.home.change_settings(challenge="digits")
    login, speaker = office.login("fsja"), Speaker("fsja")
    recorded = {each["question"]: each["audio"][0] for each in answers(spoken_by("fsja")[:2])}
    while (prompt := login.prompt) is not None:
        assert not login.accepted
        if isinstance(prompt, Ask):
            login.answer(read_audio(recorded[prompt.question.id]))
        else:
            login.answer(Utterance.from_samples(speaker.digits(prompt.digits), 16_000))
    assert login.accepted
    with pytest.raises(BadInput, match="over"):
        login.answer(Utterance.from_samples([], 16_000))


def test_an_abandoned_login_pins_its_question(office):
    firsts = {office.login("fsth").prompt.question.id for _ in range(4)}
    assert len(firsts) == 1
    assert set(office.home.store.begin_attempt("fsth", "test").pinned) == firsts
