"""`users`, `audit`, `backup` and `restore`, as an administrator types them."""

import dataclasses
import json
import shlex
import subprocess
from datetime import datetime

import pexpect
import pytest
from rich.cells import cell_len

from dialogauth.domain.evidence import Outcome
from dialogauth.service.home import Home
from dialogauth.store.events import Entry
from tests.stores import ANSWERS, enrol, lock_out, sql, update, wait_of
from tests.support import COMMAND, ROOT, assert_one_line_error, run


@pytest.fixture
def store():
    store = Home().store
    enrol(store)
    return store


def output(*arguments):
    result = run(*arguments)
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_an_empty_home_lists_nothing_and_stays_absent(home_folder):
    assert output("users", "list") == output("audit") == ""
    assert json.loads(output("users", "list", "--json")) == []
    assert json.loads(output("audit", "--json")) == []
    assert not home_folder.exists()


def test_names_stay_text_and_columns_line_up(store):
    names = ["[bold]ken[/]", "陳大文", "=SUM(A1)"]
    for name in names:
        enrol(store, name)
    lines = output("users", "list").splitlines()
    assert {line.split()[0] for line in lines[1:]} == {"mei", *names}
    starts = {cell_len(line.partition("active")[0]) for line in lines[1:]}
    assert starts == {lines[0].index("STATUS")}


def test_no_report_holds_an_answer_or_a_code(store):
    code = output("users", "codes", "mei").split()[0]
    assert store.redeem("mei", code, "login")
    store.begin_attempt("mei", "login").finish(Outcome.ACCEPT, 2)
    shown = output("users", "show", "mei", "--json")
    assert json.loads(shown).items() >= {"recovery_codes": 7, "consent": "asked"}.items()
    reports = shown + output("users", "show", "mei") + output("audit") + output("audit", "--json")
    assert not [secret for secret in (*ANSWERS.values(), code) if secret in reports]


def test_disable_enable_and_unlock(store):
    lock_out(store)
    output("users", "disable", "mei")
    assert wait_of(store) is None
    output("users", "enable", "mei")
    output("users", "unlock", "mei")
    assert wait_of(store) == 0


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("users unlock nobody", "not enrolled"),
        ("users export nobody file", "not enrolled"),
        ("users import absent", "absent"),
        ("users rebuild", "--all"),
        ("restore absent", "absent"),
        ("backup absent/file", "cannot be created"),
        ("audit --since yesterday", "2030-01-31"),
        ("audit --erase", "--before"),
    ],
)
def test_a_mistake_gives_one_line(store, tmp_path, command, cause):
    assert_one_line_error(run(*command.split(), cwd=tmp_path), cause)


@pytest.mark.parametrize(("reply", "kept"), [("", True), ("y", False)])
def test_delete_asks_a_person_first(store, reply, kept):
    with pexpect.spawn(COMMAND[0], [*COMMAND[1:], "users", "delete", "mei"]) as terminal:
        terminal.expect("for good")
        terminal.sendline(reply)
        terminal.read()
    assert store.exists("mei") is kept


def test_a_passphrase_is_not_echoed_and_may_come_from_a_windows_file(store, tmp_path):
    file, passphrase = tmp_path / "mei.export", "紫色 horse battery"
    arguments = [*COMMAND[1:], "users", "export", "mei", str(file)]
    with pexpect.spawn(COMMAND[0], arguments, encoding="utf-8") as terminal:
        for prompt in ("Passphrase:", "confirmation:"):
            terminal.expect(prompt)
            assert "horse" not in terminal.before
            terminal.sendline(passphrase)
        assert "horse" not in terminal.read()
    (saved := tmp_path / "passphrase").write_text(passphrase + "\r\n", encoding="utf-16")
    output("users", "import", file, "--passphrase-file", saved, "--home", tmp_path / "other")
    assert Home(tmp_path / "other").store.profile("mei") == store.profile("mei")


def test_a_lost_database_comes_back_from_its_backup(store, home_folder, tmp_path):
    output("backup", tmp_path / "monday")
    (home_folder / "store.db").unlink()
    assert "1 user and 1 audit entry" in output("restore", tmp_path / "monday", "--check")
    assert not store.exists("mei")
    output("restore", tmp_path / "monday")
    assert store.exists("mei")


def test_a_backup_that_leaves_someone_out_does_not_exit_0(store, tmp_path):
    sql(store, "DELETE FROM recordings")
    assert_one_line_error(run("backup", tmp_path / "monday"), "'mei'", status=4)


def test_a_long_trail_is_filtered_and_streamed(store):
    start = datetime(2030, 1, 1).timestamp()
    with store.vault.writing() as tables:
        tables.append_entries(
            Entry(start + 60 * n, f"user {n % 2}", "rejected", "\x1b[2J", "root@host", str(n))
            for n in range(12_000)
        )
    assert len(json.loads(output("audit", "--json"))) == 12_001
    hour = ["--since", "2030-01-02", "--before", "2030-01-02 01:00"]
    chosen = json.loads(output("audit", "--json", "--user", "user 1", *hour))
    assert [int(entry["detail"]) for entry in chosen] == list(range(1441, 1500, 2))

    piped = f"{shlex.join(COMMAND)} audit | head -3"
    head = subprocess.run(piped, shell=True, capture_output=True, text=True, check=True)
    assert (len(head.stdout.splitlines()), head.stderr) == (3, "")
    assert "\x1b" not in head.stdout
    assert "60 entries" in output("audit", "--erase", *hour)


def test_rebuild_mends_every_stale_voiceprint_past_a_damaged_user(store):
    Home().change_settings(engine="gmm")
    output("enrol", "sam", "--script", ROOT / "profiles" / "sam" / "enrol.toml")
    good = store.profile("sam")
    update(store, dataclasses.replace(good, fingerprint="an older model", voiceprint=b""))
    sql(store, "DELETE FROM recordings WHERE name = 'mei'")
    result = run("users", "rebuild", "--all")
    assert (result.returncode, result.stdout) == (4, "Rebuilt 'sam' with gmm.\n")
    assert "Skipped 'mei'" in result.stderr
    assert store.profile("sam").fingerprint == good.fingerprint
    assert len(store.profile("sam").voiceprint) == len(good.voiceprint)
