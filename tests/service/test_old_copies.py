"""A backup or an export undoes nothing that has happened since it was made."""

import shutil
from pathlib import Path

import pytest

from dialogauth.service.admin import backup
from dialogauth.service.admin import users as administration
from dialogauth.service.home import Home
from dialogauth.store import audit
from dialogauth.store.audit import Selection
from tests.stores import account_of, enrol, files_in, lock_out, sql, wait_of
from tests.support import run

PASSPHRASE = "a long enough passphrase"
FORMAT_1 = Path(__file__).parents[1] / "store" / "format-1"


@pytest.fixture(autouse=True)
def quick_passphrases(monkeypatch):
    monkeypatch.setattr("hashlib.scrypt", lambda *_, **__: bytes(32))


@pytest.fixture
def codes(either_home, tmp_path):
    enrol(either_home.store, "ken")
    backup.back_up(either_home, tmp_path / "before")
    codes = enrol(either_home.store)
    backup.back_up(either_home, tmp_path / "backup")
    backup.export_user(either_home, "mei", tmp_path / "export", PASSPHRASE)
    return codes


def restore(home, folder, name="backup", key=None):
    return backup.restore(home, folder / name, key, replace=True)


def import_(home, folder, name="export"):
    return backup.import_user(home, folder / name, PASSPHRASE, replace=True)


def replace(home, folder):
    enrol(home.store, replace=True)


def delete(home, folder):
    administration.delete(home, "mei")


def delete_and_enrol(home, folder):
    delete(home, folder)
    enrol(home.store)


def restore_from_before(home, folder):
    restore(home, folder, "before")


@pytest.mark.parametrize("come_back", [restore, import_])
@pytest.mark.parametrize("leave", [replace, delete, delete_and_enrol, restore_from_before])
def test_nothing_is_undone(either_home, codes, tmp_path, store_clock, leave, come_back):
    home, store = either_home, either_home.store
    store.redeem("mei", codes[0], "test")
    store.begin_attempt("mei", "test").pin("birthday")
    for _ in range(4):
        store.begin_attempt("mei", "test")
    store.redeem("mei", "wrong", "test")
    administration.set_disabled(home, "mei", True)
    leave(home, tmp_path)

    restored = come_back(home, tmp_path)
    assert (restored.disabled, restored.without_codes) == (["mei"], [])
    assert wait_of(store) is None
    administration.set_disabled(home, "mei", False)
    assert wait_of(store) == 30
    assert (account_of(store).pinned, account_of(store).recoveries.failures) == (("birthday",), 1)
    assert [bool(store.redeem("mei", code, "test")) for code in codes[:2]] == [False, True]


def test_cancelled_codes_stay_so_and_a_successors_lock_holds(either_home, codes, tmp_path):
    new = administration.issue_codes(either_home, "mei")
    replace(either_home, tmp_path)
    lock_out(store := either_home.store)
    restore(either_home, tmp_path)
    assert wait_of(store) > 0
    assert [bool(store.redeem("mei", code, "test")) for code in (codes[0], new[0])] == [False, True]


def test_what_an_administrator_lifted_stays_lifted(either_home, codes, tmp_path):
    lock_out(either_home.store)
    administration.set_disabled(either_home, "mei", True)
    replace(either_home, tmp_path)
    administration.set_disabled(either_home, "mei", False)
    administration.unlock(either_home, "mei")
    restore(either_home, tmp_path)
    assert wait_of(either_home.store) == 0


def test_a_code_used_in_either_store_is_used_in_both(either_home, codes, tmp_path):
    import_(other := Home(tmp_path / "other"), tmp_path)
    assert other.store.redeem("mei", codes[0], "test")
    assert either_home.store.redeem("mei", codes[1], "test")
    backup.export_user(other, "mei", tmp_path / "return", PASSPHRASE)
    import_(either_home, tmp_path, "return")
    works = [bool(either_home.store.redeem("mei", code, "test")) for code in codes[:3]]
    assert works == [False, False, True]


def test_a_history_moves_with_a_backup(either_home, codes, tmp_path):
    either_home.store.redeem("mei", codes[0], "test")
    delete(either_home, tmp_path)
    backup.back_up(either_home, tmp_path / "later")
    moved, key = Home(tmp_path / "moved"), either_home.store.vault.key_file
    restore(moved, tmp_path, "later", key)
    restore(moved, tmp_path, "backup", key)
    assert [bool(moved.store.redeem("mei", code, "test")) for code in codes[:2]] == [False, True]


@pytest.mark.parametrize(("leave", "disabled"), [(replace, []), (delete_and_enrol, ["mei"])])
def test_a_past_without_a_history_fails_closed(either_home, codes, tmp_path, leave, disabled):
    leave(either_home, tmp_path)
    sql(either_home.store, "DROP TABLE histories")
    restored = restore(either_home, tmp_path)
    assert (restored.without_codes, restored.disabled) == (["mei"], disabled)
    assert account_of(either_home.store).codes == ()


def test_erasing_the_trail_erases_the_history_and_fails_closed(either_home, codes, tmp_path):
    delete(either_home, tmp_path)
    with either_home.store.vault.reading() as tables:
        assert list(tables.histories()) == ["mei"]
    audit.erase(either_home.store.vault, Selection(user="mei"))
    assert not sql(either_home.store, "SELECT 1 FROM histories")
    result = run("restore", tmp_path / "backup", "--replace")
    assert result.returncode == 0
    assert "unused for 'mei'. Issue new ones" in result.stderr
    assert "'mei'. To let them in" in result.stderr
    assert (wait_of(either_home.store), wait_of(either_home.store, "ken")) == (None, 0)


def test_pruning_the_trail_costs_nobody_their_codes(either_home, codes, tmp_path):
    delete(either_home, tmp_path)
    audit.erase(either_home.store.vault, Selection())
    restore(either_home, tmp_path)
    assert either_home.store.redeem("mei", codes[0], "test")


def test_a_store_of_the_first_version_gains_a_history_when_it_needs_one(tmp_path):
    home = Home(shutil.copytree(FORMAT_1, tmp_path / "old"))
    (home.folder / "store.key").chmod(0o600)
    before = files_in(home.folder)
    home.store.reservation("mei"), administration.list_users(home)
    assert files_in(home.folder) == before
    delete(home, tmp_path)
    restore(home, FORMAT_1, "store.backup")
    used, unused = (FORMAT_1 / "codes.txt").read_text().split()[:2]
    assert [bool(home.store.redeem("mei", code, "test")) for code in (used, unused)] == [
        False,
        True,
    ]
