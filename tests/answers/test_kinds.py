"""Enrolling each kind of answer, and hearing it again."""

import datetime
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dialogauth.answers.parsing.spelling import spell_digits, spell_number
from dialogauth.answers.parsing.words import simplify
from dialogauth.domain.errors import AmbiguousAnswer, BadInput
from dialogauth.domain.evidence import MATCH, MISMATCH, Doubt
from dialogauth.domain.questions import LANGUAGES, Challenge, Kind
from tests.support import dev_clips

DATES = st.dates(datetime.date(1930, 1, 1), datetime.date(2029, 12, 31))
DIGITS = st.text("0123456789", min_size=3, max_size=10)


def ways(expected):
    return [way for language in LANGUAGES for way in expected.spoken(language)]


def assert_told_apart(expected, other):
    for way in [expected.text, *ways(expected)]:
        assert expected.judge(way) == MATCH, way
        assert other.judge(way) == MISMATCH, way


@given(DATES, st.integers(1, 300), st.sampled_from(["%d %B", "%Y-%m-%d"]))
def test_a_date_matches_each_way_to_say_it_and_no_other_day(bank, date, days, form):
    later = date + datetime.timedelta(days)
    assert_told_apart(*(bank.expect("birthday", day.strftime(form)) for day in (date, later)))


@given(DIGITS, st.data())
def test_digits_match_each_way_to_say_them_and_not_with_one_changed(bank, digits, data):
    place = data.draw(st.integers(0, len(digits) - 1))
    other = digits[:place] + str((int(digits[place]) + 1) % 10) + digits[place + 1 :]
    assert_told_apart(bank.expect("staff-id", digits), bank.expect("staff-id", other))
    assert_told_apart(
        bank.expect_challenge(Challenge(digits)), bank.expect_challenge(Challenge(other))
    )


@given(st.lists(st.integers(10, 99), min_size=2, max_size=4), st.sampled_from(LANGUAGES))
def test_digits_may_be_read_in_pairs(bank, pairs, language):
    expected = bank.expect("staff-id", "".join(map(str, pairs)))
    assert expected.judge(", ".join(spell_number(str(pair), language) for pair in pairs)) == MATCH


@given(st.integers(0, 999), st.integers(1, 99))
def test_a_number_matches_each_way_to_say_it_and_no_other(bank, number, step):
    assert_told_apart(*(bank.expect("lucky-number", str(n)) for n in (number, number + step)))


def test_every_way_to_give_a_choice_matches_it_and_not_the_next(bank):
    for question in bank.questions.values():
        if question.kind is Kind.CHOICE:
            likeliest = next(iter(bank.likely_answers(question.id).shares))
            names = [forms[0] for forms in bank.expect(question.id, likeliest).parser.options("en")]
            answers = [bank.expect(question.id, name) for name in names]
            for expected, other in zip(answers, [*answers[1:], answers[0]], strict=True):
                assert_told_apart(expected, other)


@given(st.sampled_from(["pet-name", "birthday", "staff-id", "home-floor", "mtr-line"]), st.text())
@settings(max_examples=300)
def test_what_is_stored_reads_back_the_same(bank, question, typed):
    with suppress(BadInput):
        expected = bank.expect(question, typed)
        assert bank.expect(question, expected.text).text == expected.text
        assert expected.matches(expected.text)
        assert 0 < expected.guessability <= 1


def test_a_date_with_two_readings_is_asked_about(bank):
    with pytest.raises(AmbiguousAnswer) as raised:
        bank.expect("birthday", "03/04/91")
    assert raised.value.readings == ("3 April 1991", "4 March 1991")


def test_a_year_may_be_left_out_and_so_is_worth_nothing_but_a_wrong_one_is_wrong(bank):
    day, full = bank.expect("birthday", "23 July"), bank.expect("birthday", "23 July 1991")
    assert full.judge("July 23rd") == day.judge("July 23rd, 1970") == MATCH
    assert full.judge("July 23rd, 1970") == MISMATCH
    assert full.guessability == day.guessability
    assert full.strictest().judge("July 23rd") == MISMATCH
    assert full.strictest().guessability < day.guessability


@pytest.mark.parametrize(
    ("question", "typed"),
    [
        ("birthday", "31 February"),
        ("birthday", "29 February 1991"),
        ("birthday", "June"),
        ("staff-id", "none"),
        ("lucky-number", "3 or 4"),
        ("lucky-number", "2.5"),
        ("favourite-colour", "red or blue"),
        ("favourite-colour", "I don't know"),
        ("pet-name", " ?! "),
        ("pet-name", "Mochi" * 50),
    ],
)
def test_a_typed_answer_that_cannot_be_used_is_refused_without_repeating_it(bank, question, typed):
    with pytest.raises(BadInput, match=question) as raised:
        bank.expect(question, typed)
    assert typed not in str(raised.value)


@pytest.mark.parametrize(
    ("question", "common", "rare"),
    [
        ("favourite-colour", "藍色", "teal"),
        ("staff-id", "1234", "7391"),
        ("staff-id", "1985", "7391"),
        ("pet-name", "my dog was called Luckie", "Zorblat"),
        ("lucky-number", "eight", "473"),
        ("special-date", "十二月廿五號", "9 March"),
    ],
)
def test_a_common_answer_is_worth_far_less_than_a_rare_one(bank, question, common, rare):
    assert bank.expect(question, common).guessability > 3 * bank.expect(question, rare).guessability


def test_an_answer_outside_the_vocabulary_is_judged_as_free_text(bank):
    expected = bank.expect("favourite-colour", "vermilion")
    assert expected.judge("My favourite colour is vermillion.") == MATCH
    assert expected.judge("Blue.") == MISMATCH
    assert bank.expect("favourite-drink", "goat milk").judge("Milk.") == MISMATCH


def test_a_challenge_is_the_digits_and_nothing_else(bank):
    challenge = bank.expect_challenge(Challenge("35724"))
    assert challenge.judge("Um, " + spell_digits("35724", "en")) == MATCH
    for heard in ("35721, no, 35724", "35724 or 35725", "my staff number is 35724", "357241"):
        assert challenge.judge(heard) == MISMATCH
    assert challenge.judge("Thank you.").doubt is Doubt.NO_ANSWER


@pytest.mark.parametrize("word", ["no", "stop", "one", "right", "yes", "好嘢"])
def test_a_cue_word_can_be_an_answer(bank, word):
    expected = bank.expect("pet-name", word)
    assert expected.judge(f"{word.capitalize()}.") == expected.judge(f"It's {word}") == MATCH
    assert expected.judge(f"Bed, {word}, cat.") != MATCH


@pytest.mark.parametrize(
    ("question", "typed"),
    [("pet-name", "唔知"), ("pet-name", "Thank you"), ("favourite-colour", "blueberry")],
)
def test_an_answer_that_sounds_like_none_is_doubted_but_can_be_matched(bank, question, typed):
    expected = bank.expect(question, typed)
    assert expected.judge(typed).doubt is Doubt.NO_ANSWER
    assert expected.always_doubted
    assert expected.matches(typed)


def test_real_cantonese_phrases_match_themselves_and_not_their_neighbours(bank, shared):
    texts = {clip["text"] for clip in dev_clips(set="cantonese")}
    phrases = sorted((text for text in texts if 2 <= len(text) <= 7), key=lambda text: text[1:])
    assert len(phrases) > 100
    for phrase, other in zip(phrases, phrases[7:], strict=False):
        expected = bank.expect("pet-name", phrase)
        assert expected.matches(simplify(phrase) + "。"), phrase
        assert not expected.matches(other), (phrase, other)
