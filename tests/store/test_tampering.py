import shutil
from pathlib import Path
from random import Random

import pytest

from dialogauth.domain.errors import DialogAuthError, Locked, Unavailable, UnknownUser
from dialogauth.service.admin import backup
from dialogauth.service.admin import users as administration
from dialogauth.service.home import Home
from dialogauth.store.keyfile import create_key
from tests.stores import (
    account_of,
    enrol,
    entries_of,
    files_in,
    lock_out,
    make_profile,
    make_recordings,
    sql,
)
from tests.support import assert_one_line_error, run

READERS = {
    "accounts": lambda store: store.begin_attempt("mei", "test"),
    "profiles": lambda store: store.begin_attempt("mei", "test"),
    "recordings": lambda store: store.recordings("mei"),
    "drafts": lambda store: store.draft("mei"),
    "draft_recordings": lambda store: store.draft("mei"),
}
FORMAT_1 = Path(__file__).with_name("format-1")


@pytest.fixture
def store(either_store):
    for user in ("mei", "ken"):
        either_store.add(make_profile(user), make_recordings(user, 1))
        either_store.save_draft(user, b"state", make_recordings(user, 1))
    return either_store


def sealed_in(store, table, user):
    return sql(store, f"SELECT sealed FROM {table} WHERE name = ?", user)[0][0]


def assert_fails_closed(store, table, sealed):
    sql(store, f"UPDATE {table} SET sealed = ? WHERE name = 'mei'", sealed)
    with pytest.raises(Unavailable, match="damaged"):
        READERS[table](store)


def flipped(data, position, bits=1):
    return data[:position] + bytes([data[position] ^ bits]) + data[position + 1 :]


@pytest.mark.parametrize("table", READERS)
def test_a_changed_or_swapped_record_fails_closed(store, table):
    sealed = sealed_in(store, table, "mei")
    for position in (0, 1, len(sealed) // 2, len(sealed) - 1):
        assert_fails_closed(store, table, flipped(sealed, position))
    for other in (b"", sealed[:-1], sealed_in(store, table, "ken")):
        assert_fails_closed(store, table, other)


def test_all_of_one_users_records_do_not_work_under_another_name(store):
    for table in READERS:
        sql(store, f"DELETE FROM {table} WHERE name = 'mei'")
        sql(store, f"UPDATE {table} SET name = 'mei'")
    for read in READERS.values():
        with pytest.raises(Unavailable, match="damaged"):
            read(store)


def test_a_profile_from_before_a_replacement_fails_closed(store):
    old = sealed_in(store, "profiles", "mei")
    enrol(store, replace=True)
    assert_fails_closed(store, "profiles", old)


@pytest.mark.parametrize("table", ["accounts", "profiles", "recordings", "store_format"])
def test_a_deleted_row_fails_closed(store, table):
    sql(store, f"DELETE FROM {table}")
    with pytest.raises((Unavailable, UnknownUser)):
        READERS.get(table, READERS["accounts"])(store)


def test_no_changed_byte_of_the_file_lifts_a_lock_or_alters_a_profile(home_folder, store_clock):
    home, random = Home(), Random(0)
    enrol(home.store)
    lock_out(home.store)
    file = home_folder / "store.db"
    original = file.read_bytes()
    in_use = [position for position, byte in enumerate(original) if byte]
    noticed = 0
    for position in random.sample(in_use, 500):
        file.write_bytes(flipped(original, position, 1 << random.randrange(8)))
        with pytest.raises(DialogAuthError) as refusal:
            assert home.store.profile("mei") == make_profile()
            assert home.store.recordings("mei") == make_recordings()
            administration.list_users(home), entries_of(home.store)
            home.store.begin_attempt("mei", "test")
        noticed += refusal.type is not Locked
    assert noticed > 100


@pytest.mark.parametrize("contents", [b"not a database" * 100, b"SQLite format 3\0"])
def test_a_ruined_file_gives_one_line_and_is_not_overwritten(home_folder, contents):
    enrol(Home().store)
    (home_folder / "store.db").write_bytes(contents)
    assert_one_line_error(run("users", "list"), "damaged", "restore", status=4)
    with pytest.raises(Unavailable):
        enrol(Home().store, "ken")
    assert (home_folder / "store.db").read_bytes() == contents


def test_a_store_from_a_newer_version_is_refused_untouched(store, either_home, tmp_path):
    backup.back_up(either_home, tmp_path / "backup")
    sql(store, "UPDATE store_format SET version = 2")

    def contents():
        rows = [sql(store, f"SELECT * FROM {table}") for table in (*READERS, "audit")]
        return rows, files_in(either_home.folder)

    before = contents()
    for call in (
        *READERS.values(),
        lambda store: enrol(store, "new"),
        lambda store: administration.delete(either_home, "mei"),
        lambda store: backup.restore(either_home, tmp_path / "backup", None, replace=True),
    ):
        with pytest.raises(Unavailable, match="newer dialogauth"):
            call(store)
    assert contents() == before


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (Path.unlink, "is missing"),
        (create_key, "does not open"),
        (lambda key: key.chmod(0o640), "chmod 600"),
        (lambda key: key.write_text("half"), "not a dialogauth key"),
    ],
)
def test_a_bad_key_is_refused_and_never_replaced(store, home_folder, spoil, message):
    spoil(store.vault.key_file)
    before = files_in(home_folder)
    for call in (lambda: store.profile("mei"), lambda: enrol(store, "new")):
        with pytest.raises(Unavailable, match=message):
            call()
    assert files_in(home_folder) == before


@pytest.fixture
def old_key(tmp_path):
    key = Path(shutil.copy(FORMAT_1 / "store.key", tmp_path))
    key.chmod(0o600)
    return key


def assert_holds_format_1_mei(store):
    assert store.profile("mei") == make_profile()
    assert store.recordings("mei") == make_recordings()
    assert account_of(store).logins.failures == 1
    assert store.begin_attempt("mei", "test").pinned == ("birthday",)
    used, unused = (FORMAT_1 / "codes.txt").read_text().split()[:2]
    assert [bool(store.redeem("mei", code, "test")) for code in (used, unused)] == [False, True]


def test_a_store_made_by_the_first_version_opens(old_key, tmp_path):
    shutil.copy(FORMAT_1 / "store.db", tmp_path)
    home = Home(tmp_path)
    statuses = {summary.user: summary.status for summary in administration.list_users(home)}
    assert statuses == {"mei": "active", "陳大文": "disabled", "ken": "unfinished"}
    assert home.store.draft("ken") == (b"state", make_recordings("ken"))
    assert entries_of(home.store)[0].event == "enrolled"
    assert_holds_format_1_mei(home.store)


def test_a_backup_made_by_the_first_version_restores(old_key):
    backup.restore(Home(), FORMAT_1 / "store.backup", old_key, replace=False)
    assert_holds_format_1_mei(Home().store)


def test_an_export_made_by_the_first_version_imports():
    backup.import_user(Home(), FORMAT_1 / "mei.export", "format one passphrase", replace=False)
    assert_holds_format_1_mei(Home().store)
