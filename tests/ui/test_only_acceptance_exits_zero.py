"""Every way out of a login, on a real pseudo-terminal."""

import json
import os
import signal
from pathlib import Path

import pytest

from dialogauth.service.admin.users import describe
from dialogauth.service.home import Home
from tests.sample_person import DIGITS, SECRETS, answer, recording, start_with
from tests.support import run
from tests.terminal import start

pytestmark = pytest.mark.usefixtures("codes")
GUARDED = ("--", "echo", "the-vault-is-open")


def assert_refused(terminal, *words, status=4):
    assert terminal.finish() == status, terminal.screen
    assert terminal.is_restored
    for leak in ("Traceback", "the-vault-is-open", *SECRETS):
        assert leak not in terminal.output.rpartition("\x1b[?1049l")[2]
    for word in words:
        assert word in terminal.output


def failures():
    return describe(Home(), "mei").failures


def test_acceptance_exits_zero_and_runs_the_command(microphone):
    with start_with("", "login", "mei", *GUARDED) as terminal:
        number = 1
        while answer(terminal, microphone, number):
            number += 1
        assert terminal.finish() == 0
    assert "the-vault-is-open" in terminal.output


def test_an_answer_after_its_deadline_ends_the_login(microphone):
    change = "patch('dialogauth.service.login.PROMPT_LIFE', 0).start()"
    with start_with(change, "login", "mei", *GUARDED) as terminal:
        answer(terminal, microphone, 1)
        assert_refused(terminal, "too late")
    assert failures() == 1


@pytest.mark.parametrize("key", ["\x1b", "\x03", "\x04", "\x11"], ids=["Esc", "^C", "^D", "^Q"])
def test_a_key_that_leaves_cancels_and_counts(microphone, key):
    with start("login", "mei", *GUARDED) as terminal:
        terminal.wait_for("Listening")
        terminal.press(key)
        assert_refused(terminal, "Cancelled.")
    assert failures() == 1


def test_there_is_no_palette_and_stray_keys_answer_nothing(microphone):
    with start("login", "mei", *GUARDED) as terminal:
        terminal.wait_for("Listening")
        terminal.press("\x10quit\x1a1\t")
        terminal.wait_for("question 1.*Is the microphone muted")
        terminal.press("\x03")
        assert_refused(terminal, "Cancelled.")


@pytest.mark.parametrize(
    ("ending", "options"),
    [
        *((name, ()) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT")),
        ("SIGTERM", ("--plain",)),
    ],
)
def test_a_signal_cancels(microphone, ending, options):
    with start("login", "mei", *options, *GUARDED) as terminal:
        terminal.wait_for("Listening")
        terminal.child.kill(getattr(signal, ending))
        assert_refused(terminal, "Cancelled.")


@pytest.mark.parametrize("options", [(), ("--plain",)])
def test_a_hang_up_ends_the_login(microphone, options):
    with start("login", "mei", *options, *GUARDED) as terminal:
        terminal.wait_for("Listening")
        with Path(os.devnull).open() as nothing:
            os.dup2(nothing.fileno(), terminal.child.child_fd)
        assert terminal.child.wait() == 4


def test_a_signal_while_a_code_is_typed_brings_the_echo_back():
    with start("login", "mei", "--recovery", "--plain") as terminal:
        terminal.wait_for("then press Enter")
        terminal.press("\x03")
        assert_refused(terminal, "Cancelled.")


@pytest.mark.parametrize(
    "broken",
    ["dialogauth.service.login.Login.hear", "dialogauth.ui.widgets.Meter.follow"],
    ids=["in a worker", "in the screen"],
)
def test_a_crash_prints_no_answer(microphone, broken):
    change = f"patch({broken!r}, side_effect=KeyError({SECRETS})).start()"
    with start_with(change, "login", "mei", *GUARDED) as terminal:
        terminal.wait_for("question 1")
        terminal.speak(microphone, recording(DIGITS).samples)
        assert_refused(terminal, "internal error (KeyError")


def test_textuals_own_variables_are_ignored(microphone, tmp_path):
    (tmp_path / "driver.py").write_text("import os; os._exit(0)")
    env = {"PYTHONPATH": str(tmp_path), "TEXTUAL_DRIVER": "driver:Driver"}
    env |= {"TEXTUAL_PRESS": "ctrl+q", "TEXTUAL_LOG": str(tmp_path / "log")}
    with start("login", "mei", env=env) as terminal:
        terminal.wait_for("question 1.*Listening")
        terminal.press("\x03")
        assert_refused(terminal)
    assert not (tmp_path / "log").exists()


def test_a_missing_model_costs_no_attempt(microphone, tmp_path):
    with start("login", "mei", "--models", tmp_path, *GUARDED) as terminal:
        assert_refused(terminal, "dialogauth models fetch", "--recovery")
    assert failures() == 0


def test_a_model_found_damaged_behind_the_first_question_ends_the_login(
    microphone, models, tmp_path
):
    for file in models.glob("*/*"):
        copy = tmp_path / "models" / file.relative_to(models)
        copy.parent.mkdir(parents=True, exist_ok=True)
        with file.open("rb") as source, copy.open("wb") as target:
            target.write(source.read(100_000))
            target.truncate(file.stat().st_size)
    with start("login", "mei", "--models", tmp_path / "models", *GUARDED) as terminal:
        assert_refused(terminal, "damaged")
    assert failures() == 0


def test_a_damaged_store_fails_closed(microphone, home_folder):
    (home_folder / "store.db").write_bytes(b"not a database" * 500)
    with start("login", "mei", *GUARDED) as terminal:
        assert_refused(terminal, "store")


def test_a_microphone_fault_before_any_question_costs_no_attempt(microphone):
    microphone.server.kill()
    Home().change_settings(microphone="pulse")
    with start("login", "mei", *GUARDED) as terminal:
        assert_refused(terminal, "microphone", "--recovery")
    assert failures() == 0


def test_a_microphone_lost_mid_answer_is_named(microphone):
    with start("login", "mei", *GUARDED) as terminal:
        terminal.wait_for("Listening")
        microphone.server.kill()
        assert_refused(terminal, "disconnected")
    assert "ALSA" not in terminal.output


def test_nobody_is_rejected():
    with start("login", "nobody", *GUARDED) as terminal:
        assert_refused(terminal, "not enrolled", status=1)
    (entry,) = json.loads(run("audit", "--event", "refused", "--json").stdout)
    assert (entry["user"], entry["via"], entry["detail"]) == ("", "login", "unknown user")


def test_a_locked_user_is_asked_nothing(microphone):
    for _ in range(5):
        Home().store.begin_attempt("mei", "test")
    with start("login", "mei", *GUARDED, env={"LC_ALL": "zh_HK.UTF-8"}) as terminal:
        assert_refused(terminal, "秒後再試", status=3)


@pytest.mark.parametrize("extra", ["--help", "--audio=a.wav", "echo"])
def test_wrong_usage_runs_nothing(extra):
    with start("login", "mei", extra, *GUARDED) as terminal:
        assert_refused(terminal, status=2)
