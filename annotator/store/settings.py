"""The team's settings. The last value of each name holds."""

import json
from typing import Any

from annotator.model.causes import CauseBook
from annotator.model.labels import now
from annotator.store.database import Database


def setting(db: Database, name: str, default: Any = None) -> Any:
    value = db.value("SELECT arg_max(value, seq) FROM labels.settings WHERE name = ?", [name])
    return default if value is None else json.loads(value)


def put_setting(db: Database, name: str, value: Any) -> None:
    with db.label_lock:
        db.insert(
            "labels.settings", [{"name": name, "value": json.dumps(value, ensure_ascii=False), "time": now()}]
        )


def cause_book(db: Database) -> CauseBook:
    return CauseBook(**setting(db, "causes", {}))
