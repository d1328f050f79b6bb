"""The manual's commands and examples work as written."""

import os
import re
import subprocess
import sys
from pathlib import Path

import msgspec
import pytest

from dialogauth import Home
from dialogauth.cli.main import dialogauth
from dialogauth.domain.settings import Settings
from dialogauth.service.scripts.format import read_script
from tests.support import ROOT
from tests.talker import ANSWERS, question_in, reply_to, spoken

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    (tmp_path / "profiles").symlink_to(ROOT / "profiles")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "sh")], ids=lambda p: p.name)
def test_shell_examples_run(page):
    commands = "".join(blocks(page, "sh"))
    result = subprocess.run(["bash", "-ec", commands], capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_that_need_more_than_a_test_has_exist_with_their_options(page):
    for line in "".join(blocks(page, "console")).splitlines():
        if match := re.search(r"(?:^|[ /])dialogauth ([a-z].*?)(?: -- | #|[|>]|$)", line):
            command, words = dialogauth, match[1].split()
            while words and hasattr(command, "commands") and not words[0].startswith("-"):
                command = command.get_command(None, words.pop(0))
                assert command, line
            known = {name for option in command.params for name in option.opts} | {"--help"}
            assert {word for word in words if word.startswith("--")} <= known, line


def test_the_api_examples_run_a_login_and_an_enrolment(capsys):
    def record(text):
        return spoken(reply_to(text)), 16_000

    names = {"record": record, "input": lambda question: ANSWERS[question_in(question)][0]}
    exec("".join(blocks(ROOT / "docs" / "api.md", "python")), names)

    assert capsys.readouterr().out == "Welcome\n" * 2
    assert "old-phone" in names["auth"].home.store.profile("alex").secrets
    assert names["auth"].home.store.profile("alex").speech_seconds >= 50
    assert names["recovery_codes"]


def test_the_example_script_and_settings_are_valid(tmp_path):
    (tmp_path / "script.toml").write_text(blocks(ROOT / "docs" / "scripts.md", "toml")[0])
    assert read_script(tmp_path / "script.toml").user == "mei"
    page = ROOT / "docs" / "settings.md"
    (tmp_path / "settings.toml").write_text(blocks(page, "toml")[0])
    assert Home(tmp_path).settings.level == "strict"
    for setting in msgspec.structs.fields(Settings):
        assert f"| `{setting.encode_name}` |" in page.read_text()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text()):
        assert (page.parent / target).exists(), target
