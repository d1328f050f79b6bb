"""What PostgreSQL's own files hold after an erasure."""

import shutil
from contextlib import contextmanager

import psycopg
import pytest

from dialogauth.service.admin import backup, doctor
from dialogauth.service.admin import users as administration
from dialogauth.service.home import Home
from dialogauth.store.databases import postgres_erasure
from dialogauth.store.databases.erasure import Obstacle, Remnant
from tests.stores import PASSWORD, enrol, make_recordings, sql, wait_of
from tests.support import run

PASSPHRASE = "a long enough passphrase"


@pytest.fixture
def home(postgres_url):
    home = Home()
    home.change_settings(database=postgres_url)
    enrol(home.store)
    enrol(home.store, "ken")
    return home


@pytest.fixture
def in_files(home, postgres_server):
    def in_files(table, piece):
        sql(home.store, "CHECKPOINT")
        [(path,)] = sql(home.store, f"SELECT pg_relation_filepath('{table}')")
        return piece in (postgres_server.data / path).read_bytes()

    return in_files


def sealed(home, table="accounts"):
    return sql(home.store, f"SELECT sealed FROM {table} WHERE name = 'mei'")[0][0]


@contextmanager
def open_transaction(url, statement):
    with psycopg.connect(url, autocommit=True) as other:
        other.execute("BEGIN ISOLATION LEVEL REPEATABLE READ")
        other.execute(statement)
        yield


@pytest.mark.parametrize("way", ["delete", "replace", "import", "restore"])
def test_every_way_of_losing_an_enrolment_takes_out_its_key(home, in_files, tmp_path, way):
    backup.export_user(home, "mei", tmp_path / "export", PASSPHRASE)
    backup.back_up(home, tmp_path / "backup")
    enrol(home.store, replace=True)
    assert in_files("accounts", key := sealed(home))
    {
        "delete": lambda: administration.delete(home, "mei"),
        "replace": lambda: enrol(home.store, replace=True),
        "import": lambda: backup.import_user(home, tmp_path / "export", PASSPHRASE, replace=True),
        "restore": lambda: backup.restore(home, tmp_path / "backup", None, replace=True),
    }[way]()
    assert not in_files("accounts", key)


@pytest.mark.parametrize("way", ["discard", "add", "replace", "delete"])
def test_every_end_of_a_draft_takes_out_its_key(home, in_files, way):
    store, takes = home.store, make_recordings()
    store.save_draft("mei", b"answers", takes, reservation := store.reservation("mei"))
    assert in_files("drafts", key := sealed(home, "drafts"))
    {
        "discard": lambda: store.discard_draft(reservation),
        "add": lambda: store.revise(reservation, lambda profile, _: profile, takes),
        "replace": lambda: enrol(store, replace=True),
        "delete": lambda: administration.delete_unfinished(home, "mei"),
    }[way]()
    assert not in_files("drafts", key)


@pytest.mark.parametrize(
    ("statement", "obstacle"),
    [
        ("SELECT 1", Obstacle.OLDER_SNAPSHOT),
        ("SELECT txid_current()", Obstacle.OLDER_SNAPSHOT),
        ("LOCK accounts IN ACCESS SHARE MODE", Obstacle.IN_USE),  # As pg_dump does.
    ],
)
def test_an_erasure_gives_way_says_so_and_finishes_later(
    home, in_files, postgres_url, statement, obstacle
):
    key = sealed(home)
    with open_transaction(postgres_url, statement):
        assert administration.delete(home, "mei") == [Remnant("accounts", obstacle)]
        assert not home.store.exists("mei")
        assert wait_of(home.store, "ken") == 0
        assert in_files("accounts", key)
        assert [finding.state for finding in doctor._store(home)] == ["ok", "warning"]
    administration.unlock(home, "ken")
    assert not in_files("accounts", key)
    assert [finding.state for finding in doctor._store(home)] == ["ok"]


def test_a_role_that_is_not_the_owner_says_so(home, in_files, postgres_url, tmp_path):
    key = sealed(home)
    sql(home.store, f"CREATE ROLE clerk LOGIN PASSWORD '{PASSWORD}'")
    sql(home.store, "GRANT USAGE ON SCHEMA public TO clerk")
    sql(home.store, "GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO clerk")
    clerk = Home(tmp_path / "clerk")
    clerk.change_settings(database=postgres_url.replace("office", "clerk"))
    shutil.copy(home.store.vault.key_file, clerk.folder)
    assert administration.delete(clerk, "mei") == [Remnant("accounts", Obstacle.NOT_OWNER)]
    assert in_files("accounts", key)
    assert administration.scrub(home) == []
    assert not in_files("accounts", key)


def test_a_long_rewrite_waits_for_leave_to_pause_logins(home, in_files):
    key = sealed(home)
    slow = "SELECT pg_sleep(0.6)::text || $1"
    sql(home.store, f"CREATE FUNCTION slow(text) RETURNS text IMMUTABLE LANGUAGE sql AS '{slow}'")
    sql(home.store, "CREATE INDEX ON accounts (slow(name)) WHERE name = 'ken'")
    assert administration.delete(home, "mei") == [Remnant("accounts", Obstacle.TOO_LARGE)]
    assert administration.scrub(home, pause_logins=True) == []
    assert not in_files("accounts", key)


def test_losing_the_server_after_the_commit_is_no_failure(home, monkeypatch):
    def lost(driver):
        driver.execute("SELECT pg_terminate_backend(pg_backend_pid())")

    with monkeypatch.context() as patch:
        patch.setattr(postgres_erasure, "pending_tables", lost)
        assert administration.delete(home, "mei") == [Remnant(None, Obstacle.FAILED)]
    assert home.store.vault.database.pending_erasures() == ["accounts"]


def test_the_planner_keeps_no_sample_of_a_key(home):
    samples = "SELECT 1 FROM pg_stats WHERE tablename = 'accounts' AND attname = 'sealed'"
    sql(home.store, "ANALYZE accounts")
    assert not sql(home.store, samples)
    sql(home.store, "ALTER TABLE accounts ALTER sealed SET STATISTICS -1")
    sql(home.store, "ANALYZE accounts")
    assert sql(home.store, samples)
    assert administration.delete(home, "mei") == []
    assert not sql(home.store, samples)


def test_a_store_without_the_later_tables_gains_them_only_when_it_erases(home, in_files):
    sql(home.store, "DROP TABLE histories, erasures, logins")
    key, listing = sealed(home), "SELECT count(*) FROM pg_tables WHERE schemaname = 'public'"
    wait_of(home.store), list(doctor._store(home))
    assert sql(home.store, listing) == [(7,)]
    assert administration.delete(home, "mei") == []
    assert sql(home.store, listing) == [(9,)]
    assert not in_files("accounts", key)


def test_the_commands_say_what_is_left_and_scrub_ends_it(home, in_files, postgres_url):
    with open_transaction(postgres_url, "SELECT 1"):
        deleted = run("users", "delete", "mei")
        history = sealed(home, "histories")
        erased = run("audit", "--user", "mei", "--erase")
        early = run("users", "scrub")
    assert (deleted.returncode, erased.returncode, early.returncode) == (0, 0, 4)
    assert "keys of erased enrolments: an older transaction" in deleted.stderr
    assert "erased audit entries" in erased.stderr
    assert in_files("audit", b"mei")
    assert run("users", "scrub").returncode == 0
    assert not in_files("audit", b"mei")
    assert not in_files("histories", history)
