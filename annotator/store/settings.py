"""The team's settings. They are read on every request, so they are also kept in memory."""

import json
from typing import Any

from annotator.model.causes import CauseBook
from annotator.store.commits import one_commit, open_commit
from annotator.store.database import Database


def setting(db: Database, name: str, default: Any = None) -> Any:
    if (commit := open_commit(db)) and name in commit.settings:
        return json.loads(commit.settings[name])
    if db.settings is None:
        with db.label_lock, db.transaction():
            db.settings = dict(db.rows("SELECT name, value FROM labels.settings"))
    return json.loads(db.settings[name]) if name in db.settings else default


def put_setting(db: Database, name: str, value: Any) -> None:
    with one_commit(db) as commit:
        commit.settings[name] = json.dumps(value, ensure_ascii=False)


def cause_book(db: Database) -> CauseBook:
    return CauseBook(**setting(db, "causes", {}))
