"""`Login.feed`, with a stand-in for the models, so that only the listening is on trial."""

from types import SimpleNamespace

import numpy as np
import pytest
import soxr

from dialogauth import Ask, BadInput, Challenge, Home, Utterance, read_audio
from dialogauth.audio.utterance import RATE
from dialogauth.domain.evidence import MATCH, MISMATCH, Doubt, unclear
from dialogauth.service.conversation import Conversation
from dialogauth.service.examiner import Analysis
from tests.scenes import at_level, everyday_noises, feed, padded, talk, with_talk
from tests.virtual_microphone import Speaker, silence


class Turns(Conversation):
    """Asks one question for ever, and keeps each verdict and the sound that it was given on."""

    def __init__(self, question="pet-name", verdict=MATCH):
        prompt = Challenge(question) if question.isdigit() else Ask(Home().bank.question(question))

        def analyse(utterance, _):
            return Analysis(verdict if utterance.seconds else unclear(Doubt.NO_SPEECH), utterance)

        super().__init__(
            SimpleNamespace(prompt=prompt, turns=[]), lambda: SimpleNamespace(analyse=analyse)
        )
        self.verdicts, self.taken = [], []

    def _count(self, prompt, analysis):
        self.verdicts.append(analysis.verdict)
        self.taken.append(analysis.text)


@pytest.fixture
def answer(shared):
    return at_level(Speaker("fsja").digits("67201"))


def wait_after(answer, ended):
    return ended - 2 - len(answer) / RATE


def energy(sound):
    return float(np.sum(sound**2))


@pytest.mark.parametrize("below", [18, 25])
@pytest.mark.parametrize("question", ["pet-name", "staff-id"])
def test_an_answer_ends_in_time_and_alone_while_a_colleague_talks(answer, question, below):
    turns = Turns(question)
    assert 0 < wait_after(answer, feed(turns, with_talk(padded(answer), below))) < 2
    (taken,) = turns.taken
    assert energy(taken.samples) > 0.95 * energy(answer)
    assert taken.seconds < len(answer) / RATE + 1.2


@pytest.mark.parametrize("below", [18, 25, 100])
def test_a_number_said_in_groups_is_heard_whole(shared, below):
    number = at_level(read_audio(shared / "answers/audio/pause-1.3s-in-15801.wav").samples)
    for seed in range(3):
        ended = feed(Turns("staff-id"), with_talk(padded(number), below, seed))
        assert 0 < wait_after(number, ended) < 2


@pytest.mark.parametrize("question", ["pet-name", "staff-id", "favourite-colour"])
def test_the_wait_does_not_show_whether_the_answer_was_right(answer, question):
    right, wrong = (feed(Turns(question, verdict), padded(answer)) for verdict in (MATCH, MISMATCH))
    assert right == wrong
    assert wait_after(answer, right) < (2 if question == "staff-id" else 0.9)


def test_a_challenge_ends_soon_only_once_the_digits_on_the_screen_are_heard(answer):
    whole, part, misheard = (
        wait_after(answer, feed(Turns("67201", verdict), padded(answer)))
        for verdict in (MATCH, unclear(Doubt.INCOMPLETE), MISMATCH)
    )
    assert whole < 0.6 < 1.5 < part == misheard < 2


def test_a_colleague_who_speaks_first_and_pauses_is_not_taken(answer):
    turns = Turns()
    feed(turns, np.concatenate([talk(2, 18), padded(answer, before=1.2)]))
    assert energy(turns.taken[0].samples) == pytest.approx(energy(answer), rel=0.01)


def test_faint_words_that_are_no_answer_leave_the_question_open():
    turns = Turns("staff-id", unclear(Doubt.NO_ANSWER))
    assert feed(turns, padded(talk(2, 18), 0, 9)) == pytest.approx(10, abs=0.1)


def test_a_colleague_who_talks_alone_gives_no_answer(shared):
    turns = Turns()
    assert feed(turns, talk(12, 18)) == pytest.approx(10, abs=0.1)
    assert turns.verdicts == [unclear(Doubt.NO_SPEECH)]


def test_speech_far_below_the_last_answer_is_not_taken(answer):
    turns = Turns()
    for gain in (4, 0.5, 4):
        feed(turns, padded(answer * gain, after=9))
    assert turns.verdicts == [MATCH, unclear(Doubt.NO_SPEECH), MATCH]


def test_a_quiet_microphone_is_heard_and_waits_longer_only_once(answer):
    turns = Turns()
    first, second = (wait_after(answer, feed(turns, padded(answer / 30))) for _ in range(2))
    assert turns.verdicts == [MATCH, MATCH]
    assert second < 0.9 < first < 2


def test_endless_loud_talk_is_cut_off_and_asked_again(shared):
    turns = Turns("staff-id", MISMATCH)
    assert feed(turns, talk(40, 0)) < 27
    assert turns.verdicts == [unclear(Doubt.TOO_LONG)]


def test_noise_is_no_answer(shared):
    for name, number, noise in everyday_noises():
        if number == 1:
            turns = Turns(verdict=unclear(Doubt.NO_SPEECH))
            assert feed(turns, padded(at_level(noise), 0, 2)) is None, name


def test_the_size_of_the_blocks_changes_nothing(answer):
    sound = soxr.resample(with_talk(padded(answer), 18), RATE, 44_100)
    runs = {size: Turns() for size in (37, 1411, 4410, len(sound))}
    for size, turns in runs.items():
        assert feed(turns, sound, size, 44_100)
        assert np.array_equal(turns.taken[0].samples, runs[37].taken[0].samples)


FORMS = {
    "int16": lambda block: (block * 2**15).astype(np.int16),
    "int32": lambda block: (block * 2**31).astype(np.int32),
    "24 bits in a list": lambda block: (block * 2**23).astype(int).tolist(),
    "uint16": lambda block: ((block + 1) * 2**15).astype(np.uint16),
    "frames first": lambda block: np.stack([0 * block, block], axis=1),
    "channels first": lambda block: np.stack([-block, block]),
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_every_form_of_samples_gives_the_same_answer(answer, form):
    sound = padded(answer)
    sound += at_level(np.random.default_rng(0).normal(size=len(sound)), -70)
    plain, turns = Turns(), Turns()
    feed(plain, sound)
    edges = np.cumsum(np.resize([320, 1, 0, 2, 700], 1000))
    assert any(turns.feed(form(block), RATE) for block in np.split(sound, edges))
    assert turns.taken[0].seconds == pytest.approx(plain.taken[0].seconds, abs=0.1)
    assert energy(turns.taken[0].samples) == pytest.approx(energy(plain.taken[0].samples), rel=0.01)


@pytest.mark.parametrize(
    ("block", "rate", "cause"),
    [
        (b"\0\0", RATE, "Bytes"),
        ([0.0, np.nan], RATE, "not finite"),
        (np.zeros((2, 2, 2)), RATE, "shaped"),
        (None, RATE, "floats or PCM"),
        ([0.0], 0, "sample rate"),
        ([0.0], 8_000, "changed"),
        (np.zeros((320, 2)), RATE, "changed"),
    ],
)
def test_a_bad_block_is_refused_and_spoils_nothing(answer, block, rate, cause):
    turns, sound = Turns(), padded(answer)
    turns.feed(sound[: 3 * RATE], RATE)
    with pytest.raises(BadInput, match=cause):
        turns.feed(block, rate)
    assert feed(turns, sound[3 * RATE :]) + 3 == pytest.approx(feed(Turns(), sound))


def test_sound_fed_for_one_prompt_never_counts_for_the_next(answer):
    turns = Turns()
    listener = turns.listen()
    assert not turns.feed(padded(answer, after=0), RATE)
    turns.answer(Utterance(answer))
    assert not turns.feed(silence(3), 8_000)
    assert listener.feed(padded(answer), RATE)
    with pytest.raises(BadInput, match="another prompt"):
        turns.take(listener)
