"""The open files of a project: connections, transactions and inserts."""

import shutil
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import duckdb
from pydantic_core import to_json

from annotator.model.messages import AnnotatorError
from annotator.store.migrate import attach_current, attach_or_create
from annotator.store.right_of_way import RightOfWay

Row = Mapping[str, Any]
Parameters = Sequence[Any] | Mapping[str, Any]

SETTINGS = {
    "autoinstall_known_extensions": "false",
    "autoload_known_extensions": "false",
    "python_enable_replacements": "false",
    "storage_compatibility_version": "v1.4.0",
    "memory_limit": "256MB",
}
# What a server keeps of the blocks that it has read: enough for the lists, but not for the texts.
CACHE_BYTES, CACHE_BYTES_PER_RESPONSE = 24_000_000, 1000
# What a full disk, a read-only folder or a damaged file raises.
STORAGE_FAULTS = (
    duckdb.OutOfMemoryException,
    duckdb.IOException,
    duckdb.TransactionException,
    duckdb.FatalException,
    OSError,
)


def json_list(values: Iterable[Any]) -> str:
    """DuckDB binds one JSON string far faster than a Python list."""
    return to_json(list(values)).decode()


def sql_literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def listed(parameter: str = "?", of: str = "VARCHAR") -> str:
    """SQL for the members of a `json_list` parameter."""
    return f"""(SELECT unnest(from_json({parameter}, '["{of}"]')))"""


class Database:
    """The caller holds the project's lock. Each thread gets a cursor of its own."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.scratch = folder / "tmp"
        shutil.rmtree(self.scratch, ignore_errors=True)
        self.scratch.mkdir(mode=0o700, exist_ok=True)  # Windows keeps a file that anyone has open.
        self.label_lock = threading.RLock()
        self.import_lock = threading.RLock()
        self.score_lock = threading.RLock()
        self.right_of_way = RightOfWay()
        # Grows whenever questions, runs or settings change, which outdates what `caches` holds.
        self.generation = 0
        # Grows with each note, which may quote a restricted text.
        self.note_count = 0
        self.is_committing_import = False
        self.caches: dict[object, Any] = {}
        self.settings: dict[str, str] | None = None
        self._writer: duckdb.DuckDBPyConnection | None = None
        self._prepared: set[str] = set()
        self.threads = threading.local()
        self._types: dict[str, dict[str, str]] = {}
        self._connection = duckdb.connect(config={**SETTINGS, "temp_directory": str(self.scratch)})
        try:
            attach_current(self._connection, folder, "data")
            attach_current(self._connection, folder, "labels")
            attach_or_create(self._connection, folder / "scores.duckdb", "scores")
            self._connection.execute((Path(__file__).parent / "views.sql").read_text(encoding="utf-8"))
        except (duckdb.Error, AnnotatorError) as error:
            self._connection.close()
            raise AnnotatorError("Cannot open the project: {cause}", cause=error) from error
        self.project_id: str = self.value("SELECT id FROM data.project")

    def close(self) -> None:
        self.caches.clear()  # Lets go of the search index, whose files Windows cannot delete while they are mapped.
        self._connection.close()
        shutil.rmtree(self.scratch, ignore_errors=True)

    def forget(self) -> None:
        """Drops what memory holds of the files: they were replaced, or a commit that failed may be in their log."""
        self.caches.clear()
        self.settings = None
        self.generation += 1

    def shed_cache(self) -> None:
        """DuckDB keeps every block that it has read. A query that ran meanwhile could be out of memory."""
        [(held, responses)] = self.rows(
            """SELECT sum(memory_usage_bytes), (SELECT count(*) FROM data.responses)
            FROM duckdb_memory() WHERE tag = 'BASE_TABLE'"""
        )
        if held > CACHE_BYTES + responses * CACHE_BYTES_PER_RESPONSE:
            try:
                with suppress(duckdb.OutOfMemoryException):  # It has let go of all that it can by then.
                    self.execute(
                        f"SET memory_limit = '{CACHE_BYTES + responses * CACHE_BYTES_PER_RESPONSE // 2}B'"
                    )
            finally:
                self.execute(f"SET memory_limit = '{SETTINGS['memory_limit']}'")

    @property
    def cursor(self) -> duckdb.DuckDBPyConnection:
        if not hasattr(self.threads, "cursor"):
            self.threads.cursor = self._connection.cursor()
        cursor: duckdb.DuckDBPyConnection = self.threads.cursor
        return cursor

    def execute(self, sql: str, parameters: Parameters = ()) -> None:
        self.cursor.execute(sql, parameters)

    def rows(self, sql: str, parameters: Parameters = ()) -> list[Any]:
        return self.cursor.execute(sql, parameters).fetchall()

    def stream(self, sql: str, parameters: Parameters = ()) -> Iterator[Any]:
        """On a cursor of its own, so it sees only what is committed."""
        with self._connection.cursor() as cursor:
            cursor.execute(sql, parameters)
            while rows := cursor.fetchmany(2048):
                yield from rows

    def each_row(self, sql: str, parameters: Parameters = ()) -> Iterator[Any]:
        """Like `stream`, but it sees the open transaction. Run no other query until it is exhausted."""
        cursor = self.cursor.execute(sql, parameters)
        while rows := cursor.fetchmany(2048):
            yield from rows

    def value(self, sql: str, parameters: Parameters = ()) -> Any:
        rows = self.rows(sql, parameters)
        return rows[0][0] if rows else None

    def columns(self, sql: str, parameters: Parameters = ()) -> dict[str, Any]:
        return dict(self.cursor.execute(sql, parameters).fetchnumpy())

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """On a cursor of its own, so that one on another file can commit inside it."""
        outer = self.cursor
        with self._connection.cursor() as inner:
            self.threads.cursor = inner
            try:
                inner.begin()
                yield
                inner.commit()
            finally:
                self.threads.cursor = outer

    def types(self, table: str) -> dict[str, str]:
        """The columns that an insert must fill."""
        if table not in self._types:
            described = self.rows(f"DESCRIBE {table}")
            self._types[table] = {
                name: type_ for name, type_, _, _, default, _ in described if default is None
            }
        return self._types[table]

    def insert(self, table: str, rows: Sequence[Row]) -> None:
        """For a few rows. `Spool` is faster for many."""
        if rows:
            self.execute(self._insertion(table), [json_list(rows)])

    def _insertion(self, table: str) -> str:
        shape = json_list([self.types(table)])
        rows = f"SELECT unnest(from_json_strict($1::VARCHAR, '{shape}')) AS row"
        return f"INSERT INTO {table} BY NAME SELECT unnest(row) FROM ({rows})"

    def commit_rows(self, tables: Mapping[str, Sequence[Row]], first: Sequence[str]) -> None:
        """Runs the statements `first` and inserts, in a transaction of its own. The caller holds `label_lock`.

        Planning an insert costs more than running it, so the plans are kept. EXECUTE takes only literals.
        """
        writer = self._writer = self._writer or self._connection.cursor()
        script = [*first]
        try:
            for table, rows in tables.items():
                name = "into_" + table.replace(".", "_")
                if rows and name not in self._prepared:
                    writer.execute(f"PREPARE {name} AS {self._insertion(table)}")
                    self._prepared.add(name)
                for start in range(0, len(rows), 5000):
                    script.append(f"EXECUTE {name}({sql_literal(json_list(rows[start : start + 5000]))})")
            writer.execute(";".join(["BEGIN", *script, "COMMIT"]))
        except BaseException:
            self.close_writer()  # which rolls back
            raise

    def close_writer(self) -> None:
        writer, self._writer, self._prepared = self._writer, None, set()
        if writer:
            writer.close()
