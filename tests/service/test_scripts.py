import contextlib

import pytest
import tomlkit
from hypothesis import given
from hypothesis import strategies as st

from dialogauth.domain.errors import BadInput
from dialogauth.domain.profile import Recording, Secret
from dialogauth.domain.questions import Challenge
from dialogauth.service.scripts.format import ScriptWriter, read_script

CLEAN = """user = "mei"
[[answer]]
question = "birthday"
value = "1991-07-23"
language = "yue"
audio = ["takes/a.wav"]
[[challenge]]
digits = "35724"
audio = ["b.wav"]
"""


def meaning(path):
    script = read_script(path)
    (answer,), (challenge,) = script.answers, script.challenges
    files = script.files(answer), script.files(challenge)
    return script.user, answer.question, answer.value, answer.language, challenge.challenge(), files


@pytest.mark.parametrize(
    ("clean", "typed"),
    [
        ('"1991-07-23"', "1991-07-23"),
        ('"35724"', "35724"),
        ('"35724"', '"3 5 7 2 4"'),
        ('"35724"', '"３５７２４"'),
        ('["b.wav"]', '"b.wav"'),
        ('"takes/a.wav"', r"'takes\a.wav'"),
        ("[[answer]]", "[Answer]"),
        ('question = "birthday"', 'Question = "Birthday "'),
        ('"yue"', '"Cantonese"'),
        ("\n", "\r\n"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_script_as_people_type_it_means_the_same(tmp_path, clean, typed, encoding):
    (tmp_path / "clean.toml").write_text(CLEAN)
    (tmp_path / "typed.toml").write_bytes(CLEAN.replace(clean, typed).encode(encoding))
    assert meaning(tmp_path / "typed.toml") == meaning(tmp_path / "clean.toml")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no .*entry"),
        ("user = ", "not valid TOML"),
        (CLEAN.replace("audio", "adio"), "adio"),
        (CLEAN.replace("35724", "3572x"), "not a string of digits"),
        (CLEAN + 'text = "lemon"', "either"),
        (CLEAN.replace('digits = "35724"', 'text = "..."'), "some words"),
        ('expect = "maybe"\n' + CLEAN, "maybe"),
        (CLEAN.replace('["b.wav"]', str(["b.wav"] * 1001)), "limit"),
        ("#" * 2_000_000, "limit"),
    ],
    ids=range(9),
)
def test_a_faulty_script_is_refused_with_its_cause(tmp_path, text, cause):
    (tmp_path / "script.toml").write_text(text)
    with pytest.raises(BadInput, match=cause):
        read_script(tmp_path / "script.toml")


keys = st.sampled_from(
    [
        "user",
        "expect",
        "answer",
        "challenge",
        "speech",
        "audio",
        "digits",
        "text",
        "question",
        "value",
    ]
)
values = st.recursive(
    st.one_of(st.text("a3 -", max_size=4), st.integers(0, 99), st.booleans(), st.dates()),
    lambda inner: st.one_of(st.lists(inner, max_size=2), st.dictionaries(keys, inner, max_size=3)),
)


@given(st.dictionaries(keys, values, max_size=3))
def test_any_table_is_read_or_refused(tmp_path_factory, table):
    path = tmp_path_factory.getbasetemp() / "any.toml"
    path.write_text(tomlkit.dumps(table))
    with contextlib.suppress(BadInput):
        assert read_script(path).entries


def test_a_written_script_reads_back_and_is_private(tmp_path):
    writer = ScriptWriter(tmp_path / "saved", 'O"Neil 陳')
    writer.add_answer("pet-name", Recording(b"one"), Secret('a "b"\\', 0.1, "", ("c",)), "en")
    writer.add_challenge(Challenge("01234"), Recording(b"two"), "en")
    script = read_script(writer.path)
    assert (script.user, script.answers[0].value) == ('O"Neil 陳', 'a "b"\\')
    assert script.answers[0].wordings == ["c"]
    assert script.files(script.challenges[0])[0].read_bytes() == b"two"
    assert not any(path.stat().st_mode & 0o077 for path in writer.path.parent.iterdir())
    with pytest.raises(BadInput, match="not an empty folder"):
        ScriptWriter(tmp_path / "saved", "mei")
