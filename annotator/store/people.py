"""People, queues and the audit log."""

from collections.abc import Iterable
from dataclasses import asdict, replace
from typing import Any

from annotator.model.labels import OWNER, now
from annotator.model.people import Person, Queue
from annotator.store.database import Database
from annotator.store.settings import put_setting, setting
from annotator.store.spool import Spool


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
    spool = Spool(db, "labels.assignments")
    for id_, quota in quotas.items():
        spool.add({"queue": queue, "question_id": id_, "quota": quota, "is_check": id_ in checks})
    with db.label_lock, db.transaction():
        db.execute("DELETE FROM labels.assignments WHERE queue = ?", [queue])
        spool.load()


def record(db: Database, who: str, action: str, detail: str = "") -> None:
    with db.label_lock:
        db.insert("labels.audit", [{"time": now(), "who": who, "action": action, "detail": detail}])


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
