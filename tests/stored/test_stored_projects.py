import json
import re

import pytest

from annotator.model.labels import VALUES
from annotator.model.people import Person
from tests.driver import Driver
from tests.project.stored_text import note, originals
from tests.stored.make import CURRENT, HERE, VERSIONS, readings, unpacked
from tests.support import ROOT

ARCHIVES = sorted(HERE.glob("data*-labels*[0-9].tar.xz"))
REMEDY = "Run: python -m tests.stored.make"


def as_then(found, expected):
    """Without the fields that later releases added, and without a library's last digits."""
    if isinstance(expected, dict) and "latency_p95" in expected and isinstance(expected["latency_p95"], dict):
        # The first release gave latencies too narrow an interval.
        for name in ("latency_p50", "latency_p95"):
            found[name] |= {end: expected[name][end] for end in ("low", "high")}
    if isinstance(found, dict) and isinstance(expected, dict) and expected:
        return {name: as_then(found[name], expected[name]) for name in found if name in expected}
    if isinstance(found, list) and isinstance(expected, list) and len(found) == len(expected):
        return list(map(as_then, found, expected, strict=False))
    return expected if isinstance(found, float) and found == pytest.approx(expected) else found


@pytest.mark.parametrize("archive", ARCHIVES, ids=lambda archive: archive.name)
def test_it_opens_whole_and_takes_more_labels(archive, tmp_path, exported):
    project = unpacked(archive, tmp_path)
    expected = json.loads((tmp_path / "expected.json").read_text(encoding="utf-8"))
    with project:
        found = readings(project, tmp_path)
        for name in expected:
            assert as_then(found[name], expected[name]) == expected[name], name
        # The tab had got as far as 7, so its receipt must hold back the first of these.
        project.save("Ann", "tab", [note(7, "backups", "again", "old"), note(8, "refunds", "later", "old")])
        assert {"again", "later"} & {line["value"] for line in exported("labels", project)} == {"later"}


@pytest.mark.parametrize("archive", ARCHIVES, ids=lambda archive: archive.name)
def test_its_hidden_questions_stay_hidden_until_an_owner_opens_them(archive, tmp_path):
    with unpacked(archive, tmp_path) as project:

        def hidden():
            return sorted(json.loads(project.acting_as(Person("Bob")).hidden.questions))

        # The first draws on a restricted document, and the second on one that was purged.
        assert hidden() == ["contracts", "open"]
        project.purge(question="bare", confirm=True)
        assert hidden() == ["contracts", "open"]
        project.set_access([], document="draft")
        project.set_access([], question="open")  # Version 0.1 did not keep which document had restricted it.
        assert hidden() == ["contracts"]


def test_every_migration_has_a_stored_project():
    stored = {pair for archive in ARCHIVES for pair in re.findall(r"([a-z]+)(\d+)", archive.name)}
    assert stored == {(name, str(n + 1)) for name, latest in VERSIONS.items() for n in range(latest)}, REMEDY


def test_no_migration_was_changed_after_its_project_was_stored(tmp_path):
    def schema(project):
        with project:
            return project.db.rows(
                """SELECT database_name, table_name, column_name, data_type, is_nullable FROM duckdb_columns()
                WHERE database_name IN ('data', 'labels') ORDER BY ALL"""
            )

    assert schema(unpacked(CURRENT, tmp_path)) == schema(Driver(tmp_path / "fresh")), REMEDY


def test_the_latest_has_every_table_setting_and_kind_of_label(tmp_path):
    tables = originals(unpacked(CURRENT, tmp_path))
    assert [name for name, rows in tables.items() if not rows] == []
    code = "".join(file.read_text(encoding="utf-8") for file in (ROOT / "annotator").rglob("*.py"))
    assert set(re.findall(r'put_setting\(\s*[\w.]+, "(.+?)"', code)) <= set(
        dict(tables["labels", "settings"])
    )
    assert set(VALUES) <= {cell for row in tables["labels", "label_history"] for cell in map(str, row)}
