"""Giving every accepted question a split, once the project has one."""

from collections.abc import Iterator
from contextlib import contextmanager

from annotator.model.splits import assign_splits
from annotator.store.database import Database, json_list
from annotator.store.settings import setting

_PENDING = "split.pending"


def extend_split(db: Database) -> None:
    """Splits are written into the questions, not as edits: there may be one for each, and a file may overrule them."""
    if policy := setting(db, "split"):
        with db.import_lock:
            strata = db.rows(
                """SELECT id, concat_ws('|', body ->> 'type', body ->> 'difficulty', body ->> 'answerable'),
                body ->> 'split' FROM current_questions"""
            )
            db.execute(
                """UPDATE data.questions SET body = json_merge_patch(body, json_object('split', pair[2]))
                FROM (SELECT unnest(from_json(?, '[["VARCHAR"]]')) AS pair) WHERE id = pair[1]""",
                [json_list(assign_splits(strata, **policy).items())],
            )


@contextmanager
def then_extending_split(db: Database) -> Iterator[None]:
    """Around a commit to labels.duckdb that leaves questions without a split.

    The splits go to data.duckdb in a second commit. After a kill between the two, the next process makes that one.
    """
    with db.import_lock:
        (db.folder / _PENDING).touch(mode=0o600)
        yield
        finish_split(db)


def finish_split(db: Database) -> None:
    if (db.folder / _PENDING).exists():
        with db.import_lock:
            extend_split(db)
            (db.folder / _PENDING).unlink(missing_ok=True)
