import shutil

import pytest

from dialogauth.domain.errors import Unavailable
from dialogauth.service import administration
from dialogauth.store.store import Store
from tests.stores import PASSWORD, enrol, files_in, lock_out, make_profile, sql, wait_of


def test_machines_share_profiles_and_lockouts_once_they_share_the_key(postgres_url, tmp_path):
    here, there = (Store(postgres_url, tmp_path / name) for name in ("here", "there"))
    enrol(here)
    with pytest.raises(Unavailable, match="missing"):
        enrol(there, "ken")
    shutil.copy(tmp_path / "here", tmp_path / "there")
    assert there.profile("mei") == make_profile()
    lock_out(here)
    assert wait_of(there) > 0


def test_a_machines_own_clock_cannot_lift_a_shared_lock(postgres_url, tmp_path, monkeypatch):
    store = Store(postgres_url, tmp_path / "key")
    enrol(store)
    lock_out(store)
    monkeypatch.setattr("time.time", lambda: 9e9)
    assert wait_of(store) > 0


def test_reading_an_empty_database_creates_nothing(postgres_url, tmp_path):
    store = Store(postgres_url, tmp_path / "key")
    assert not store.exists("mei")
    assert not sql(store, "SELECT 1 FROM pg_tables WHERE schemaname = 'public'")
    assert not (tmp_path / "key").exists()


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (PASSWORD, "wrong-secret", "password authentication failed"),
        (PASSWORD, "secret%zz", "%25"),
        (PASSWORD, "at@secret", "%40"),
        (PASSWORD, "slash/secret", "%2F"),
        (PASSWORD, "query?secret/", "%2F"),
        ("postgresql:", "mysql:", "postgresql://"),
        ("/postgres", "/postgres?connect_timeout=soon", "postgresql://"),
        ("/postgres", "/absent", "does not exist"),
    ],
)
def test_a_bad_url_gives_one_line_without_its_password(postgres_url, tmp_path, old, new, cause):
    with pytest.raises(Unavailable, match=cause) as failure:
        Store(postgres_url.replace(old, new), tmp_path / "key").exists("mei")
    message = str(failure.value)
    assert message.isprintable()
    assert "secret" not in message
    assert PASSWORD not in message


@pytest.mark.parametrize("either_home", ["postgres"], indirect=True)
def test_deleting_takes_the_users_key_out_of_the_servers_tables(either_home, postgres_server):
    store = either_home.store
    enrol(store)
    [(sealed,)] = sql(store, "SELECT sealed FROM accounts")
    [(oid,)] = sql(store, "SELECT oid::text FROM pg_database WHERE datname = 'postgres'")

    def on_disk():
        sql(store, "CHECKPOINT")
        return any(
            sealed in data for data in files_in(postgres_server.data / "base" / oid).values()
        )

    assert on_disk()
    administration.delete(either_home, "mei")
    assert not on_disk()
