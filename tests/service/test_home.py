import pytest

from dialogauth.domain.errors import BadInput
from dialogauth.service.home import Home


def home_with(folder, text):
    (folder / "settings.toml").write_bytes(text.encode())
    return Home(folder)


def test_settings_as_people_type_them_mean_the_same(tmp_path):
    settings = home_with(tmp_path, 'Level = "STRICT"\rpush_to_talk = true\r').settings
    assert (settings.level, settings.push_to_talk) == ("strict", True)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('levle = "strict"', "levle"),
        ('level = "lax"', "lax"),
        ('level = "strict"\nLevel = "standard"', "twice"),
    ],
)
def test_a_faulty_setting_is_never_passed_over(tmp_path, text, cause):
    with pytest.raises(BadInput, match=cause):
        _ = home_with(tmp_path, text).settings


def test_changing_a_setting_keeps_the_rest_of_the_file(tmp_path):
    home = home_with(tmp_path, '# Ours.\nlevel = "strict"\nMicrophone = "old"\n')
    home.change_settings(microphone="new")
    assert home.settings_file.read_text() == '# Ours.\nlevel = "strict"\nMicrophone = "new"\n'
