"""One recording makes one claim, and asking again gives nothing away."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from dialogauth.answers.expected import LONGEST_TRANSCRIPT
from dialogauth.domain.evidence import MATCH, MISMATCH, Doubt, Verdict

ANSWERS = {
    "favourite-colour": ["purple", "green", "紅色", "白色", "yellow"],
    "pet-name": ["Mochi", "Pepper", "旺財", "波波", "Zorblat"],
    "birthday": ["12 June", "3 March", "七月廿三號", "13 June", "October 1st"],
    "staff-id": ["3572", "3573", "K4821", "八八二六", "0408"],
    "lucky-number": ["7", "fifteen", "廿三", "108", "40"],
}
SEPARATORS = [", ", ". ", " or ", " and ", "、", " 定 ", "，或者", ", maybe ", ", um, "]
CUES = [*SEPARATORS, " ", " no ", ", not ", "，唔係，", " but ", " because ", ", sorry, ", " it's "]
QUESTIONS = st.sampled_from(list(ANSWERS))


@st.composite
def sentences(draw, separators):
    question = draw(QUESTIONS)
    said = draw(st.lists(st.sampled_from(ANSWERS[question]), min_size=2, max_size=4, unique=True))
    return question, said[0] + "".join(draw(st.sampled_from(separators)) + one for one in said[1:])


def verdicts(bank, question, heard):
    return [bank.expect(question, answer).judge(heard) for answer in ANSWERS[question]]


@given(sentences(SEPARATORS))
def test_a_list_of_guesses_matches_none_of_them(bank, sentence):
    assert MATCH not in verdicts(bank, *sentence)


@given(sentences(CUES))
@settings(max_examples=300)
def test_no_sentence_matches_two_answers(bank, sentence):
    assert verdicts(bank, *sentence).count(MATCH) <= 1


@given(sentences(CUES))
@settings(max_examples=300)
def test_whether_an_answer_is_asked_again_does_not_depend_on_the_secret(bank, sentence):
    assert len({verdict.doubt for verdict in verdicts(bank, *sentence)}) == 1


@pytest.mark.parametrize("denial", ["not {}", "唔係{}", "anything but {}", "{}, no", "{} is wrong"])
@pytest.mark.parametrize("question", ANSWERS)
def test_a_denied_answer_never_matches_and_is_never_plain(bank, question, denial):
    for answer in ANSWERS[question]:
        expected = bank.expect(question, answer)
        assert expected.claims(answer).plain
        assert expected.judge(denial.format(answer)) == MISMATCH
        assert not expected.claims(denial.format(answer)).plain


WORDS = "0 7 12 31 1991 00 oh double 孖 十 廿 百 千 个 月 號 年 May of and no not 唔係 a K 1st"
NEAR_SPEECH = st.lists(st.sampled_from([*WORDS.split(), *",-/.'²٣   "])).map("".join)


@given(QUESTIONS, st.text() | NEAR_SPEECH)
@settings(max_examples=600)
def test_any_text_gets_a_verdict(bank, question, heard):
    assert isinstance(bank.expect(question, ANSWERS[question][0]).judge(heard), Verdict)


@pytest.mark.parametrize("question", ANSWERS)
def test_a_transcript_past_the_limit_is_not_read(bank, question):
    answer = ANSWERS[question][0]
    expected = bank.expect(question, answer)
    assert expected.judge(f"{answer}, " * LONGEST_TRANSCRIPT).doubt is Doubt.TOO_LONG
    assert not expected.claims(f"{answer}, " * LONGEST_TRANSCRIPT).plain


# Of every shape that changes how a transcript is parsed: listed and not, short and long, with a
# year and without, and made of cue words.
SECRETS = {
    "favourite-colour": ["purple", "vermilion", "胭脂", "blueberry", "red"],
    "pet-name": ["Biscuit", "Biskit", "no", "Thank you", "Tom and Jerry", "波波", "唔知", "Lucky"],
    "childhood-street": ["Larkspur Road", "Larkspur", "海棠街", "The Road"],
    "birthday": ["12 June", "12 June 1990", "農曆三月初三", "3 March 2001"],
    "staff-id": ["35", "3572", "35724", "0357", "K4821", "357235"],
    "lucky-number": ["7", "15", "108"],
}
ENDINGS = ["", ".", "...", ", um", "?", "……", " I think", ", no"]


@st.composite
def pairs_of_secrets(draw):
    question = draw(st.sampled_from(list(SECRETS)))
    secrets = st.sampled_from(SECRETS[question])
    parts = secrets | secrets.flatmap(lambda s: st.integers(1, len(s)).map(lambda n: s[:n]))
    heard = draw(st.sampled_from(["", "oh ", "It's ", "We had a ", "Is it ", "我鍾意"])) + draw(
        parts
    )
    for part in draw(st.lists(parts, max_size=2)):
        heard += draw(st.sampled_from(CUES)) + part
    return question, draw(secrets), draw(secrets), heard + draw(st.sampled_from(ENDINGS))


@given(pairs_of_secrets())
@example(("pet-name", "Biscuit", "Lucky", "Biscuit, Biskit"))
@example(("pet-name", "no", "Lucky", "No."))
@example(("favourite-colour", "vermilion", "purple", "Chartreuse."))
@example(("birthday", "12 June", "12 June 1990", "12 June"))
@example(("staff-id", "3572", "35724", "3572..."))
@settings(max_examples=1500)
def test_any_two_secrets_are_asked_for_again_alike(bank, case):
    question, *secrets, heard = case
    verdicts = [bank.expect(question, secret).judge(heard) for secret in secrets]
    assert len({verdict.doubt for verdict in verdicts}) == 1
