"""The login: give a prompt, take the evidence from its answer, stop as soon as it is sure."""

from collections.abc import Sequence
from random import Random, SystemRandom

from dialogauth.dialog.fusion import (
    MOST_ANSWERS,
    RatedQuestion,
    best_knowledge,
    fuse,
    knowledge_needed,
    rival_llrs,
    shortfall,
)
from dialogauth.dialog.ordering import next_question
from dialogauth.domain.decision import Ending, Policy, Purpose, Rival, Turn
from dialogauth.domain.evidence import (
    LLR,
    MATCH,
    MISMATCH,
    Doubt,
    Evidence,
    Outcome,
    VoiceEvidence,
    unclear,
)
from dialogauth.domain.questions import Ask, Challenge, Prompt
from dialogauth.domain.settings import Order

MOST_DOUBTS = 2
MOST_WRONG = 1
CHALLENGE_LENGTH = 5


class Repertoire:
    """What can be asked. A person can answer anything; a script only what it recorded."""

    def can_ask(self, question_id: str) -> bool:
        return True

    def digits(self, random: Random) -> str | None:
        # No digit twice: a doubled one is easily heard as one.
        return "".join(random.sample("0123456789", CHALLENGE_LENGTH))


class LoginDialog:
    def __init__(
        self,
        questions: Sequence[RatedQuestion],
        policy: Policy,
        order: Order = Order.ADAPTIVE,
        pinned: Sequence[str] = (),
        repertoire: Repertoire | None = None,
        random: Random | None = None,
    ) -> None:
        self._questions = {rated.question.id: rated for rated in questions}
        self.policy = policy
        self._order = order
        self._repertoire = repertoire or Repertoire()
        self._random = random or SystemRandom()
        self._voice = VoiceEvidence(0.0)
        self._answers: dict[str, bool] = {}
        self._challenges: list[bool] = []
        self._certain_rejection: Ending | None = None
        self.turns: list[Turn] = []
        self.ending: Ending | None = None
        self.prompt: Prompt | None = None
        self.pin(pinned)

    @property
    def outcome(self) -> Outcome | None:
        return self.ending.outcome if self.ending else None

    @property
    def doubt(self) -> Doubt | None:
        """Why the last answer could not be judged."""
        return self.turns[-1].verdict.doubt if self.turns else None

    def pin(self, question_ids: Sequence[str]) -> None:
        """Ask these before any other profile question, and choose the prompt afresh."""
        self._pinned = question_ids
        self._choose()

    def update(self, evidence: Evidence) -> None:
        prompt, verdict = self.prompt, evidence.verdict
        if prompt is None:
            raise RuntimeError("The login is over.")
        if evidence.voice is not None:
            self._voice = evidence.voice
        elif not verdict.doubt:
            verdict = unclear(Doubt.NO_SPEECH)
        if evidence.literal_match and self._voice_passed():
            verdict = MATCH
        right = verdict == MATCH
        match prompt, verdict.doubt:
            case Challenge(), None:
                self._challenges.append(right)
            case Ask(question), None:
                self._answers[question.id] = right and self._answers.get(question.id, True)
        llrs = self._llrs(self._knowledge())
        self.turns.append(Turn(prompt, self._purpose, verdict, llrs, fuse(llrs, self.policy)))
        self.ending = self._decide(self.turns[-1])
        self._choose()

    def expire(self) -> None:
        self.ending, self.prompt = Ending.EXPIRED, None

    def _decide(self, turn: Turn) -> Ending | None:
        policy, verdicts = self.policy, [turn.verdict for turn in self.turns]
        if sum(verdict.doubt is not None for verdict in verdicts) > MOST_DOUBTS:
            return Ending.TOO_UNCLEAR
        self._certain_rejection = self._certain_rejection or self._reason_to_reject(
            turn, verdicts.count(MISMATCH)
        )
        complete = any(self._answers.values()) and any(self._challenges)
        if complete and not self._certain_rejection and turn.fused >= policy.accept_at:
            return Ending.CONVINCED
        # Unweighted, since a weight only sets how much it takes to be accepted.
        if min(turn.llrs[Rival.INSIDER], turn.llrs[Rival.REPLAYER]) <= policy.reject_at:
            return Ending.NOT_THE_OWNER
        # Wrong answers settle the outcome at once, but only the right voice sees an early end.
        if self._certain_rejection and (
            self._voice_passed() or self._challenges.count(False) > MOST_WRONG
        ):
            return self._certain_rejection
        return None if self._answers_left() else self._certain_rejection or Ending.STILL_UNSURE

    def _reason_to_reject(self, turn: Turn, wrong: int) -> Ending | None:
        if wrong > MOST_WRONG:
            return Ending.WRONG_ANSWERS
        if turn.fused <= self.policy.reject_at:
            return Ending.LOW_SCORE
        reachable = self._knowledge() + best_knowledge(self._unasked(), self._answers_left())
        too_little = shortfall(Rival.SOUND_ALIKE, reachable, self.policy) > 0
        return Ending.TOO_LITTLE_KNOWN if too_little else None

    def _choose(self) -> None:
        self.prompt = None
        if self.ending is not None:
            return
        for wants_digits, purpose in self._wishes():
            self.prompt = self._challenge() if wants_digits else self._question()
            if self.prompt is not None:
                self._purpose = purpose
                return
        self.ending = Ending.RAN_OUT

    def _wishes(self) -> list[tuple[bool, Purpose]]:
        """Whether to ask for digits and why, best first."""
        if not self._answers:
            return [(False, Purpose.AGAIN if self.doubt else Purpose.OPENING)]
        if self.doubt:
            wants_digits, purpose = isinstance(self.turns[-1].prompt, Challenge), Purpose.AGAIN
        else:
            purpose = self._purpose_against_rivals()
            wants_digits = purpose in (Purpose.FRESHNESS, Purpose.LIVENESS)
        if not (wants_digits or self._unasked()):
            return [(True, Purpose.ONLY_CHOICE), (False, Purpose.ONLY_CHOICE)]
        return [(wants_digits, purpose), (not wants_digits, Purpose.ONLY_CHOICE)]

    def _purpose_against_rivals(self) -> Purpose:
        if not self._challenges:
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
        digits = self._repertoire.digits(self._random)
        return None if digits is None else Challenge(digits)

    def _question(self) -> Ask | None:
        can_ask = self._repertoire.can_ask
        unasked = [rated for rated in self._unasked() if can_ask(rated.question.id)]
        last = self.turns[-1].prompt if self.turns else None
        again = [last.question.id] if self.doubt and isinstance(last, Ask) else []
        by_id = {rated.question.id: rated for rated in unasked}
        rated = next((by_id[id] for id in (*again, *self._pinned) if id in by_id), None)
        if rated is None and unasked:
            rated = next_question(
                unasked,
                self._questions[next(reversed(self._answers))] if self._answers else None,
                knowledge_needed(self._apparent_knowledge(), self.policy),
                self._answers_left() - (not self._challenges),
                self._order,
                self._random,
            )
        # A question put twice shows no more knowledge, but it does show more voice.
        rated = rated or next((self._questions[id] for id in self._answers if can_ask(id)), None)
        return Ask(rated.question, at_length=not self._voice_passed()) if rated else None

    def _unasked(self) -> list[RatedQuestion]:
        return [rated for id, rated in self._questions.items() if id not in self._answers]

    def _answers_left(self) -> int:
        return MOST_ANSWERS - sum(turn.verdict.doubt is None for turn in self.turns)

    def _llrs(self, knowledge: LLR) -> dict[Rival, LLR]:
        return rival_llrs(self._voice, knowledge, self._challenges, self.policy)

    def _voice_passed(self) -> bool:
        return shortfall(Rival.INSIDER, self._llrs(0)[Rival.INSIDER], self.policy) <= 0

    def _knowledge(self) -> LLR:
        questions = self._questions
        return sum(
            questions[id].right if ok else questions[id].wrong for id, ok in self._answers.items()
        )

    def _apparent_knowledge(self) -> LLR:
        """Until the voice has passed, prompts are chosen as if every answer were right."""
        if self._voice_passed():
            return self._knowledge()
        return sum(self._questions[id].right for id in self._answers)
