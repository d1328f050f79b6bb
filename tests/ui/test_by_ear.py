"""Real speech programs, with the loudspeaker looped into the virtual microphone."""

import os
import shutil

import pytest

from dialogauth.service.home import Home
from tests.stores import entries_of, require
from tests.support import SAMPLES
from tests.talker import LISTENING, reply_to, spoken
from tests.terminal import start


@pytest.fixture
def heard(tmp_path, monkeypatch):
    """What espeak-ng was given to say, a line for each time."""
    require(engine := shutil.which("espeak-ng"), "needs espeak-ng")
    log, tap = tmp_path / "heard", tmp_path / "bin" / "espeak-ng"
    log.touch()
    tap.parent.mkdir()
    tap.write_text(f'#!/bin/sh\n/usr/bin/tee -a {log} | {engine} "$@" -s 260\n')
    tap.chmod(0o700)
    monkeypatch.setenv("PATH", str(tap.parent) + os.pathsep + os.environ["PATH"])
    (tap.parent / "spd-say").symlink_to(shutil.which("false"))  # As when its server is down.
    return lambda: log.read_text().splitlines()


@pytest.fixture
def looped(microphone, monkeypatch):
    monkeypatch.setenv("PULSE_SINK", "mic")
    return microphone


def test_a_login_is_completed_by_ear_and_never_answers_itself(looped, heard, codes):
    with start("login", "mei", "--speak") as terminal:
        terminal.wait_for(LISTENING)
        terminal.speak(looped, spoken("Sorry, what was that?"))
        while not terminal.wait_for(f"(· done)|{LISTENING}")[1]:
            terminal.speak(looped, spoken(reply_to(heard()[-1])))
        assert terminal.finish() == 0
    *prompts, outcome = heard()
    assert (prompts[0], outcome) == (prompts[1], "Accepted. Welcome, mei.")
    assert entries_of(Home().store)[-1].detail == f"answers: {len(prompts) - 1}"


def test_its_own_reading_of_a_challenge_is_silence_to_it(looped, heard, codes):
    with start("login", "mei", "--speak") as terminal:
        terminal.wait_for(LISTENING)
        terminal.speak(looped, spoken(reply_to(heard()[-1])))
        terminal.wait_for("Say these words")
        terminal.wait_for("I did not hear anything")


def test_enrolment_reads_its_menus_and_keeps_the_choice(microphone, heard):
    with start("enrol", "ada", "--plain") as terminal:
        for page, line in [("I do not agree", "1"), ("Both", "2"), ("read them aloud", "2")]:
            terminal.wait_for(f"{page}.*for 1:")
            terminal.press(f"{line}\r")
        terminal.wait_for("then press Enter:")
        while len(heard()) < 2:
            terminal.read()
        terminal.press("波波\r")
        terminal.wait_for("Listening")
    assert "Or slash 1: Skip this question." in heard()[1]
    assert heard()[-1].endswith("寵物叫咩名？")
    assert b'"speak":true' in Home().store.draft("ada")[0]


def test_a_bank_s_recording_stands_in_for_the_synthesiser(microphone, heard, codes, home_folder):
    (home_folder / "bank.toml").write_text(
        '[[question]]\nid = "pet-name"\nkind = "text"\nguessability = 0.0001\n'
        f'ask.en = "Which pet?"\nask.yue = "邊隻？"\naudio.en = "{SAMPLES}/owner-repeat.opus"\n'
    )
    Home().change_settings(banks=["bank.toml"], order="fixed", speak=True)
    with microphone.overhear() as listener, start("login", "mei") as terminal:
        terminal.wait_for("Speaking")
        played = listener.stdout.read(4 * 16_000 * 4)
        listener.kill()
        terminal.wait_for(LISTENING)
    assert heard() == []
    assert len(played.replace(b"\0", b"")) > 4 * 16_000 // 2


def test_without_an_engine_it_names_the_package_and_keys_still_work(microphone, codes, tmp_path):
    env = {"PATH": str(tmp_path)}
    with start("login", "mei", "--speak", "--plain", env=env) as terminal:
        terminal.wait_for("espeak-ng.*Listening")
        assert "你" not in terminal.screen
        for key, reply in [("h", "Answer aloud"), ("n", "Here is another"), ("l", "正在收音")]:
            terminal.press(f"{key}\r")
            terminal.wait_for(reply)
        terminal.speak(microphone, spoken("Cancel."))
        assert terminal.finish() == 4
