"""Inserting many rows."""

import os
import tempfile
from contextlib import suppress
from pathlib import Path

from pydantic_core import to_json

from annotator.store.database import Database, Row


class Spool:
    """Rows gathered in a file and loaded in one statement, so memory stays flat however many there are."""

    def __init__(self, db: Database, table: str) -> None:
        self._db, self._table = db, table
        descriptor, self._path = tempfile.mkstemp(dir=db.scratch)
        self._file = os.fdopen(descriptor, "wb", buffering=1 << 18)
        self._longest = 0
        self.count = 0

    def add(self, *rows: Row) -> None:
        self._db.right_of_way.give()
        lines = b"\n".join([to_json(row, inf_nan_mode="null") for row in rows])
        self._file.write(lines + b"\n")
        self._longest = max(self._longest, len(lines))
        self.count += len(rows)

    def load(self, before: str = "", where: str = "true", columns: str = "*") -> None:
        """Inserts the `columns` of the rows that meet `where`. The statement `before` may read them as `{rows}`."""
        try:
            self._load(before, where, columns)
        finally:
            self.discard()

    def _load(self, before: str, where: str, selected: str) -> None:
        self._file.close()
        if self.count:
            columns = ", ".join(f"'{name}': '{type_}'" for name, type_ in self._db.types(self._table).items())
            # The reader takes a glob, so the marks of one in a folder's name are escaped.
            path = "".join(f"[{mark}]" if mark in "*?[" else mark for mark in self._path)
            rows = f"""read_json(?, format = 'newline_delimited', columns = {{{columns}}},
                hive_partitioning = false, maximum_object_size = {max(self._longest + 1, 1 << 22)})"""
            if before:
                self._db.execute(before.replace("{rows}", rows), [path])
            self._db.execute(
                f"INSERT INTO {self._table} BY NAME SELECT {selected} FROM {rows} WHERE {where}", [path]
            )

    def discard(self) -> None:
        with suppress(OSError):  # On a full disk its last rows do not fit, and it must go all the same.
            self._file.close()
        Path(self._path).unlink(missing_ok=True)
