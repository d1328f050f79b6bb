from hypothesis import given, settings
from hypothesis import strategies as st

from dialogauth.dialog.fusion import fuse
from dialogauth.domain.decision import Rival
from dialogauth.domain.evidence import MATCH, MISMATCH, Doubt, Outcome, Verdict, unclear
from dialogauth.domain.questions import Ask, Challenge
from dialogauth.domain.settings import Order
from tests.dialog.scenario import GUESSABILITY, POLICY, SILENCE, asked, play, said, start

LONGEST = 8
llrs = st.one_of(st.floats(-12, 12), st.floats(4, 12))
verdicts = st.sampled_from([MATCH] * 6 + [MISMATCH, unclear(Doubt.HEDGE)])


def each_turn(values):
    return st.lists(values, min_size=LONGEST, max_size=LONGEST)


logins = st.fixed_dictionaries({"seed": st.integers(0, 999), "order": st.sampled_from(Order)})
evidence = st.builds(said, verdicts, llrs, llrs)
many = settings(max_examples=200)


@many
@given(logins, each_turn(st.one_of(evidence, st.just(SILENCE))))
def test_every_dialog_ends_and_acceptance_has_all_its_parts(login, answers):
    dialog = play(start(**login), lambda turn, _: answers[turn])
    judged = [turn for turn in dialog.turns if not turn.verdict.doubt]
    assert dialog.outcome in (Outcome.ACCEPT, Outcome.REJECT)
    assert len(judged) <= 6
    if dialog.outcome is Outcome.ACCEPT:
        assert {type(turn.prompt) for turn in judged if turn.verdict == MATCH} == {Ask, Challenge}
        assert sum(turn.verdict == MISMATCH for turn in judged) < 2
        assert len(dialog.turns) - len(judged) <= 2


@given(logins, each_turn(st.floats(-12, POLICY.accept_at)))
def test_right_answers_cannot_outweigh_a_wrong_voice(login, voices):
    dialog = play(start(**login), lambda turn, _: said(MATCH, voices[turn], challenges=99))
    assert dialog.outcome is Outcome.REJECT


@given(logins, each_turn(st.floats(5, 1e9)))
def test_the_right_voice_cannot_outweigh_wrong_answers(login, voices):
    dialog = play(
        start(**login),
        lambda turn, is_question: said(MISMATCH if is_question else MATCH, voices[turn]),
    )
    assert dialog.outcome is Outcome.REJECT


@given(logins, each_turn(st.floats(-12, 2)), st.booleans())
def test_recordings_cannot_stand_in_for_fresh_digits(login, own_voice, stale):
    def replayer(turn, is_question):
        return said(
            Verdict.of(right=is_question or not stale),
            12,
            challenges=12 if stale else own_voice[turn],
        )

    assert play(start(**login), replayer).outcome is Outcome.REJECT


@many
@given(logins, each_turn(evidence), each_turn(st.floats(0, 4)), each_turn(st.booleans()))
def test_worse_evidence_never_turns_a_reject_into_an_accept(login, answers, losses, spoilt):
    """Judged turn for turn while both logins put the same prompts, as they then differ only so."""
    pinned = list(GUESSABILITY)

    def worse(turn, _):
        verdict, voice = answers[turn].verdict, answers[turn].voice
        verdict = MISMATCH if verdict == MATCH and spoilt[turn] and turn % 3 == 0 else verdict
        return said(verdict, voice.pooled - losses[turn], voice.challenges - losses[turn])

    better = play(start(**login, pinned=pinned), lambda turn, _: answers[turn])
    poorer = play(start(**login, pinned=pinned), worse)
    for good, bad in zip(better.turns, poorer.turns, strict=False):
        if type(good.prompt) is not type(bad.prompt):
            return
        assert bad.fused <= good.fused + 1e-9
    assert (better.outcome, poorer.outcome) != (Outcome.REJECT, Outcome.ACCEPT)


@many
@given(logins, llrs, llrs, st.floats(0, 6), st.sets(st.sampled_from(list(GUESSABILITY))))
def test_a_less_convincing_person_never_gets_in_where_a_better_one_fails(
    login, pooled, on_digits, loss, forgotten
):
    def outcome(loss, forgotten):
        dialog = start(**login)

        def person(turn, is_question):
            knows = not is_question or dialog.prompt.question.id not in forgotten
            return said(Verdict.of(right=knows), pooled - loss, on_digits - loss)

        return play(dialog, person).outcome

    assert (outcome(0, ()), outcome(loss, forgotten)) != (Outcome.REJECT, Outcome.ACCEPT)


@many
@given(logins, each_turn(evidence), st.integers(0, 5))
def test_silence_never_helps(login, answers, at):
    login["pinned"] = list(GUESSABILITY)
    with_silence = [*answers[:at], SILENCE, *answers[at:]]
    plain = play(start(**login), lambda turn, _: answers[turn])
    paused = play(start(**login), lambda turn, _: with_silence[turn])
    assert (plain.outcome, paused.outcome) != (Outcome.REJECT, Outcome.ACCEPT)


@many
@given(logins, each_turn(st.floats(-6, 5.2)), each_turn(llrs), each_turn(st.booleans()))
def test_until_the_voice_has_passed_right_and_wrong_answers_take_one_course(
    login, voices, on_digits, knows
):
    def course(knows):
        def person(turn, is_question):
            return said(
                Verdict.of(right=knows[turn] or not is_question), voices[turn], on_digits[turn]
            )

        dialog = play(start(**login), person)
        return [turn.prompt for turn in dialog.turns], dialog.outcome

    assert course(knows) == course([True] * LONGEST)


@given(logins, each_turn(evidence))
def test_no_question_is_judged_twice_while_a_person_can_be_challenged(login, answers):
    dialog = play(start(**login), lambda turn, _: answers[turn])
    dialog.course.turns = [turn for turn in dialog.turns if not turn.verdict.doubt]
    assert len(asked(dialog)) == len(set(asked(dialog)))


@given(st.fixed_dictionaries(dict.fromkeys(Rival, llrs)))
def test_the_strongest_rival_rules_the_fused_score(rivals):
    weakest_link = min(fuse({rival: llr}, POLICY) for rival, llr in rivals.items())
    assert weakest_link - 1.39 <= fuse(rivals, POLICY) <= weakest_link + 1e-9
