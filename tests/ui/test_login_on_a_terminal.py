import re

import numpy as np
import pytest

from dialogauth.service.home import Home
from tests.support import assert_one_line_error, run
from tests.talker import reply_to, spoken
from tests.terminal import OWNER, answer_login, next_prompt, start
from tests.virtual_microphone import Speaker, silence

real_voice = pytest.mark.usefixtures("real_owner")


@pytest.fixture
def without_portaudio(tmp_path, monkeypatch):
    """The real sounddevice, on a system where the library cannot be found."""
    hide = "import ctypes.util; ctypes.util.find_library = lambda name: None"
    (tmp_path / "sitecustomize.py").write_text(hide)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))


def hesitantly(text):
    """A challenge's first word is followed by a pause that would end a whole answer."""
    if text.startswith("My"):
        return spoken(text)
    first, _, rest = text.partition(", ")
    return np.concatenate([spoken(f"{first},"), silence(0.7), spoken(rest)])


def test_a_plain_login_waits_out_a_pause_and_runs_the_command_for_the_user_at_hand(
    microphone, codes
):
    command = ("--", "sh", "-c", 'echo "opened $1"; exit 7', "sh", "--plain")
    with start("login", "--plain", *command, env={"LOGNAME": "mei"}) as terminal:
        number = 1
        while shown := terminal.wait_for(rf"question {number}\b(.*)Listening|· done")[1]:
            terminal.speak(microphone, hesitantly(reply_to(shown)))
            number += 1
        assert terminal.finish() == 7
    assert "opened --plain" in terminal.output
    assert "\x1b" not in terminal.output


@real_voice
def test_a_rejection_tells_nothing_and_no_color_is_honoured(microphone):
    with start("login", "mei", "--", "echo", "opened", env={"NO_COLOR": "1"}) as terminal:
        answer_login(
            terminal, microphone, Speaker(OWNER), {"staff number": "70538", "phone": "5042"}
        )
        assert terminal.finish() == 1
    assert "Not accepted" in terminal.screen
    assert not re.search("opened|70538|5042", terminal.output)
    colours = re.findall(r"\x1b\[(?:\d+;)*(?:[34][0-8]|9[0-7])[;m]", terminal.output)
    assert not colours


@real_voice
def test_push_to_talk_hears_only_what_is_said_between_the_keys(microphone):
    Home().change_settings(push_to_talk=True)
    with start("login", "mei") as terminal:
        terminal.wait_for("Press Enter, then speak")
        terminal.speak(microphone, Speaker(OWNER).digits("1"))
        assert "Listening" not in terminal.output
        terminal.press(" ")
        terminal.speak(microphone, Speaker(OWNER).digits(next_prompt(terminal, 1)))
        terminal.press("\r")
        terminal.wait_for("question 2.*Press Enter, then speak")


def test_a_recovery_code_can_take_over_from_a_question(microphone, codes):
    with start("login", "mei") as terminal:
        terminal.wait_for("Listening")
        terminal.press("r")
        terminal.wait_for("Type a recovery code")
        terminal.press(f"{codes[0]}\r")
        terminal.wait_for("Yes, add this microphone")
        terminal.press("2")
        terminal.wait_for("Teach it how you sound today")
        terminal.press("\x03")
        assert terminal.finish() == 0
    assert "Failed attempts since then: 1." in terminal.output
    assert codes[0] not in terminal.output


def test_a_code_works_once_with_no_microphone_or_model_and_leaves_the_input_to_the_command(
    codes, without_portaudio, tmp_path
):
    login = ("login", "mei", "--recovery", "--models", tmp_path, "--", "cat")
    first, second = (run(*login, input=f"{codes[0]}\nfor the command\n") for _ in range(2))
    assert (first.returncode, first.stdout) == (0, "for the command\n")
    assert (second.returncode, second.stdout) == (1, "")


def test_a_command_that_does_not_exist_is_no_success(codes):
    result = run("login", "mei", "--recovery", "--", "no-such-program", input=codes[0])
    assert result.returncode == 127


@pytest.mark.parametrize("command", [("login", "mei"), ("enrol", "ada"), ("record", "mei", "new")])
def test_without_portaudio_the_one_package_is_named(codes, without_portaudio, tmp_path, command):
    result = run(*command, cwd=tmp_path, input="")
    assert_one_line_error(result, "libportaudio2", status=4)
