"""Several writes to labels.duckdb as one commit, so that a kill or a full disk leaves all of them or none."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from annotator.store.database import Database, Row, json_list, listed, sql_literal


@dataclass
class Commit:
    # By table.
    rows: dict[str, list[Row]] = field(default_factory=lambda: defaultdict(list))
    # Each as JSON, by name.
    settings: dict[str, str] = field(default_factory=dict)
    # Statements that run before the rows are inserted.
    deletions: list[str] = field(default_factory=list)

    def delete(self, table: str, column: str, values: list[str]) -> None:
        self.deletions.append(
            f"DELETE FROM {table} WHERE {column} IN {listed(sql_literal(json_list(values)))}"
        )


def open_commit(db: Database) -> Commit | None:
    """The one that this thread is gathering."""
    return getattr(db.threads, "commit", None)


@contextmanager
def one_commit(db: Database) -> Iterator[Commit]:
    """Gathers writes, and commits them at the end. Inside another `one_commit`, it adds to that one.

    Until then queries do not find the rows, though `setting` returns the new settings to this thread.
    """
    if outer := open_commit(db):
        yield outer
        return
    with db.label_lock:
        commit = db.threads.commit = Commit()
        try:
            yield commit
        finally:
            db.threads.commit = None
        if commit.settings:
            commit.delete("labels.settings", "name", list(commit.settings))
            commit.rows["labels.settings"] = [{"name": n, "value": v} for n, v in commit.settings.items()]
        db.commit_rows(commit.rows, commit.deletions)
        if commit.settings and db.settings is not None:
            db.settings = db.settings | commit.settings
        if commit.settings or commit.rows["labels.edits"]:
            db.generation += 1
        db.note_count += sum(row["kind"] == "note" for row in commit.rows["labels.label_history"])
