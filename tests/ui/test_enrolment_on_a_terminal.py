"""The real app, PortAudio, recogniser and store, in real time."""

import json
import re

import numpy as np
import pytest

from dialogauth.service.admin.users import describe
from dialogauth.service.home import Home
from dialogauth.service.scripts.format import read_script
from tests.support import run
from tests.terminal import ANSWERS, OWNER, answer_login, start
from tests.virtual_microphone import Speaker

QUESTIONS = {
    "staff number": ANSWERS["staff-id"],
    "phone": ANSWERS["old-phone"],
    "floor": "9",
    "lucky": "7",
}


def pick(terminal, wording):
    terminal.wait_for("Pick a question from the list")
    terminal.press("\t\x1b[B\r")
    terminal.wait_for("only you can answer")
    questions = [question.text["en"] for question in Home().bank.questions.values()]
    shown = terminal.wait_for(r" 1  (.*?\?)")[1]
    answered = list(QUESTIONS)[: list(QUESTIONS).index(wording)]
    rest = questions[questions.index(shown) :]
    order = [text for text in rest if not any(done in text for done in answered)]
    place = next(place for place, text in enumerate(order) if wording in text)
    terminal.press("\x1b[B" * place + "\r")
    terminal.wait_for(rf"{wording}.*Hide what I type")


def say(terminal, microphone, sound):
    terminal.speak(microphone, sound)
    keep = terminal.wait_for(r"(\d)  Keep it")[1]
    terminal.press(keep)


def say_the_rest(terminal, microphone, speaker, until):
    while prompt := terminal.wait_for(rf"(digits: [\d ]+|Read this aloud).*Listening|{until}")[1]:
        digits = "".join(re.findall(r"\d", prompt)) or "012345678901234"
        say(terminal, microphone, speaker.digits(digits))


@pytest.mark.xfail(
    raises=AssertionError, strict=False, reason="the spliced 8 kHz owner is sometimes rejected"
)
def test_a_newcomer_is_led_through_an_interrupted_enrolment_and_then_logs_in(
    neural_models, monkeypatch, microphone, shared, tmp_path
):
    monkeypatch.setenv("DIALOGAUTH_MODELS", str(neural_models))
    speaker = Speaker(OWNER, role="enrol")
    with start() as terminal:
        terminal.wait_for("Get started")
        terminal.press("\r")
        terminal.wait_for("Say a sentence.*Listening")
        terminal.speak(microphone, speaker.digits("12"))
        for page, keys in [
            ("That was clear", "\r"),
            ("What name", "美玲[b]\r"),
            ("May we keep your voice", "\r"),
            ("Which languages", "1"),
        ]:
            terminal.wait_for(page)
            terminal.press(keys)
        pick(terminal, "staff number")
        terminal.press(f"{QUESTIONS['staff number']}\r")
        terminal.wait_for("just the answer.*Listening")
        terminal.press("\x03")
        assert terminal.finish() == 4

    with start("enrol", "美玲[b]", "--save", tmp_path / "saved") as terminal:
        terminal.wait_for(re.escape("Welcome back, 美玲[b]"))
        terminal.press("\r")
        for wording, answer in QUESTIONS.items():
            if wording != "staff number":
                pick(terminal, wording)
                terminal.press(f"{answer}\r")
            for manner in ("just the answer", "whole sentence"):
                terminal.wait_for(f"{manner}, in English.*Listening")
                say(terminal, microphone, speaker.digits(answer))
        say_the_rest(terminal, microphone, speaker, until="Your recovery codes")
        assert len(re.findall(r"(?:\w{4}-){3}\w{4}", terminal.screen)) == 8
        terminal.press("\r")
        terminal.wait_for("--add.*Try a practice login")
        terminal.press("\r")
        answer_login(terminal, microphone, Speaker(OWNER), QUESTIONS)
        assert "Accepted" in terminal.screen
        terminal.press("\r")
        assert terminal.finish() == 0
    assert describe(Home(), "美玲[b]").consent == "asked"
    saved = run("replay", tmp_path / "saved" / "script.toml")
    assert saved.returncode == 0, saved.stdout + saved.stderr

    with start("login", "美玲[b]") as terminal:
        answer_login(terminal, microphone, Speaker(OWNER), QUESTIONS)
        assert terminal.finish() == 0
        assert terminal.is_restored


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
            ("/3  Hide what I type", "/3\r"),
            ("/3  Show what I type.*then press Enter:", "雪球\r"),
        ]:
            terminal.wait_for(page)
            terminal.press(line)
        terminal.wait_for("just the answer.*Listening")
        terminal.press("\x03")
        assert terminal.finish() == 4
    assert "雪球" not in terminal.output
    assert "Run the same command to carry on" in terminal.output
    assert describe(Home(), "mei").questions == tuple(ANSWERS)
