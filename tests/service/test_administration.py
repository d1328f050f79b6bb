import pytest

from dialogauth.domain.errors import BadInput, Locked, Unavailable, UnknownUser
from dialogauth.domain.evidence import Outcome
from dialogauth.service.admin import users as administration
from dialogauth.service.home import Home
from dialogauth.store import audit
from dialogauth.store.audit import Selection
from dialogauth.store.tables import SCHEMA
from tests.stores import enrol, entries_of, lock_out, make_profile, make_recordings, sql, wait_of


def statuses(home):
    return {summary.user: summary.status for summary in administration.list_users(home)}


def test_the_list_shows_everyone_of_whom_anything_is_kept(either_home, either_store):
    for user in ("active", "locked", "disabled", "damaged"):
        enrol(either_store, user)
    lock_out(either_store, "locked")
    administration.set_disabled(either_home, "disabled", True)
    sql(either_store, "UPDATE accounts SET sealed = ? WHERE name = 'damaged'", b"x")
    either_store.save_draft("unfinished", b"", [])
    listed = statuses(either_home)
    assert list(listed) == list(listed.values()) == sorted(listed)
    assert len(listed) == 5

    for user in listed:
        administration.delete(either_home, user)
    assert statuses(either_home) == {}


def test_nothing_but_enable_lets_a_disabled_user_in(either_home, either_store):
    enrol(either_store)
    administration.set_disabled(either_home, "mei", True)
    code = enrol(either_store, replace=True)[0]
    administration.unlock(either_home, "mei")
    assert wait_of(either_store) is None
    with pytest.raises(Locked, match="disabled"):
        either_store.redeem("mei", code, "test")
    administration.set_disabled(either_home, "mei", False)
    assert either_store.redeem("mei", code, "test")


def test_unlock_clears_both_waits_and_the_pins(either_home, either_store):
    code = enrol(either_store)[0]
    either_store.begin_attempt("mei", "test").pin("birthday")
    for _ in range(4):
        either_store.begin_attempt("mei", "test")
    for _ in range(5):
        either_store.redeem("mei", "wrong", "test")
    administration.unlock(either_home, "mei")
    assert either_store.begin_attempt("mei", "test").pinned == ()
    assert either_store.redeem("mei", code, "test")


def test_new_codes_cancel_the_old(either_home, either_store):
    old = enrol(either_store)
    new = administration.issue_codes(either_home, "mei")
    assert [bool(either_store.redeem("mei", codes[0], "test")) for codes in (old, new)] == [
        False,
        True,
    ]


def test_show_notices_a_damaged_recording(either_home, either_store):
    enrol(either_store)
    assert administration.describe(either_home, "mei").recordings == 2
    sql(either_store, "DELETE FROM recordings WHERE number = 1")
    with pytest.raises(Unavailable, match="recording"):
        administration.describe(either_home, "mei")


def test_delete_leaves_no_piece_of_any_record_in_the_file(home_folder):
    home, pieces = Home(), set()
    store, tables = home.store, SCHEMA.keys() - {"store_format", "audit"}
    enrol(store, "ken")
    for step in (
        lambda: store.add(make_profile(), make_recordings(size=30_000)),
        lambda: store.begin_attempt("mei", "test").pin("birthday"),
        lambda: store.save_draft("mei", b"state", make_recordings(size=9000)),
    ):
        step()
        for table in tables:
            for (sealed,) in sql(store, f"SELECT sealed FROM {table} WHERE name = 'mei'"):
                pieces |= {sealed[at : at + 16] for at in range(0, len(sealed) - 16, 64)}
    administration.delete(home, "mei")
    audit.erase(store.vault, Selection(user="mei"))
    left = b"".join(path.read_bytes() for path in home_folder.iterdir())
    assert len(pieces) > 1000
    assert not [piece for piece in pieces if piece in left]
    assert b"meienrolled" not in left
    assert store.profile("ken") == make_profile("ken")
    with pytest.raises(UnknownUser):
        administration.delete(home, "mei")


def test_an_unfinished_addition_can_be_erased_alone(either_home, either_store):
    enrol(either_store)
    either_store.save_draft("mei", b"state", make_recordings())
    assert administration.describe(either_home, "mei").unfinished_enrolment
    administration.delete_unfinished(either_home, "mei")
    assert either_store.draft("mei") is None
    assert either_store.exists("mei")
    with pytest.raises(BadInput, match="no unfinished"):
        administration.delete_unfinished(either_home, "mei")


def test_the_trail_tells_the_whole_story_across_pages(either_home, either_store, monkeypatch):
    monkeypatch.setattr(audit, "_PAGE", 2)
    code = enrol(either_store)[0]
    enrol(either_store, "ken")
    for outcome in (Outcome.ACCEPT, Outcome.REJECT):
        either_store.begin_attempt("mei", "login").finish(outcome, 3)
    either_store.redeem("mei", code, "login")
    administration.delete(either_home, "mei")

    def events(**selection):
        return " ".join(entry.event for entry in entries_of(either_store, **selection))

    assert events(user="mei") == (
        "enrolled started accepted started rejected code-accepted deleted"
    )
    assert events(events=("accepted", "rejected", "enrolled"), last=3) == (
        "enrolled accepted rejected"
    )
    assert audit.erase(either_store.vault, Selection(user="mei")) == 7
    assert audit.erase(either_store.vault, Selection()) == 1
    assert events() == "audit-erased audit-erased"
