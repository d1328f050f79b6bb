import stat
import subprocess
import sys
import unicodedata
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dialogauth.domain.errors import BadInput, Unavailable, UnknownUser
from dialogauth.service.home import Home
from dialogauth.store.names import user_name
from tests.stores import ANSWERS, account_of, enrol, files_in, make_profile, make_recordings, update

NAMES = [
    "陳美玲",
    "𨋢仔",
    "Zoë O'Neil",
    "مریم\u200cزاده",
    "../../x",
    "a'; DROP TABLE audit;--",
    "%s?",
]


def test_a_profile_comes_back_as_it_went_in_under_any_name(either_store):
    for user in NAMES:
        enrol(either_store, user)
    for user in NAMES:
        typed = unicodedata.normalize("NFD", user)
        assert either_store.profile(typed) == make_profile(user)
        assert list(either_store.profile(typed).secrets) == list(ANSWERS)
        assert either_store.recordings(typed) == make_recordings(user)


@pytest.mark.parametrize(
    "typed", ["", "  ", "a\nb", "a\0", "\x1b[2J", "\u202emei", "\udcff", "x" * 65]
)
def test_a_name_that_cannot_be_shown_is_refused(typed):
    with pytest.raises(BadInput) as refusal:
        user_name(typed)
    assert str(refusal.value).isprintable()


@given(st.text())
def test_a_name_has_one_spelling(typed):
    try:
        name = user_name(typed)
    except BadInput:
        return
    assert user_name(name) == user_name(unicodedata.normalize("NFD", name)) == name


def test_enrolling_twice_needs_replace(either_store):
    first_codes = enrol(either_store)
    second = make_profile(fingerprint="second")
    with pytest.raises(BadInput, match=r"--add.*--replace"):
        either_store.add(second, [])
    assert either_store.profile("mei").fingerprint == "first"

    either_store.add(second, make_recordings(count=1), replace=True)
    assert either_store.profile("mei") == second
    assert len(either_store.recordings("mei")) == 1
    assert not either_store.redeem("mei", first_codes[0], "test")


def test_an_update_keeps_codes_failures_and_earlier_recordings(either_store):
    codes = enrol(either_store)
    either_store.begin_attempt("mei", "test").pin("birthday")
    update(either_store, make_profile(fingerprint="second"), make_recordings("later", 1))
    assert either_store.profile("mei").fingerprint == "second"
    assert either_store.recordings("mei") == make_recordings() + make_recordings("later", 1)
    account = account_of(either_store)
    assert (account.logins.failures, account.pinned) == (1, ("birthday",))
    assert either_store.redeem("mei", codes[0], "test")


def test_a_slow_rebuild_cannot_bring_back_a_replaced_profile(either_store):
    enrol(either_store)

    def slow(profile, recordings):
        either_store.add(make_profile(fingerprint="second"), recordings, replace=True)
        return profile

    with pytest.raises(Unavailable, match="afresh"):
        either_store.revise(either_store.reservation("mei"), slow)
    assert either_store.profile("mei").fingerprint == "second"


def test_a_draft_gathers_recordings_until_the_enrolment_ends(either_store):
    takes, reservation = make_recordings(count=3), either_store.reservation("mei")
    either_store.save_draft("mei", b"one", takes[:1], reservation)
    either_store.save_draft("mei", b"two", takes, reservation)
    assert either_store.draft("mei") == (b"two", takes)
    assert not either_store.exists("mei")
    enrol(either_store)
    assert either_store.draft("mei") is None

    reservation = either_store.reservation("mei")
    either_store.save_draft("mei", b"adding", takes, reservation)
    update(either_store, make_profile(), takes)
    assert either_store.draft("mei") == (b"adding", takes)
    either_store.revise(reservation, lambda profile, _: profile, takes)
    assert either_store.draft("mei") is None


def test_nothing_is_created_until_there_is_something_to_keep(home_folder):
    store = Home().store
    assert not store.exists("mei")
    assert store.draft("mei") is None
    store.discard_draft(store.reservation("mei"))
    for call in (
        lambda: store.profile("mei"),
        lambda: update(store, make_profile()),
        lambda: store.begin_attempt("mei", "test"),
        lambda: store.redeem("mei", "code", "test"),
    ):
        with pytest.raises(UnknownUser):
            call()
    assert not home_folder.exists()


def test_reading_changes_no_byte(home_folder):
    store = Home().store
    enrol(store)
    before = files_in(home_folder)
    store.exists("mei"), store.profile("mei"), store.recordings("mei"), store.draft("mei")
    assert files_in(home_folder) == before


def test_files_are_private_and_hold_no_secret_in_the_clear(home_folder):
    store = Home().store
    codes = enrol(store)
    store.save_draft("ken", b"a typed answer", make_recordings("ken"))
    store.begin_attempt("mei", "test").pin("staff-id")
    store.redeem("mei", codes[0], "test")
    files = files_in(home_folder)
    assert {stat.S_IMODE(path.stat().st_mode) for path in files} == {0o600}
    assert stat.S_IMODE(home_folder.stat().st_mode) == 0o700
    for secret in (*ANSWERS, *ANSWERS.values(), *codes, "voiceprint", "take 0", "typed answer"):
        assert secret.encode() not in b"".join(files.values())


def test_threads_that_race_to_create_the_store_share_one_key(either_store):
    users = [f"user {number}" for number in range(8)]
    with ThreadPoolExecutor(len(users)) as threads:
        list(threads.map(lambda user: enrol(either_store, user), users))
    assert [either_store.profile(user).user for user in users] == users


def test_listing_users_loads_no_heavy_library():
    enrol(Home().store)
    program = (
        "import sys; from dialogauth.cli.main import dialogauth;"
        "dialogauth.main(['users', 'list'], standalone_mode=False);"
        "assert not {'numpy', 'psycopg', 'rich', 'textual'} & sys.modules.keys()"
    )
    assert b"mei" in subprocess.check_output([sys.executable, "-c", program])
