"""The team's settings. They are read on every request, so they are also kept in memory."""

import json
from typing import Any

from annotator.model.causes import CauseBook
from annotator.store.database import Database


def setting(db: Database, name: str, default: Any = None) -> Any:
    if db.settings is None:
        with db.label_lock, db.transaction():
            db.settings = dict(db.rows("SELECT name, value FROM labels.settings"))
    return json.loads(db.settings[name]) if name in db.settings else default


def put_setting(db: Database, name: str, value: Any) -> None:
    setting(db, name)
    text = json.dumps(value, ensure_ascii=False)
    with db.label_lock:
        with db.transaction():
            db.execute("DELETE FROM labels.settings WHERE name = ?", [name])
            db.insert("labels.settings", [{"name": name, "value": text}])
        db.settings = {**(db.settings or {}), name: text}
        db.generation += 1


def cause_book(db: Database) -> CauseBook:
    return CauseBook(**setting(db, "causes", {}))
