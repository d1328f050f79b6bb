import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dialogauth.answers.matching import similarity as similarity
from dialogauth.answers.matching import syllables
from dialogauth.answers.matching.rewording import with_answer
from dialogauth.audio.utterance import RATE


@pytest.mark.parametrize(
    ("heard", "form", "reworded"),
    [
        (
            "My first pet was called Bisted, I think.",
            "Biscuit",
            "My first pet was called Biscuit, I think.",
        ),
        ("It's 624-683.", "624688", "It's 624-688."),
        ("講俾其他人停", "講畀其他人聽", "講俾其他人聽"),
    ],
)
def test_an_answer_is_put_where_it_may_have_been_misheard(heard, form, reworded):
    assert reworded in dict(with_answer(heard, [form]))


@given(st.text("ab 1%s\\,.色紫", max_size=30), st.text("ab1%\\色", min_size=1, max_size=6))
def test_every_rewording_names_a_form_of_the_answers_length(heard, form):
    assert {len(used) for _, used in with_answer(heard, [form])} == {len(form)}


@pytest.mark.parametrize(
    ("text", "other", "less"),
    [
        ("bed", "bed go down up", True),
        ("8", "108", True),
        ("Larkspur", "Lark spur", False),
        ("purple", "Um, well, purple.", False),
        ("35724", "three five seven two four", False),
    ],
)
def test_only_missing_words_count_as_saying_less(text, other, less):
    assert syllables.says_less(text, other) is less


@pytest.mark.parametrize(
    ("heard", "form", "possible"),
    [
        ("我唔夠高落", "我唔夠高攞", True),
        ("我唔鍾意", "我好鍾意", False),
        ("not Mochi", "Mochiko", False),
        ("bed, cat, happy", "happy", False),
    ],
)
def test_a_denial_or_list_is_no_mishearing(heard, form, possible):
    assert similarity.could_garble(heard, form) is possible


def test_shared_words_earn_a_near_name_nothing():
    assert similarity.disputed_part("Larkspur Lane", "Larkspur Road") == "Road"


def test_a_tone_is_excused_only_in_a_phrase():
    assert similarity.nearly_the_phrase("佢分咗", "佢瞓咗")
    assert not similarity.nearly_the_phrase("買嘢", "賣嘢")
    assert not similarity.nearly_the_phrase("海港街", "海棠街")


def test_only_a_long_phrase_may_lose_a_syllable_and_only_its_first():
    assert similarity.nearly_the_phrase("哋喺碼頭睇海", "我哋喺碼頭睇海")
    assert not similarity.nearly_the_phrase("九龍中心", "西九龍中心")
    assert not similarity.nearly_the_phrase("聖保羅男女小", "聖保羅男女小學")


def test_bursts_of_voice_are_counted_and_cut_apart():
    vowel = np.sin(2 * np.pi * 300 * np.arange(RATE // 5) / RATE)
    samples = np.concatenate([np.pad(vowel * level, RATE // 10) for level in (1, 0.3, 0.6)])
    assert len(syllables.in_sound(samples)) == 3
    assert [len(syllables.in_sound(piece)) for piece in syllables.split_at_pauses(samples)] == [
        1
    ] * 3
