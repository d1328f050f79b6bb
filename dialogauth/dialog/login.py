"""The login: give a prompt, take the evidence from its answer, stop as soon as it is sure."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random, SystemRandom
from typing import Literal

from dialogauth.dialog.course import Course
from dialogauth.dialog.fusion import (
    MOST_ANSWERS,
    RatedQuestion,
    best_knowledge,
    fuse,
    knowledge_needed,
    rival_llrs,
    shortfall,
)
from dialogauth.dialog.ordering import next_question, unheard, viable
from dialogauth.dialog.repertoire import Repertoire
from dialogauth.domain.decision import Ending, Policy, Purpose, Rival, Turn
from dialogauth.domain.evidence import (
    LLR,
    MATCH,
    MISMATCH,
    Doubt,
    Evidence,
    Outcome,
    Verdict,
    unclear,
)
from dialogauth.domain.questions import Ask, Challenge, Prompt, Request
from dialogauth.domain.settings import Order

MOST_DOUBTS = 2
MOST_WRONG = 1
MOST_REQUESTS = 8
"""Further ones count as answers that could not be judged."""


class LoginDialog:
    def __init__(
        self,
        questions: Sequence[RatedQuestion],
        policy: Policy,
        order: Order = Order.RANDOM,
        course: Course | None = None,
        repertoire: Repertoire | None = None,
        random: Random | None = None,
    ) -> None:
        """A `course` that has a prompt or an ending is taken up where it stands."""
        self._questions = {rated.question.id: rated for rated in questions}
        self.policy = policy
        self._order = order
        self._repertoire = repertoire or Repertoire()
        self._random = random or SystemRandom()
        self.course = course or Course()
        if self.prompt is None:
            self._choose()

    @property
    def prompt(self) -> Prompt | None:
        return self.course.prompt

    @property
    def turns(self) -> list[Turn]:
        return self.course.turns

    @property
    def ending(self) -> Ending | None:
        return self.course.ending

    @property
    def outcome(self) -> Outcome | None:
        return self.ending.outcome if self.ending else None

    @property
    def doubt(self) -> Doubt | None:
        """Why the last answer could not be judged."""
        return self.course.doubt

    def pin(self, question_ids: Sequence[str]) -> None:
        """Ask these before any other profile question, and choose the prompt afresh."""
        self.course.past = replace(self.course.past, pinned=tuple(question_ids))
        self._choose()

    def pin_spare(self, question_id: str) -> None:
        """Make the change of question again, to the one that a parallel login was given."""
        course = self.course
        course.past = replace(course.past, spare=question_id)
        course.prompt, course.passed_over = course.passed_over, None
        course.declined = not self._change()

    def update(self, evidence: Evidence) -> None:
        course, prompt, verdict = self.course, self._open_prompt(), evidence.verdict
        if evidence.voice is not None:
            course.voice = evidence.voice
        elif not verdict.doubt:
            verdict = unclear(Doubt.NO_SPEECH)
        if evidence.literal_match and self._voice_passed():
            verdict = MATCH
        right = verdict == MATCH
        match prompt, verdict.doubt:
            case Challenge(), None:
                course.challenges.append(right)
            case Ask(question), None:
                course.answers[question.id] = right and course.answers.get(question.id, True)
        course.ending = self._decide(self._note(prompt, verdict))
        self._choose()

    def honour(self, request: Request) -> None:
        """It costs no answer, and its voice does not count."""
        course, prompt = self.course, self._open_prompt()
        if request is not Request.STOP and len(self.turns) - len(course.attempts) >= MOST_REQUESTS:
            return self.update(Evidence(unclear(Doubt.NO_ANSWER), None))
        self._note(prompt, unclear(Doubt.NO_ANSWER), request)
        if request is Request.STOP:
            return self.end(Ending.STOPPED)
        course.declined = request is Request.ANOTHER and not self._change()
        # Only a script can be unable to answer the same prompt again.
        if isinstance(course.prompt, Challenge):
            course.prompt = self._repertoire.repeat(course.prompt)
        elif course.prompt and not self._repertoire.can_ask(course.prompt.question.id):
            course.prompt = None
        return None if course.prompt else self.end(Ending.RAN_OUT)

    def end(self, ending: Literal[Ending.EXPIRED, Ending.STOPPED, Ending.RAN_OUT]) -> None:
        self.course.ending, self.course.prompt = ending, None

    def _open_prompt(self) -> Prompt:
        if self.prompt is None:
            raise RuntimeError("The login is over.")
        return self.prompt

    def _note(self, prompt: Prompt, verdict: Verdict, request: Request | None = None) -> Turn:
        llrs = self._llrs(self._knowledge())
        turn = Turn(prompt, self.course.purpose, verdict, llrs, fuse(llrs, self.policy), request)
        self.turns.append(turn)
        return turn

    def _change(self) -> bool:
        """Put another prompt of the same kind, once in a login, if acceptance stays in reach."""
        course, prompt = self.course, self._open_prompt()
        other: Prompt | None
        if course.passed_over is not None:
            return False
        if isinstance(prompt, Challenge):
            other = self._challenge()
        else:
            rest = [rated for rated in self._askable() if rated.question.id != prompt.question.id]
            spares = [r for r in self._viable(rest) if course.past.spare in (None, r.question.id)]
            fresh = unheard(spares, course.past.last_asked)
            other = self._ask(self._random.choice(fresh)) if fresh else None
        if other:
            course.passed_over, course.prompt = prompt, other
        return other is not None

    def _decide(self, turn: Turn) -> Ending | None:
        policy, verdicts = self.policy, [turn.verdict for turn in self.course.attempts]
        if sum(verdict.doubt is not None for verdict in verdicts) > MOST_DOUBTS:
            return Ending.TOO_UNCLEAR
        self.course.certain_rejection = self.course.certain_rejection or self._reason_to_reject(
            turn, verdicts.count(MISMATCH)
        )
        complete = any(self.course.answers.values()) and any(self.course.challenges)
        if complete and not self.course.certain_rejection and turn.fused >= policy.accept_at:
            return Ending.CONVINCED
        # Unweighted, since a weight only sets how much it takes to be accepted.
        if min(turn.llrs[Rival.INSIDER], turn.llrs[Rival.REPLAYER]) <= policy.reject_at:
            return Ending.NOT_THE_OWNER
        # Wrong answers settle the outcome at once, but only the right voice sees an early end.
        if self.course.certain_rejection and (
            self._voice_passed() or self.course.challenges.count(False) > MOST_WRONG
        ):
            return self.course.certain_rejection
        return (
            None if self._answers_left() else self.course.certain_rejection or Ending.STILL_UNSURE
        )

    def _reason_to_reject(self, turn: Turn, wrong: int) -> Ending | None:
        if wrong > MOST_WRONG:
            return Ending.WRONG_ANSWERS
        if turn.fused <= self.policy.reject_at:
            return Ending.LOW_SCORE
        reachable = self._knowledge() + best_knowledge(self._unasked(), self._answers_left())
        too_little = shortfall(Rival.SOUND_ALIKE, reachable, self.policy) > 0
        return Ending.TOO_LITTLE_KNOWN if too_little else None

    def _choose(self) -> None:
        self.course.prompt = None
        if self.ending is not None:
            return
        for wants_challenge, purpose in self._wishes():
            self.course.prompt = self._challenge() if wants_challenge else self._question()
            if self.prompt is not None:
                self.course.purpose = purpose
                return
        self.course.ending = Ending.RAN_OUT

    def _wishes(self) -> list[tuple[bool, Purpose]]:
        """Whether to give a challenge and why, best first."""
        if not self.course.answers:
            return [(False, Purpose.AGAIN if self.doubt else Purpose.OPENING)]
        if self.doubt:
            wants_challenge, purpose = isinstance(self.turns[-1].prompt, Challenge), Purpose.AGAIN
        else:
            purpose = self._purpose_against_rivals()
            wants_challenge = purpose in (Purpose.FRESHNESS, Purpose.LIVENESS)
        if not (wants_challenge or self._unasked()):
            return [(True, Purpose.ONLY_CHOICE), (False, Purpose.ONLY_CHOICE)]
        return [(wants_challenge, purpose), (not wants_challenge, Purpose.ONLY_CHOICE)]

    def _purpose_against_rivals(self) -> Purpose:
        if not self.course.challenges:
            return Purpose.FRESHNESS
        knowledge = self._apparent_knowledge()
        llrs = self._llrs(knowledge)
        short = {rival: shortfall(rival, llrs[rival], self.policy) for rival in Rival}
        spare = best_knowledge(self._unasked(), self._answers_left() - 1)
        strongest = max(short, key=short.__getitem__)
        if strongest is Rival.SOUND_ALIKE or short[Rival.SOUND_ALIKE] > spare:
            return Purpose.KNOWLEDGE
        if strongest is Rival.REPLAYER:
            return Purpose.LIVENESS
        return Purpose.KNOWLEDGE if self._voice_passed() else Purpose.VOICE

    def _challenge(self) -> Challenge | None:
        shown = [turn.prompt for turn in self.turns if isinstance(turn.prompt, Challenge)]
        given = {*self.course.past.words, *(w for c in shown for w in c.english + c.cantonese)}
        return self._repertoire.challenge(self._random, given)

    def _question(self) -> Ask | None:
        course, unasked = self.course, self._askable()
        last = self.turns[-1].prompt if self.turns else None
        again = [last.question.id] if self.doubt and isinstance(last, Ask) else []
        by_id = {rated.question.id: rated for rated in unasked}
        rated = next((by_id[id] for id in (*again, *course.past.pinned) if id in by_id), None)
        if rated is None and unasked:
            rated = next_question(
                self._viable(unasked) or unasked,
                self._questions[next(reversed(course.answers))] if course.answers else None,
                knowledge_needed(self._apparent_knowledge(), self.policy),
                self._order,
                self._random,
                course.past.last_asked,
            )
        # A question put twice shows no more knowledge, but it does show more voice.
        answered = (self._questions[id] for id in course.answers if self._repertoire.can_ask(id))
        rated = rated or next(answered, None)
        return self._ask(rated) if rated else None

    def _ask(self, rated: RatedQuestion) -> Ask:
        return Ask(rated.question, at_length=not self._voice_passed())

    def _viable(self, questions: Sequence[RatedQuestion]) -> list[RatedQuestion]:
        needed = knowledge_needed(self._apparent_knowledge(), self.policy)
        return viable(questions, needed, self._answers_left() - (not self.course.challenges))

    def _askable(self) -> list[RatedQuestion]:
        return [rated for rated in self._unasked() if self._repertoire.can_ask(rated.question.id)]

    def _unasked(self) -> list[RatedQuestion]:
        over = self.course.passed_over
        closed = {*self.course.answers, over.question.id if isinstance(over, Ask) else None}
        return [rated for id, rated in self._questions.items() if id not in closed]

    def _answers_left(self) -> int:
        return MOST_ANSWERS - sum(turn.verdict.doubt is None for turn in self.turns)

    def _llrs(self, knowledge: LLR) -> dict[Rival, LLR]:
        return rival_llrs(self.course.voice, knowledge, self.course.challenges, self.policy)

    def _voice_passed(self) -> bool:
        return shortfall(Rival.INSIDER, self._llrs(0)[Rival.INSIDER], self.policy) <= 0

    def _knowledge(self) -> LLR:
        questions = self._questions
        return sum(
            questions[id].right if ok else questions[id].wrong
            for id, ok in self.course.answers.items()
        )

    def _apparent_knowledge(self) -> LLR:
        """Until the voice has passed, prompts are chosen as if every answer were right."""
        if self._voice_passed():
            return self._knowledge()
        return sum(self._questions[id].right for id in self.course.answers)
