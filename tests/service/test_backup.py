import stat

import pytest

from dialogauth.domain.errors import BadInput
from dialogauth.service.admin import backup
from dialogauth.service.admin import users as administration
from dialogauth.service.home import Home
from dialogauth.store.keyfile import create_key
from tests.stores import (
    enrol,
    entries_of,
    lock_out,
    make_profile,
    make_recordings,
    sql,
    update,
    wait_of,
)

PASSPHRASE = "café 紫色 horse battery"


@pytest.fixture
def source(tmp_path):
    home = Home(tmp_path / "source")
    enrol(home.store, "陳大文")
    return home


def test_a_backup_moves_everything_to_another_database_and_key(source, either_home, tmp_path):
    code = enrol(source.store)[0]
    lock_out(source.store)
    entries = entries_of(source.store)
    backup.back_up(source, file := tmp_path / "backup")
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert "陳大文".encode() not in file.read_bytes()

    backup.restore(either_home, file, source.store.vault.key_file, replace=False)
    store = either_home.store
    assert store.vault.key_file.read_text() != source.store.vault.key_file.read_text()
    assert entries_of(store)[:-1] == entries
    assert store.profile("陳大文") == make_profile("陳大文")
    assert store.recordings("mei") == make_recordings()
    assert wait_of(store) > 0
    assert store.redeem("mei", code, "test")


def test_going_back_revives_no_code_lifts_no_lock_and_loses_no_entry(either_home, tmp_path):
    store = either_home.store
    code = enrol(store)[0]
    enrol(store, "ken")
    backup.back_up(either_home, file := tmp_path / "backup")
    store.redeem("mei", code, "test")
    update(store, make_profile(fingerprint="second"), make_recordings())
    lock_out(store)
    enrol(store, "ken", replace=True)
    administration.set_disabled(either_home, "ken", True)
    enrol(store, "newcomer")
    entries = entries_of(store)
    with pytest.raises(BadInput, match="--replace"):
        backup.restore(either_home, file, None, replace=False)

    backup.restore(either_home, file, None, replace=True)
    assert entries_of(store)[:-2] == entries
    assert (store.profile("mei"), store.recordings("mei")) == (make_profile(), make_recordings())
    assert not store.exists("newcomer")
    assert wait_of(store) > 0
    assert wait_of(store, "ken") is None
    assert not store.redeem("mei", code, "test")


def test_a_backup_with_any_byte_changed_or_cut_restores_nothing(source, tmp_path, home_folder):
    backup.back_up(source, file := tmp_path / "backup")
    whole = file.read_bytes()
    for at in range(0, len(whole), 7):
        for spoilt in (whole[:at], whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]):
            file.write_bytes(spoilt)
            with pytest.raises(BadInput):
                backup.restore(Home(), file, source.store.vault.key_file, replace=True)
    assert not home_folder.exists()


def test_restore_says_what_is_wrong(source, tmp_path):
    backup.back_up(source, file := tmp_path / "backup")
    with pytest.raises(BadInput, match="no key"):
        backup.restore(Home(), file, None, replace=False)
    create_key(tmp_path / "other.key")
    with pytest.raises(BadInput, match="does not open with this key"):
        backup.restore(Home(), file, tmp_path / "other.key", replace=False)
    with pytest.raises(BadInput, match="dialogauth restore"):
        backup.import_user(Home(), file, PASSPHRASE, replace=False)
    file.write_bytes(file.read_bytes().replace(b"backup 1", b"backup 2"))
    with pytest.raises(BadInput, match="newer"):
        backup.restore(source, file, None, replace=True)


def test_a_backup_overwrites_nothing(source):
    with pytest.raises(BadInput, match="exists"):
        backup.back_up(source, source.store.vault.key_file)
    assert source.store.exists("陳大文")


def test_one_damaged_user_does_not_cost_the_others_their_backup(source, tmp_path):
    enrol(source.store)
    sql(source.store, "DELETE FROM profiles WHERE name = 'mei'")
    assert backup.back_up(source, tmp_path / "backup").damaged == ["mei"]
    assert backup.check_backup(source, tmp_path / "backup", None).users == ["陳大文"]


def test_an_export_opens_elsewhere_only_with_its_passphrase(source, tmp_path):
    file, home = tmp_path / "export", Home()
    with pytest.raises(BadInput, match="at least 12"):
        backup.export_user(source, "陳大文", file, "short")
    backup.export_user(source, "陳大文", file, PASSPHRASE)
    with pytest.raises(BadInput, match="passphrase"):
        backup.import_user(home, file, PASSPHRASE + "!", replace=False)
    with pytest.raises(BadInput, match="not 'mei'"):
        backup.import_user(home, file, PASSPHRASE, replace=False, expected="mei")
    assert backup.import_user(home, file, PASSPHRASE.replace("é", "e\u0301"), replace=False).users
    assert home.store.profile("陳大文") == make_profile("陳大文")
    with pytest.raises(BadInput, match="--replace"):
        backup.import_user(home, file, PASSPHRASE, replace=False)
