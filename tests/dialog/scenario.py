"""Made-up questions and evidence, for driving the pure dialog."""

from math import log
from random import Random

from dialogauth.dialog.course import Course
from dialogauth.dialog.fusion import rate_question
from dialogauth.dialog.login import LoginDialog
from dialogauth.domain.decision import CHALLENGE, CheckRates, Past, Policy, Rival
from dialogauth.domain.evidence import Doubt, Evidence, VoiceEvidence, unclear
from dialogauth.domain.questions import Ask, Kind, Question
from dialogauth.domain.settings import Order

POLICY = Policy(
    weights=dict.fromkeys(Rival, 1.0) | {Rival.REPLAYER: 0.1},
    accept_at=log(200),
    reject_at=-5.0,
    voice_cap=9.5,
    checks=dict.fromkeys([*Kind, CHALLENGE], CheckRates(0.02, 0.03, 0.001)),
)
GUESSABILITY = {"colour": 0.3, "staff": 1e-4, "fruit": 0.1, "pet": 2e-4, "birthday": 0.003}
FOLLOW_UPS = {"colour": ("fruit",), "fruit": ("pet",), "staff": ("birthday",)}
SILENCE = Evidence(unclear(Doubt.NO_SPEECH), None)


def question(id):
    words = {"en": id, "yue": id}
    return Question(id, Kind.TEXT, words, words, FOLLOW_UPS.get(id, ()))


def start(seed=0, order=Order.ADAPTIVE, guessability=GUESSABILITY, repertoire=None, **past):
    rated = [rate_question(question(id), share, POLICY) for id, share in guessability.items()]
    return LoginDialog(rated, POLICY, order, Course(Past(**past)), repertoire, Random(seed))


def said(verdict, pooled, challenges=None):
    return Evidence(verdict, VoiceEvidence(pooled, pooled if challenges is None else challenges))


def play(dialog, answer):
    """Run to the end; `answer` takes the turn's number and whether it is a profile question."""
    while dialog.prompt is not None:
        dialog.update(answer(len(dialog.turns), isinstance(dialog.prompt, Ask)))
    return dialog


def asked(dialog):
    return [turn.prompt.question.id for turn in dialog.turns if isinstance(turn.prompt, Ask)]
