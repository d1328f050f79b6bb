import pytest

from dialogauth.domain.errors import BadInput
from dialogauth.evaluation.manifest import Role, in_languages, pooled_sets, read_manifest


@pytest.fixture
def read(tmp_path):
    (tmp_path / "mei").mkdir()
    (tmp_path / "mei" / "1.wav").touch()

    def read(*lines):
        (tmp_path / "manifest.csv").write_text("\n".join(lines), encoding="utf-8")
        return read_manifest(tmp_path / "manifest.csv")

    return read


def test_three_columns_and_windows_paths_are_enough(read, tmp_path):
    [clip] = read("Speaker;Role;Path", r"美;Enroll;.\mei\1.wav")
    assert (clip.path, clip.name) == (tmp_path / "mei" / "1.wav", r".\mei\1.wav")
    assert (clip.speaker, clip.role, clip.set, clip.language) == ("美", Role.ENROL, "all", "")


def test_names_that_only_differ_in_how_they_were_typed_are_one(read):
    rows = "mei/1.wav,Zo\u00eb,enrol,Office", "mei/1.wav,Zoe\u0308,test,OFFICE"
    clips = read("path,speaker,role,set", *rows)
    assert {(clip.speaker, clip.set) for clip in clips} == {("Zoë", "Office")}


def test_one_row_gives_a_speakers_gender(read):
    clips = read("path,speaker,role,gender", "mei/1.wav,mei,test,", "mei/1.wav,mei,enrol,Female")
    assert [clip.gender for clip in clips] == ["f", "f"]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("mei/2.wav,mei,test,f,en", "2.wav is not there"),
        ("mei/1.wav,,test,f,en", "the speaker is empty"),
        ("mei/1.wav,Mei,test,f,en", "Spell it one way"),
        ("mei/1.wav,mei,exam,f,en", "the role is 'exam'"),
        ("mei/1.wav,mei,test,m,en", "another gender"),
    ],
)
def test_a_faulty_row_is_named_by_its_line(read, row, cause):
    with pytest.raises(BadInput, match=f"line 3: .*{cause}"):
        read("path,speaker,role,gender,language", "mei/1.wav,mei,enrol,f,en", row)


def test_languages_are_chosen_apart_for_enrolment_and_test(read):
    rows = [f"mei/1.wav,mei,{role},{lang}" for role in ("enrol", "test") for lang in ("en", "yue")]
    clips = read("path,speaker,role,language", *rows)
    assert in_languages(clips, "en", "yue") == [clips[0], clips[3]]
    assert in_languages(clips, None, "en") == clips[:3]


OURS = ["sessions", "accented", "numbers", "cantonese"]


@pytest.mark.parametrize(
    ("sets", "pooled"),
    [
        ([*OURS, "digits", "words"], OURS),
        (["cantonese", "digits"], ["cantonese", "digits"]),
        ([*OURS, "digits", "office"], [*OURS, "digits", "office"]),
    ],
)
def test_all_pools_every_set_unless_the_manifest_is_the_reference_corpus(tmp_path, sets, pooled):
    (tmp_path / "a.wav").touch()
    rows = "".join(f"a.wav,mei,test,{name}\n" for name in sets)
    (tmp_path / "manifest.csv").write_text(f"path,speaker,role,set\n{rows}")
    assert pooled_sets(read_manifest(tmp_path / "manifest.csv")) == set(pooled)


def test_a_manifest_can_keep_a_set_out_of_all(tmp_path):
    (tmp_path / "a.wav").touch()
    rows = "a.wav,mei,test,desk,\na.wav,mei,test,phone,No\na.wav,tom,test,phone,\n"
    (tmp_path / "manifest.csv").write_text(f"path,speaker,role,set,pooled\n{rows}")
    assert pooled_sets(read_manifest(tmp_path / "manifest.csv")) == {"desk"}
