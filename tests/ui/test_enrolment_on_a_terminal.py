"""The real app, PortAudio, recogniser and store, in real time."""

import json
import re

import numpy as np

from dialogauth.service.admin.users import describe
from dialogauth.service.home import Home
from dialogauth.service.scripts.format import read_script
from tests.support import run
from tests.talker import LISTENING, answer_until, spoken
from tests.terminal import ANSWERS, OWNER, start
from tests.virtual_microphone import Speaker


def test_a_newcomer_is_led_through_an_interrupted_enrolment_that_ends_in_a_login(
    neural_models, monkeypatch, microphone, tmp_path
):
    monkeypatch.setenv("DIALOGAUTH_MODELS", str(neural_models))
    with start() as terminal:
        terminal.wait_for("Get started")
        terminal.press("\r")
        terminal.wait_for("Say a sentence.*Listening")
        terminal.speak(microphone, spoken("Good morning."))
        for page, keys in [
            ("That was clear", "\r"),
            ("What name", "美玲[b]\r"),
            ("May we keep your voice", "\r"),
            ("Which languages", "1"),
            ("read the questions aloud", "\r"),
        ]:
            terminal.wait_for(page)
            terminal.press(keys)
        answer_until(terminal, microphone, "question 2 of 6")
        terminal.press("\x03")
        assert terminal.finish() == 4

    with start("enrol", "美玲[b]", "--save", tmp_path / "saved") as terminal:
        terminal.wait_for(re.escape("Welcome back, 美玲[b]"))
        terminal.press("\r")
        answer_until(terminal, microphone, "Your recovery codes")
        assert len(re.findall(r"(?:\w{4}-){3}\w{4}", terminal.screen)) == 8
        terminal.press("\r")
        assert terminal.finish() == 0
        assert terminal.is_restored

    assert "All set" in terminal.screen
    details = describe(Home(), "美玲[b]")
    assert (details.consent, len(details.questions), details.failures) == ("asked", 6, 0)
    saved = run("replay", tmp_path / "saved" / "script.toml")
    assert saved.returncode == 0, saved.stdout + saved.stderr


def test_an_answer_is_changed_on_screen_and_tried_aloud(microphone, codes):
    with start("edit", "mei") as terminal:
        for page, keys in [
            ("1  What was your first pet's name", "1"),
            ("1  Change the answer", "1"),
            ("Hide what I type", "Pepper\r"),
        ]:
            terminal.wait_for(page)
            terminal.press(keys)
        terminal.wait_for(LISTENING)
        terminal.speak(microphone, spoken("My first pet was called Pepper."))
        terminal.wait_for("Saved")
        terminal.press("\x1b")
        assert terminal.finish() == 0
    assert "Biscuit" not in terminal.output
    assert Home().store.profile("mei").secrets["pet-name"].text == "Pepper"


def test_record_gives_advice_and_writes_a_script_that_replays(microphone, real_owner, tmp_path):
    speaker = Speaker(OWNER)
    with start("record", "mei", tmp_path / "monday", "--plain") as terminal:
        terminal.wait_for("Listening")
        terminal.speak(microphone, np.clip(speaker.digits("482") * 12, -1, 1))
        terminal.wait_for("too loud.*1  Record again.*for 1:")
        terminal.press("\r")
        for answer in (*ANSWERS.values(), None):
            heard = terminal.wait_for(r"for 1:\s+\n((?:(?!for 1:).)*)Listening\s*$")[1]
            digits = answer or re.search(r"digits: ([\d ]+)", heard)[1].replace(" ", "")
            terminal.speak(microphone, speaker.digits(digits))
            terminal.wait_for(r"1  Keep it(?:(?!Listening).)*for 1:\s*$")
            terminal.press("\r")
        terminal.wait_for("Recording 4 of 5")
    script = tmp_path / "monday" / "script.toml"
    assert [entry.question for entry in read_script(script).answers] == list(ANSWERS)
    turns = json.loads(run("replay", script, "--json").stdout)["turns"]
    assert turns[0]["content"] == "match"


def test_plain_typing_can_be_hidden_and_an_unfinished_replacement_harms_nothing(
    microphone, real_owner
):
    with start("enrol", "mei", "--replace", "--plain") as terminal:
        for page, line in [
            ("I do not agree.*for 1:", "yes please\r"),
            ("for 1: yes please.*for 1:", "\r"),
            ("3  Both.*for 1:", "３\r"),
            ("read them aloud.*for 1:", "\r"),
            ("/3  Hide what I type", "/3\r"),
            ("/3  Show what I type.*then press Enter:", "雪球\r"),
        ]:
            terminal.wait_for(page)
            terminal.press(line)
        terminal.wait_for("whole sentence.*Listening")
        terminal.press("\x03")
        assert terminal.finish() == 4
    assert "雪球" not in terminal.output
    assert "Run the same command to carry on" in terminal.output
    assert describe(Home(), "mei").questions == tuple(ANSWERS)
