"""What enrolling and editing share: checking each recording, and learning from it."""

from dataclasses import replace
from weakref import WeakValueDictionary

from dialogauth.answers.matching.checker import AnswerChecker
from dialogauth.audio.files import to_flac
from dialogauth.audio.utterance import Utterance
from dialogauth.dialog.enrolment import EnrolmentDialog
from dialogauth.domain.enrolment import Advice, Say, Step
from dialogauth.domain.errors import BadInput
from dialogauth.domain.evidence import MATCH, Seconds
from dialogauth.domain.profile import Recording
from dialogauth.domain.questions import Ask, Challenge
from dialogauth.service.enrolment.takes import Take, look_over
from dialogauth.service.enrolment.wordings import learnable, steady, with_wording
from dialogauth.service.profiles import ProfileWriter


class Sitting:
    _dialog: EnrolmentDialog
    _recordings: list[Recording]

    def __init__(self, writer: ProfileWriter) -> None:
        self.user = writer.user
        self._writer, self._home, self._bank = writer, writer.home, writer.home.bank
        self._next_step()

    @property
    def step(self) -> Step:
        return self._dialog.step

    @property
    def seconds(self) -> Seconds:
        """Seconds of speech gathered so far, towards `wanted_seconds`."""
        return self._dialog.seconds

    @property
    def wanted_seconds(self) -> Seconds:
        return self._dialog.wanted_seconds

    @property
    def takes(self) -> tuple[int, int]:
        """How many recordings are kept, and roughly how many are still to be made."""
        return len(self._recordings), self._dialog.takes_left

    @property
    def given_up(self) -> list[str]:
        """The questions whose answers could not be recognised, the latest last."""
        return list(self._dialog.gathered.given_up)

    def review(self, utterance: Utterance) -> Take:
        """Check a recording for the present step. This changes nothing."""
        reviewed = self._reviewed  # The step may change during the review.
        take = self._look_over(utterance)
        reviewed[id(take)] = take
        return take

    def keep(self, take: Take, *, confirmed: bool = False) -> None:
        """With `confirmed`, the speaker has agreed that `take.wording` is what they said."""
        if not take.usable:
            raise BadInput("That recording has no usable speech. Record it again.")
        if confirmed and not take.wording:
            raise BadInput("That recording holds no other wording to confirm.")
        if self._reviewed.pop(id(take), None) is not take:
            raise BadInput(
                "That recording is kept already, or was not reviewed for this step of this "
                "enrolment. Record it again."
            )
        recognised = Advice.NOT_RECOGNISED not in take.advice
        match self.step:
            case Say(Ask(question)) if take.wording:
                heard = [*self._dialog.wordings_heard(question.id), take.wording]
                recognised = steady(self._bank, question.id, heard) is not None
                if recognised or confirmed:
                    secret = self._dialog.gathered.secrets[question.id]
                    self._dialog.learn(with_wording(self._bank, question.id, secret, take.wording))
        self._dialog.keep(take.seconds, recognised=recognised, wording=take.wording)
        self._recordings.append(Recording(to_flac(take.utterance)))
        self._next_step()
        self._save()

    def _checker(self) -> AnswerChecker:
        return self._writer.source.checker(fetch=True)

    def _look_over(self, utterance: Utterance) -> Take:
        take, step = look_over(utterance), self.step
        if take.speech is None or not isinstance(step, Say):
            return take
        match step.prompt:
            case Ask(question):
                secret = self._dialog.gathered.secrets[question.id]
                heard = self._checker().hear(take.speech, self._bank.read(question.id, secret))
                wording = learnable(self._bank, question.id, secret, heard.text)
            case Challenge() as challenge:
                heard = self._checker().hear(take.speech, self._bank.expect_challenge(challenge))
                wording = None
            case _:
                return take
        if heard.verdict == MATCH:
            return replace(take, heard=heard.text)
        advice = (*take.advice, Advice.NOT_RECOGNISED)
        return replace(take, advice=advice, heard=heard.text, wording=wording)

    def _next_step(self) -> None:
        """Takes that were reviewed for the last step can no longer be kept."""
        self._reviewed: WeakValueDictionary[int, Take] = WeakValueDictionary()

    def _save(self) -> None:
        """Keep what has been gathered, where the sitting can be resumed."""
