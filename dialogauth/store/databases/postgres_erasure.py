"""Taking deleted rows out of PostgreSQL's files, without holding up logins.

A deletion notes its table in `erasures`, in the same transaction. The note goes only when the
server's catalogue shows a rewrite that kept nothing as old as the note.
"""

import time

import psycopg

from dialogauth.store.databases.erasure import ERASABLE, Obstacle, Remnant
from dialogauth.store.databases.interface import Row

# Logins queue behind a rewrite, and even behind its wait for the lock.
_LONGEST_WAIT, _LONGEST_REWRITE = "50ms", "500ms"
# A login that is under way is an obstacle too, but only for a moment.
_PAUSES = (0, 0.05, 0.1, 0.2)
_PASSING = (Obstacle.IN_USE, Obstacle.OLDER_SNAPSHOT)
Driver = psycopg.Connection[Row]


def pending_tables(driver: Driver) -> list[str]:
    if driver.execute("SELECT to_regclass('erasures')").fetchall() == [(None,)]:
        return []
    noted = {name for (name,) in driver.execute("SELECT name FROM erasures")}
    return [table for table in ERASABLE if table in noted]


def scrub(driver: Driver, *, pause_logins: bool) -> list[Remnant]:
    driver.execute(f"SET lock_timeout = '{_LONGEST_WAIT}'")
    driver.execute(f"SET statement_timeout = '{0 if pause_logins else _LONGEST_REWRITE}'")
    obstacles: dict[str, Obstacle | None] = dict.fromkeys(pending_tables(driver), Obstacle.IN_USE)
    for pause in _PAUSES:
        if tables := [table for table in obstacles if obstacles[table] in _PASSING]:
            time.sleep(pause)
            obstacles |= {table: _try_rewriting(driver, table) for table in tables}
    return [Remnant(table, obstacle) for table, obstacle in obstacles.items() if obstacle]


def _try_rewriting(driver: Driver, table: str) -> Obstacle | None:
    try:
        return _rewrite(driver, table)
    except psycopg.errors.LockNotAvailable:
        return Obstacle.IN_USE
    except psycopg.errors.QueryCanceled:
        return Obstacle.TOO_LARGE
    except psycopg.errors.InsufficientPrivilege:
        return Obstacle.NOT_OWNER
    except psycopg.Error:
        return Obstacle.FAILED


def _rewrite(driver: Driver, table: str) -> Obstacle | None:
    note = driver.execute(
        "SELECT xmin::text, pg_relation_filenode(name::regclass) FROM erasures WHERE name = %s",
        [table],
    ).fetchone()
    if note is None:
        return None  # Another machine has just done it.
    deletion, old_file = note
    _drop_samples(driver, table)
    driver.execute(f"VACUUM FULL {table}")
    # VACUUM FULL succeeds even where it skips the table, or copies the dead rows that someone
    # can still see. It sets relfrozenxid to the oldest transaction whose rows it had to keep.
    [(new_file, dropped)] = driver.execute(
        "SELECT relfilenode, age(relfrozenxid) < age(%s::xid) FROM pg_class "
        "WHERE oid = %s::regclass",
        [deletion, table],
    )
    if new_file == old_file:
        return Obstacle.NOT_OWNER
    if not dropped:
        return Obstacle.OLDER_SNAPSHOT
    # A deletion made meanwhile has renewed the note, which then stays.
    driver.execute("DELETE FROM erasures WHERE name = %s AND xmin = %s::xid", [table, deletion])
    return None


def _drop_samples(driver: Driver, table: str) -> None:
    """Setting a column's type, even to the same one, discards the planner's samples of it."""
    sampled = driver.execute(
        "SELECT attname FROM pg_stats WHERE schemaname = current_schema() "
        "AND tablename = %s AND attname = 'sealed'",
        [table],
    )
    if sampled.fetchall():
        driver.execute(
            f"ALTER TABLE {table} ALTER sealed TYPE BYTEA, ALTER sealed SET STATISTICS 0"
        )
