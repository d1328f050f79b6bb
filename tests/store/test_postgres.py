import re
import shutil
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from dialogauth.domain.errors import Unavailable
from dialogauth.store.store import Store
from tests.stores import PASSWORD, enrol, lock_out, make_profile, running_postgres, sql, wait_of
from tests.support import ROOT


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


def self_signed(host):
    """A certificate and its key."""
    key = ec.generate_private_key(ec.SECP256R1())
    name, now = x509.Name.from_rfc4514_string(f"CN={host}"), datetime.now(UTC)
    certificate = x509.CertificateBuilder(
        name, name, key.public_key(), 1, now - timedelta(days=1), now + timedelta(days=1)
    ).sign(key, SHA256())
    return certificate.public_bytes(Encoding.PEM), key.private_bytes(
        Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()
    )


def test_the_documented_url_verifies_the_server_and_each_fault_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    certificate, key = self_signed("127.0.0.1")
    (tmp_path / "right.crt").write_bytes(certificate)
    (tmp_path / "wrong.crt").write_bytes(self_signed("another")[0])
    manual = (ROOT / "docs" / "administration.md").read_text()
    options = re.search(r'database = "postgresql:.*(\?.*sslrootcert=)/.*"', manual)[1]
    files = {"server.crt": certificate, "server.key": key, "postgresql.auto.conf": b"ssl = on"}
    with running_postgres(files) as server:
        url = f"{server.url}{options}{tmp_path}/right.crt"
        enrol(store := Store(url, tmp_path / "key"))
        assert sql(store, "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()") == [(True,)]
        for faulty, message in {
            f"{server.url}?sslmode=verify-full": "root certificate.*Add sslrootcert=FILE",
            url.replace("right.crt", "wrong.crt"): "verify failed.*Add sslrootcert=FILE",
            url.replace("127.0.0.1", "localhost") + "&hostaddr=127.0.0.1": "as its certificate",
        }.items():
            with pytest.raises(Unavailable, match=message):
                Store(faulty, tmp_path / "key").exists("mei")
