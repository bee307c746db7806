"""A released project whose runs give only ids. `make_ids.py` tells what it holds and how it was made."""

import json
import tarfile

import pytest

from tests.driver import Driver
from tests.stored.make_ids import (
    ARCHIVE,
    INSIDER,
    OUTSIDER,
    RUNS,
    import_exports,
    metrics_of,
    readings,
    visible_to,
)
from tests.stored.test_stored_projects import as_then


@pytest.fixture
def expected(tmp_path):
    """Unpacks the archive, so that the `project` fixture opens the stored project."""
    with tarfile.open(ARCHIVE) as files:
        files.extractall(tmp_path, filter="data")
    return json.loads((tmp_path / "expected.json").read_text(encoding="utf-8"))


def assert_as_then(found, expected):
    for name in expected:
        assert as_then(found[name], expected[name]) == expected[name], name


def assert_no_bounds(metrics):
    assert [(run, name) for run in RUNS for name, value in metrics[run].items() if "bounds" in value] == []


def assert_same_questions_are_hidden(project, expected):
    assert {p.name: visible_to(p, project) for p in (INSIDER, OUTSIDER)} == expected["visible"]


def test_it_opens_whole(expected, project, tmp_path):
    assert_as_then(readings(project, tmp_path), expected["readings"])
    assert_no_bounds(metrics_of(project))


def test_hidden_questions_stay_hidden(expected, project):
    # Hidden by their gold, by another run's row, and by a row of a purged document.
    hidden = set(expected["visible"][INSIDER.name]["id-lists"]) - set(
        expected["visible"][OUTSIDER.name]["id-lists"]
    )
    assert hidden == {"contracts", "restores", "desk"}
    assert_same_questions_are_hidden(project, expected)


def test_its_backup_restores_to_the_same_readings(expected, tmp_path):
    restored = Driver(tmp_path / "restored")
    restored.restore(tmp_path / "backup.zip")
    with restored:
        assert_as_then(readings(restored, tmp_path), expected["readings"])
        assert_same_questions_are_hidden(restored, expected)


@pytest.mark.parametrize("labels_from", ["labels", "reviews"])
def test_its_exports_import_to_the_same_metrics(expected, tmp_path, labels_from):
    with Driver(tmp_path / "copy") as copy:
        import_exports(copy, tmp_path, labels_from)
        assert_as_then(metrics := metrics_of(copy), expected["from exports"][labels_from])
        assert_no_bounds(metrics)
        assert_same_questions_are_hidden(copy, expected)


def test_its_original_run_files_import_as_unchanged(expected, project, tmp_path):
    for run in RUNS:
        summary = project.import_files(tmp_path / "originals" / f"{run}.jsonl")
        assert (summary["new_runs"], summary["unchanged_runs"]) == ([], [run])
    assert_as_then(readings(project, tmp_path), expected["readings"])
