"""Whole logins through `Login.feed`, with the real models."""

import time
from unittest.mock import patch

import pytest

from dialogauth import BadInput, Outcome
from dialogauth.audio.utterance import RATE
from dialogauth.service.login import PROMPT_LIFE
from tests.scenes import at_level, feed, padded, with_talk
from tests.service.test_login import auth, enrolled, known_challenge, right_answer  # noqa: F401

pytestmark = pytest.mark.usefixtures("shared")


@pytest.fixture
def login(auth):  # noqa: F811
    return auth.login("sam")


def test_a_login_is_fed_to_its_end_while_a_colleague_talks(login):
    while login.prompt:
        assert feed(login, with_talk(padded(at_level(right_answer(login.prompt).samples)), 25))
    assert login.accepted
    with pytest.raises(BadInput, match="over"):
        login.feed([0.0], RATE)


def test_an_answer_that_ends_after_the_deadline_rejects(login):
    sound = padded(right_answer(login.prompt).samples)
    with patch.object(time, "time", return_value=time.time() + PROMPT_LIFE + 1):
        assert feed(login, sound)
    assert (login.outcome, login.expired) == (Outcome.REJECT, True)
