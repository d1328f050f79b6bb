import subprocess
import sys

import pytest

from dialogauth.answers.bank import load_bank
from dialogauth.answers.entries import VocabularyEntry
from dialogauth.answers.parsing.words import has_chinese
from dialogauth.domain.errors import BadInput
from dialogauth.domain.evidence import MATCH, MISMATCH
from dialogauth.domain.files import read_toml, shipped

OFFICE = """
retire = ["favourite-season"]

[[question]]
id = "office"
kind = "choice"
ask.en = "Which office did you join?"
ask.yue = "你入職嗰陣喺邊個辦公室？"
follow-ups = ["staff-id"]
vocabulary = "offices"

[vocabulary.offices]
answers = ["harbour, harbor, 海港", "hillside, 山邊"]
shares = { harbour = 0.7, hillside = 0.3 }
"""


@pytest.fixture
def write(tmp_path):
    def write(text, name="office.toml", encoding="utf-8"):
        (tmp_path / name).write_text(text, encoding=encoding)
        return tmp_path / name

    return write


def test_every_shipped_question_is_worded_in_both_languages_and_leads_on(bank):
    assert len(bank.questions) >= 24
    for question in bank.questions.values():
        assert has_chinese(question.text["yue"]) and has_chinese(question.long_text["yue"])
        assert question.text["en"] != question.long_text["en"]
        assert question.follow_ups and question.id not in question.follow_ups
    assert [len(sentences) for sentences in bank.readings.values()] == [8, 8]


def test_the_shipped_vocabularies_pass_the_checks_on_an_administrators():
    for path in (shipped("prompts") / "vocabularies").iterdir():
        assert read_toml(path, VocabularyEntry).fault() is None, path


def test_each_likely_answer_is_as_guessable_as_its_share(bank):
    for question in bank.questions:
        likely = bank.likely_answers(question)
        for answer, share in likely.shares.items():
            assert bank.expect(question, answer).guessability >= share, (question, answer)


def test_opening_the_bank_and_judging_english_leave_the_heavy_libraries_alone():
    script = """
import sys
from dialogauth.answers.bank import load_bank
from dialogauth.domain.evidence import MATCH
bank = load_bank()
assert not {"numpy", "rapidfuzz", "opencc"} & set(sys.modules)
assert bank.expect("birthday", "3 May").judge("The third of May, I think.") == MATCH
assert bank.expect("favourite-colour", "purple").judge("Purple.") == MATCH
assert "ToJyutping" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_administrator_adds_and_retires_questions(write, encoding):
    bank = load_bank([write(OFFICE, encoding=encoding)])
    expected = bank.expect("office", "海港")
    assert expected.judge("The harbor one.") == MATCH
    assert expected.judge("山边") == MISMATCH
    assert expected.guessability == 0.7
    assert "favourite-season" not in bank.questions
    assert bank.question("favourite-month").follow_ups == ("special-date",)


def test_a_question_in_a_folder_replaces_the_shipped_one_in_its_place(write, bank):
    path = write(OFFICE.replace('id = "office"', 'id = "pet-name"'))
    write("not TOML", name="._office.toml")
    own = load_bank([path.parent])
    assert next(iter(own.questions.values())).text["en"] == "Which office did you join?"
    assert len(own.questions) == len(bank.questions) - 1


@pytest.mark.parametrize(
    ("right", "wrong", "named"),
    [
        ('kind = "choice"', 'kind = "colour"', r"question\[0\].kind"),
        ("ask.yue", "ask.zh", "zh"),
        ('id = "office"', 'id = "My Office"', r"question\[0\].id"),
        ('vocabulary = "offices"', "", "'office' is a choice"),
        ('vocabulary = "offices"', 'vocabulary = "office"', r"\[vocabulary.office\]"),
        ('["staff-id"]', '["staff"]', "'office' has the follow-up 'staff'"),
        ("favourite-season", "season", "`retire` names 'season'"),
        ("hillside, 山邊", "hillside, 海港", "'offices': '海港' is under both"),
        ("hillside = 0.3", "hill = 0.3", "'hill' has a share"),
        ("hillside = 0.3", "hillside = 0.6", "more than 1"),
        ("[[question]]", "[[question]", "line 4"),
        (OFFICE, "", "holds no"),
    ],
)
def test_a_mistake_is_reported_with_its_file_and_entry(write, right, wrong, named):
    with pytest.raises(BadInput, match=rf"office\.toml.*{named}"):
        load_bank([write(OFFICE.replace(right, wrong))])


def test_an_unknown_id_is_met_with_the_nearest(bank):
    with pytest.raises(BadInput, match="nearest is 'favourite-colour'"):
        bank.question("favorite-color")
