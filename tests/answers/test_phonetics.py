import pytest

from dialogauth.answers.parsing.phonetics import alike, romanises
from dialogauth.answers.parsing.words import split_words

SAME = "Bobby/Bobbie Phoebe/Feebee Katie/Katy Max/Macs Chloé/Cloey Alan/Allen 旺財/旺才 名德/明德"
DIFFERENT = """Bella/Billy Katie/Kate Tiger/Tigger Mickey/Mikey Joey/Joy Lucky/Lucy Mochi/Mocha
    Angel/Angle Mary/Marie Daniel/Danielle Hill/Hall 詩詩/史史 大安/太安 星期一/星期日"""


@pytest.mark.parametrize("pair", SAME.split())
def test_two_spellings_of_one_sound_are_alike(pair):
    assert alike(*map(split_words, pair.split("/")))


@pytest.mark.parametrize("pair", DIFFERENT.split())
def test_another_vowel_or_tone_makes_another_name(pair):
    assert not alike(*map(split_words, pair.split("/")))


def test_hong_kong_romanisation_spells_its_characters_and_no_others():
    street = split_words("Sai Yeung Choi")
    assert romanises(street, split_words("西洋菜"))
    assert not romanises(street, split_words("通菜"))
