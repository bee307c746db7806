"""Frozen versions of the question set. Versions share the lines that they have in common."""

import json
from collections.abc import Iterable, Iterator
from typing import Any, TypedDict

from annotator.model.labels import now
from annotator.model.messages import AnnotatorError, quoted
from annotator.store.database import Database
from annotator.store.spool import Spool
from annotator.text.hashes import digest, number_of


class Version(TypedDict):
    name: str
    hash: str
    time: str
    questions: int


def asked_hash(db: Database) -> str:
    """A hash of which questions the set holds, whatever their gold."""
    sql = "SELECT coalesce(lower(hex(bit_xor(md5_number_lower(id || key)))), '0') FROM current_questions"
    return str(db.value(sql))


def list_versions(db: Database) -> list[Version]:
    rows = db.rows("SELECT name, hash, time, len(members) FROM data.versions ORDER BY time")
    return [
        {"name": n, "hash": h, "time": f"{time:%Y-%m-%d %H:%M}Z", "questions": size}
        for n, h, time, size in rows
    ]


def line_text(line: dict[str, Any]) -> str:
    return json.dumps(line, ensure_ascii=False, sort_keys=True)


def store_version(db: Database, name: str, lines: Iterable[dict[str, Any]]) -> None:
    spool, members = Spool(db, "data.version_lines"), []
    for text in map(line_text, lines):
        members.append(number_of(text))
        spool.add({"hash": members[-1], "line": text})
    content = digest(*map(str, sorted(members)))[:12]
    known = db.value("SELECT hash FROM data.versions WHERE name = ?", [name])
    if known:
        spool.discard()
        if known != content:
            raise AnnotatorError(
                "A version named {name} exists, and is frozen. Choose another name.", name=quoted(name)
            )
        return
    with db.transaction():
        spool.load(where="hash NOT IN (SELECT hash FROM data.version_lines)")
        db.insert(
            "data.versions",
            [{"name": name, "hash": content, "asked": asked_hash(db), "time": now(), "members": members}],
        )


def version_lines(db: Database, name: str) -> Iterator[dict[str, Any]]:
    names = [version["name"] for version in list_versions(db)]
    if name not in names:
        raise AnnotatorError(
            "There is no version named {name}. The versions are: {versions}.",
            name=quoted(name),
            versions=", ".join(map(quoted, names)) or "–",
        )
    sql = """SELECT line FROM (SELECT unnest(members) AS hash, generate_subscripts(members, 1) AS place
        FROM data.versions WHERE name = ?) JOIN data.version_lines USING (hash) ORDER BY place"""
    return (json.loads(line) for (line,) in db.stream(sql, [name]))


def versions_answered(db: Database) -> dict[int, str]:
    """For each run: the last version frozen before it with the same questions, else the first after, else a hash."""
    return dict(
        db.rows(
            """SELECT id, coalesce(arg_max(v.name, v.time) FILTER (v.time <= r.time), arg_min(v.name, v.time),
                '#' || any_value(r.asked)[:8])
            FROM data.runs r LEFT JOIN data.versions v USING (asked) GROUP BY id"""
        )
    )
