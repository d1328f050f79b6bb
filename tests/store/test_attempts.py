import pytest

from dialogauth.domain.errors import Locked, Unavailable, UnknownUser
from dialogauth.domain.evidence import Outcome
from dialogauth.service.admin import users as administration
from dialogauth.service.home import Home
from dialogauth.store.lockout import LONGEST_DELAY, Lockout
from tests.stores import account_of, enrol, entries_of, lock_out, wait_of

YEAR = 365 * 86_400


@pytest.fixture
def store(either_store):
    enrol(either_store)
    return either_store


def test_five_failures_start_a_wait_that_doubles_and_survives_a_restart(store, store_clock):
    enrol(store, "ken")
    lock_out(store)
    for wait in (30, 60, 120, 240):
        assert wait_of(Home().store) == wait
        store_clock.now += wait - 1
        assert wait_of(store) == 1
        store_clock.now += 1
        assert wait_of(store) == 0
    assert wait_of(store, "ken") == 0


def test_the_wait_stops_growing_at_a_day():
    assert Lockout(failures=10_000, latest=5.0).wait(5.0) == LONGEST_DELAY


def test_the_wait_runs_from_the_end_of_the_attempt(store, store_clock):
    attempts = [store.begin_attempt("mei", "test") for _ in range(5)]
    store_clock.now += 40
    attempts[-1].finish(Outcome.REJECT, 6)
    assert wait_of(store) == 30


def test_a_clock_set_back_neither_lifts_the_lock_nor_holds_it_for_a_year(store, store_clock):
    lock_out(store)
    store_clock.now -= YEAR
    assert wait_of(store) == 30
    store_clock.now += 30
    assert wait_of(store) == 0
    assert wait_of(store) == 60


def test_a_clock_set_back_and_put_right_lifts_nothing(store, store_clock):
    store.begin_attempt("mei", "test")
    store_clock.now -= YEAR
    for _ in range(4):
        store.begin_attempt("mei", "test")
    assert wait_of(store) == 30
    store_clock.now += YEAR + 1
    assert wait_of(store) == 29


@pytest.mark.parametrize("outcome", [Outcome.REJECT, Outcome.UNDECIDED, None])
def test_only_acceptance_clears_failures_and_pins(store, outcome):
    attempt = store.begin_attempt("mei", "test")
    assert [attempt.pin(id_) for id_ in ("birthday", "staff-id", "birthday")][-1] == "birthday"
    if outcome:
        attempt.finish(outcome, 2)
    again = store.begin_attempt("mei", "test")
    assert again.pinned == ("birthday", "staff-id")
    assert account_of(store).logins.failures == 2

    again.finish(Outcome.ACCEPT, 2)
    assert account_of(store).logins.failures == 0
    assert store.begin_attempt("mei", "test").pinned == ()


def test_parallel_attempts_cannot_shop_for_questions(store):
    first, second = (store.begin_attempt("mei", "test") for _ in range(2))
    assert first.pin("staff-id") == "staff-id"
    assert second.pin("favourite-colour") == "staff-id"
    assert second.pin("birthday") == "birthday"
    assert first.pin("favourite-colour") == "birthday"


@pytest.mark.parametrize(
    ("change", "error"),
    [
        (lambda home: administration.set_disabled(home, "mei", True), Locked),
        (lambda home: administration.delete(home, "mei"), UnknownUser),
        (lambda home: enrol(home.store, replace=True), Unavailable),
    ],
)
def test_a_login_under_way_fails_if_the_account_changes(store, either_home, change, error):
    attempt = store.begin_attempt("mei", "test")
    change(either_home)
    with pytest.raises(error):
        attempt.finish(Outcome.ACCEPT, 2)
    assert entries_of(store)[-1].event == "refused"


def test_a_rejected_attempt_cannot_be_accepted_afterwards(store):
    attempt = store.begin_attempt("mei", "test")
    attempt.finish(Outcome.REJECT, 2)
    with pytest.raises(Unavailable):
        attempt.finish(Outcome.ACCEPT, 2)
    assert account_of(store).logins.failures == 1


def test_a_code_works_once_however_it_is_typed_and_lifts_the_voice_lock(either_store):
    codes, others = enrol(either_store), enrol(either_store, "ken")
    full_width = "".join(chr(ord(char) + 0xFEE0) for char in codes[1])
    look_alike = codes[2].replace("0", "o").replace("1", "l")
    lock_out(either_store)
    assert not either_store.redeem("mei", others[0], "test")
    for typed in (f" {codes[0].lower().replace('-', ' ')}\n", full_width, look_alike):
        assert either_store.redeem("mei", typed, "test")
        assert not either_store.redeem("mei", typed, "test")
    assert wait_of(either_store) == 0


def test_wrong_codes_lock_out_even_the_right_one(either_store, store_clock):
    codes = enrol(either_store)
    for wrong in ("", "-", codes[0][:-1], codes[0] + "0", "\udcff"):
        assert not either_store.redeem("mei", wrong, "test")
    with pytest.raises(Locked, match="30 s"):
        either_store.redeem("mei", codes[0], "test")
    store_clock.now += 30
    assert either_store.redeem("mei", codes[0], "test")


def test_a_name_that_is_not_enrolled_is_not_written_down(store):
    with pytest.raises(UnknownUser):
        store.begin_attempt("my password", "test")
    entry = entries_of(store)[-1]
    assert (entry.user, entry.event, entry.detail) == ("", "refused", "unknown user")
