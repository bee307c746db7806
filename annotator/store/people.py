"""People, queues and the audit log."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from typing import Any

from annotator.model.labels import OWNER, now
from annotator.model.people import Person, Queue
from annotator.store.commits import one_commit
from annotator.store.database import STORAGE_FAULTS, Database
from annotator.store.settings import put_setting, setting


def people(db: Database) -> dict[str, Person]:
    stored = setting(db, "people", {})
    return {OWNER: Person(OWNER, "owner")} | {
        name: Person(name, p["role"], tuple(p["groups"]), p["email"], tuple(p["links"]))
        for name, p in stored.items()
    }


def put_people(db: Database, everyone: Iterable[Person]) -> None:
    put_setting(db, "people", {person.name: asdict(person) for person in everyone})


def queues(db: Database) -> dict[str, Queue]:
    return {name: Queue(**queue) for name, queue in setting(db, "queues", {}).items()}


def put_queues(db: Database, all_queues: Iterable[Queue]) -> None:
    put_setting(db, "queues", {queue.name: asdict(queue) for queue in all_queues})


def assign(db: Database, queue: str, quotas: dict[str, int], checks: set[str]) -> None:
    with one_commit(db) as commit:
        commit.delete("labels.assignments", "queue", [queue])
        commit.rows["labels.assignments"] += [
            {"queue": queue, "question_id": id_, "quota": quota, "is_check": id_ in checks}
            for id_, quota in quotas.items()
        ]


def record(db: Database, who: str, action: str, detail: str = "") -> None:
    with one_commit(db) as commit:
        commit.rows["labels.audit"].append({"time": now(), "who": who, "action": action, "detail": detail})


@contextmanager
def recorded_first(db: Database, who: str, action: str, detail: str) -> Iterator[None]:
    """Around a change to another file, which cannot share a commit with its entry in the audit log.

    A kill may then leave an entry without its change, but never a change without its entry.
    """
    entry = {"time": now(), "who": who, "action": action, "detail": detail}
    with one_commit(db) as commit:
        commit.rows["labels.audit"].append(entry)
    try:
        yield
    except BaseException:
        with db.label_lock, suppress(*STORAGE_FAULTS):  # The first fault is the one to report.
            db.execute(
                "DELETE FROM labels.audit WHERE (time, who, action, detail) = ($time, $who, $action, $detail)",
                entry,
            )
        raise


def audit_log(db: Database, count: int) -> list[dict[str, Any]]:
    rows = db.rows("SELECT time, who, action, detail FROM labels.audit ORDER BY time DESC LIMIT ?", [count])
    return [
        {"time": f"{t:%Y-%m-%d %H:%M:%S}Z", "who": who, "action": action, "detail": detail}
        for t, who, action, detail in rows
    ]


def let_go_of_run(db: Database, key: str) -> None:
    """Before a deleted run's key is taken again: the new run is not the baseline, and inherits no queue."""
    with db.label_lock:
        if setting(db, "baseline") == key:
            put_setting(db, "baseline", None)
        if any(queue.run == key and not queue.is_closed for queue in queues(db).values()):
            put_queues(db, (replace(q, is_closed=True) if q.run == key else q for q in queues(db).values()))
