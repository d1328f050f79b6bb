"""Stores on both databases, and small made-up profiles to put in them."""

import os
import pwd
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace

import psycopg
import pytest

from dialogauth.domain.errors import Locked
from dialogauth.domain.profile import Profile, Recording, Secret
from dialogauth.service.home import Home
from dialogauth.store.audit import Selection, read_pages
from dialogauth.store.databases.postgres import PostgresConnection
from dialogauth.store.databases.sqlite import SqliteConnection
from dialogauth.store.lockout import FREE_TRIES

PASSWORD = "only-for-this-test-server"
ANSWERS = {"favourite-colour": "purple", "staff-id": "K7351902", "birthday": "1984-03-27"}


def make_profile(user="mei", fingerprint="first"):
    return Profile(
        user,
        ("en", "yue"),
        {question: Secret(text, 0.01) for question, text in ANSWERS.items()},
        "gmm",
        fingerprint,
        f"the voiceprint of {user}".encode(),
        42.0,
        "asked",
        datetime(2027, 1, 2, tzinfo=UTC),
    )


def make_recordings(user="mei", count=2, size=100):
    return [Recording(f"take {n} of {user} ".encode().ljust(size, b"~")) for n in range(count)]


def enrol(store, user="mei", **options):
    return store.add(make_profile(user), make_recordings(user), **options)


def lock_out(store, user="mei"):
    for _ in range(FREE_TRIES):
        store.begin_attempt(user, "test")


def wait_of(store, user="mei"):
    """Seconds until the user may try. If they may now, this spends the try."""
    try:
        store.begin_attempt(user, "test")
    except Locked as locked:
        return locked.seconds
    return 0


def account_of(store, user="mei"):
    with store.vault.reading() as tables:
        return tables.account(user)


def entries_of(store, **selection):
    return [entry for page in read_pages(store.vault, Selection(**selection)) for entry in page]


def sql(store, statement, *values):
    """Reach the database as someone without the key could."""
    with store.vault.database.transaction(write=True) as connection:
        return connection.run(statement, *values)


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def require(present, reason):
    if not present:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


@pytest.fixture(scope="session")
def postgres_server():
    with running_postgres() as server:
        yield server


@contextmanager
def running_postgres(files=None):
    """`files` are put into the server's data folder, by name, before it starts."""
    debian = sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin")), reverse=True)
    initdb = shutil.which("initdb", path=os.pathsep.join([*debian, os.environ["PATH"]]))
    require(initdb, "needs PostgreSQL's server programs")
    with tempfile.TemporaryDirectory() as name:
        folder, port = Path(name), free_port()
        (folder / "password").write_text(PASSWORD)
        options = {"cwd": folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        if os.geteuid() == 0:
            # The server refuses to run as root.
            nobody = pwd.getpwnam("nobody")
            options |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            for path in (folder, folder / "password"):
                os.chown(path, nobody.pw_uid, nobody.pw_gid)
        setup = "-D data -U office -E UTF8 --no-locale --no-sync -A password --pwfile password"
        subprocess.run([initdb, *setup.split()], check=True, **options)
        owner = (folder / "data").stat()
        for file_name, contents in (files or {}).items():
            (path := folder / "data" / file_name).write_bytes(contents)
            path.chmod(0o600)
            os.chown(path, owner.st_uid, owner.st_gid)
        serve = f"-D data -F -h 127.0.0.1 -p {port} -c unix_socket_directories="
        server = subprocess.Popen([Path(initdb).with_name("postgres"), *serve.split()], **options)
        try:
            url = f"postgresql://office:{PASSWORD}@127.0.0.1:{port}/postgres"
            while not _answers(url):
                assert server.poll() is None, "PostgreSQL did not start"
                time.sleep(0.05)
            yield SimpleNamespace(url=url, data=folder / "data")
        finally:
            server.send_signal(signal.SIGQUIT)
            server.wait()


def _answers(url):
    with suppress(psycopg.OperationalError), psycopg.connect(url):
        return True
    return False


@pytest.fixture
def postgres_url(postgres_server):
    """An empty database."""
    with psycopg.connect(postgres_server.url) as connection:
        connection.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    return postgres_server.url


@pytest.fixture(params=["sqlite", "postgres"])
def either_home(request):
    home = Home()
    if request.param == "postgres":
        home.change_settings(database=request.getfixturevalue("postgres_url"))
    return home


@pytest.fixture
def either_store(either_home):
    return either_home.store


@pytest.fixture
def store_clock(monkeypatch):
    """The databases' clock, which stands at `now`."""
    clock = SimpleNamespace(now=1_800_000_000.0)
    for connection in (SqliteConnection, PostgresConnection):
        monkeypatch.setattr(connection, "now", lambda _: clock.now)
    return clock


def update(store, profile, more_recordings=()):
    store.revise(store.reservation(profile.user), lambda *_: profile, more_recordings)
