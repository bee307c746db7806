"""The keys by which labels, activity, queues and the baseline refer to runs, and which outlive the runs."""

import secrets

from annotator.store.database import Database
from annotator.store.people import let_go_of_run


def keys_of_deleted(db: Database, name: str) -> list[str]:
    """The deleted runs of that name, the last deleted first."""
    # A run that was deleted before runs had keys has no row. Its labels hold its name in place of a key.
    sql = """SELECT key, time FROM data.deleted_runs WHERE name = $name
        UNION ALL SELECT key, NULL FROM mentioned_runs WHERE key = $name AND key NOT IN (SELECT key FROM run_names)
        ORDER BY time DESC NULLS LAST"""
    return [key for key, _ in db.rows(sql, {"name": name})]


def take_key(db: Database, name: str) -> str:
    """For a new run. Imported under a deleted run's name, it takes that run's key, and so owns its labels again."""
    for key in keys_of_deleted(db, name):
        let_go_of_run(db, key)
        db.execute("DELETE FROM data.deleted_runs WHERE key = ?", [key])
        return key
    return secrets.token_hex(8)


def forget_unmentioned(db: Database) -> None:
    """After a purge, a deleted run's name stays only if some label still needs it."""
    db.execute("DELETE FROM data.deleted_runs WHERE key NOT IN (SELECT key FROM mentioned_runs)")
