"""Challenges of words and spoken requests, through the real models and store."""

from unittest.mock import patch

import numpy as np
import pytest

from dialogauth import (
    Authenticator,
    Challenge,
    Doubt,
    Home,
    Outcome,
    Request,
    Utterance,
    enrol_from_script,
)
from dialogauth.audio.quality import assess
from dialogauth.domain.decision import Rival
from dialogauth.domain.evidence import MATCH
from dialogauth.service.admin.users import unlock
from dialogauth.service.deadline import Deadline
from tests.spliced import cantonese
from tests.stores import account_of
from tests.support import SAMPLES
from tests.talker import STRANGER, reply_to, spoken, utterance

WORDS = Challenge(english=("garden", "pencil", "holiday"), cantonese=("公園", "鉛筆", "火車"))


@pytest.fixture(scope="module")
def enrolled(neural_models, tmp_path_factory):
    auth = Authenticator(Home(tmp_path_factory.mktemp("enrolled") / "home", neural_models))
    enrol_from_script(auth, "mei", SAMPLES.parent / "enrol.toml")
    return auth


@pytest.fixture
def auth(enrolled):
    unlock(enrolled.home, "mei")
    return enrolled


def answer(login):
    login.answer(utterance(reply_to(login.prompt.wording("en"))))


def at_the_challenge(auth):
    with patch("dialogauth.dialog.repertoire.Repertoire.challenge", return_value=WORDS):
        answer(login := auth.login("mei"))
    return login


def test_the_next_login_has_another_question_and_other_words(auth):
    logins = []
    for _ in range(2):
        logins.append(login := auth.login("mei"))
        while login.prompt:
            answer(login)
        assert login.accepted
    first, second = (login.turns for login in logins)
    assert first[0].prompt.question != second[0].prompt.question
    given = {word for turns in (first, second) for word in turns[1].prompt.words("yue")}
    assert len(given) == 6
    assert given <= set(account_of(auth.home.store).words)


def test_a_challenge_is_read_whole_in_either_language(auth, shared):
    checker, expected = auth.checker(fetch=False), auth.home.bank.expect_challenge(WORDS)

    def verdict(said):
        return checker.hear(assess(said), expected).verdict

    assert verdict(utterance("Um, garden, pencil, holiday.")) == MATCH
    assert verdict(cantonese("公園，鉛筆，火車", shared / "cantonese-syllables")) == MATCH
    assert verdict(utterance("Garden, pencil.")).doubt is Doubt.INCOMPLETE
    for other in ("Garden, bottle, journey.", "Garden, pencil, holiday. My pet was Biscuit."):
        assert verdict(utterance(other)) != MATCH


@pytest.mark.parametrize("place", ["before", "after", "under"])
def test_a_recording_of_the_owner_lends_no_voice_to_another_s_reading(auth, place):
    own, stolen = spoken("Garden, pencil, holiday.", STRANGER), spoken("It was Biscuit, I think.")
    sound = {
        "before": np.concatenate([stolen, own]),
        "after": np.concatenate([own, stolen]),
        "under": own + np.resize(stolen, len(own)),
    }[place]
    login = at_the_challenge(auth)
    # As when Whisper skips the recording.
    with patch("dialogauth.answers.matching.checker.judge_reading", return_value=MATCH):
        login.answer(Utterance(sound))
    assert not login.accepted
    assert login.turns[-1].llrs[Rival.REPLAYER] <= 0


def test_spoken_requests_cost_no_answer(auth, shared):
    login = auth.login("mei")
    first = login.prompt
    for said, request in [
        (utterance("Sorry, what?"), Request.REPEAT),
        (utterance("Hang on a moment."), Request.WAIT),
        (utterance("Help me, please."), Request.HELP),
        (cantonese("唔該講廣東話", shared / "cantonese-syllables"), Request.CANTONESE),
    ]:
        login.answer(said)
        assert (login.request, login.doubt, login.prompt) == (request, None, first)
    login.answer(utterance("Ask me another."))
    assert (login.prompt != first, login.language) == (True, "yue")
    while login.prompt:
        answer(login)
    assert login.accepted


def test_cancelling_grants_nothing(auth):
    login = at_the_challenge(auth)
    login.answer(utterance("Cancel."))
    assert (login.prompt, login.cancelled, login.outcome) == (None, True, Outcome.REJECT)


def test_restarting_or_racing_finds_no_third_question(auth):
    logins, seen = [auth.login("mei") for _ in range(3)], set()
    for login in [*logins, auth.login("mei")]:
        seen.add(login.prompt.question.id)
        login.honour(Request.ANOTHER)
        seen.add(login.prompt.question.id)
    assert len(seen) == 2


def test_waiting_does_not_stretch_a_challenge(auth):
    login = at_the_challenge(auth)
    with patch("dialogauth.service.login.Deadline", wraps=Deadline) as renewed:
        login.honour(Request.WAIT)
    assert (renewed.called, login.prompt) == (False, WORDS)


def test_right_answers_in_another_voice_are_reported_and_the_owner_is_told(auth):
    insider = auth.login("mei")
    while insider.prompt:
        insider.answer(utterance(reply_to(insider.prompt.wording("en")), STRANGER))
    assert [alert.kind for alert in auth.report().alerts] == ["leaked-answers"]
    owner = auth.login("mei")
    while owner.prompt:
        answer(owner)
    assert (insider.news, owner.news.leaked) == (None, True)
