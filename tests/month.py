"""A month of 50 people's logins, through the real dialog and store, with planted troubles.

`voices(kind, person, random)` gives one login's voice: its LLR over some turns, and its hindrance.
"""

from random import Random

from dialogauth.dialog.course import Course
from dialogauth.dialog.diagnosis import diagnose
from dialogauth.dialog.fusion import rate_question
from dialogauth.dialog.login import LoginDialog
from dialogauth.dialog.pooling import VoicePool
from dialogauth.domain.errors import Locked
from dialogauth.domain.evidence import Doubt, Evidence, Outcome, Verdict, unclear
from dialogauth.domain.questions import Ask
from dialogauth.service.policy import load_policy
from tests.stores import enrol

PEOPLE = [f"person {number}" for number in range(50)]
TROUBLES = {"person 0": "microphone", "person 1": "answers", "person 2": "sound"}
TROUBLES |= {"person 3": "challenge", "person 4": "abandoned"}
LEAKED, CLONED, SPRAYED = "person 5", "person 6", ("person 7", "person 8", "person 9")
DAY = 24 * 3600


def play_month(home, clock, voices, seed):
    """Troubles begin in the last week. Everybody's answers are misheard now and then."""
    random, policy = Random(seed), load_policy(home, "gmm+neural")
    questions = [rate_question(q, 0.003, policy) for q in [*home.bank.questions.values()][:6]]

    def log_in(person, kind, via="login from kiosk"):
        clock.now += 60
        try:
            attempt = home.store.begin_attempt(person, via)
        except Locked:
            return False
        dialog = LoginDialog(questions, policy, course=Course(attempt.past), random=random)
        score, hindrance = voices(kind, person, random)
        pool = VoicePool(score, lambda _: 0)
        while (prompt := dialog.prompt) and not (kind == "abandoned" and dialog.turns):
            asks = isinstance(prompt, Ask)
            slips = {"answers": 0.8 * asks, "challenge": 0.8 * (not asks)}.get(kind, 0)
            guesses = asks and kind in ("clone", "stranger")
            verdict = Verdict.of(right=not guesses and random.random() > max(slips, 0.04))
            if random.random() < (0.7 if kind == "sound" else 0.02):
                dialog.update(Evidence(unclear(Doubt.NO_SPEECH), None))
            else:
                dialog.update(Evidence(verdict, pool.add(len(dialog.turns), prompt, verdict)))
        if dialog.outcome:
            failed = dialog.outcome is not Outcome.ACCEPT
            diagnosis = diagnose(dialog.course, policy, hindrance) if failed else None
            attempt.finish(dialog.outcome, len(dialog.turns), diagnosis=diagnosis)
        return dialog.outcome is Outcome.ACCEPT

    for person in PEOPLE:
        enrol(home.store, person)
    start = clock.now
    for day in (day for day in range(29) if day % 7 < 5):
        clock.now = start + day * DAY
        for person in PEOPLE:
            kind = TROUBLES.get(person, "owner") if day >= 21 else "owner"
            log_in(person, kind) or log_in(person, kind) or log_in(person, kind)
        for _ in range(2 * (day == 23)):
            log_in(LEAKED, "insider")
            log_in(CLONED, "clone")
        for person in SPRAYED * (day == 16):
            log_in(person, "stranger", "api from 198.51.100.4")


def findings(report):
    """What was planted and not found, and who was flagged with nothing planted."""
    found = {(each.user, each.cause) for each in report.struggling}
    found |= {(user, alert.kind) for alert in report.alerts for user in alert.users}
    found = {(user, {"voice": "microphone"}.get(it, it.removeprefix("new-"))) for user, it in found}
    planted = {*TROUBLES.items(), (LEAKED, "leaked-answers"), (CLONED, "guessing-voice")}
    planted |= {(person, "many-accounts") for person in SPRAYED}
    return planted - found, {user for user, _ in found} - {user for user, _ in planted}
