"""100 kills of a real server: 36 in saves, 32 in imports, 20 in migrations and 12 in a project's creation."""

import os
import shutil
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

import duckdb
import pytest
import requests

from annotator import AnnotatorError
from annotator.store import migrate
from annotator.store.database import Database
from tests.driver import Driver
from tests.faults.kills import Fuse
from tests.faults.processes import App, scope_of
from tests.faults.states import contents, copy_of, notes, run_with_labels
from tests.project.stored_text import note
from tests.support import response

SAVE = "annotator.project.saving.save", ("annotator.store.labels.append",)
IMPORT = "annotator.project.importing.import_files", ("annotator.store.imports.importing",)
OPENING = "annotator.store.database.Database.__init__", ("annotator.store.migrate.",)


class Tab:
    """Like the card, it sends again whatever was not acknowledged."""

    def __init__(self, name, scope):
        self.name, self.scope, self.acknowledged, self.waiting = name, scope, [], []

    def work(self, app, saves=3):
        for _ in range(saves):
            start = len(self.acknowledged) + 1
            self.waiting = self.waiting or [f"{self.name} {start + n}" for n in range(2)]
            events = [note(start + n, f"q{n}", text) for n, text in enumerate(self.waiting)]
            try:
                reply = app.save(self.scope, self.name, events).json()
            except requests.RequestException:
                return
            assert reply == {"result": {"acknowledged": start + 1, "refused": []}}
            self.acknowledged, self.waiting = self.acknowledged + self.waiting, []


@pytest.mark.parametrize("seed", range(3))
def test_no_acknowledged_label_is_lost_and_none_is_stored_twice(labelled, tmp_path, seed, record_property):
    scope, outcomes = scope_of(labelled), Counter()
    tabs = [Tab(name, scope) for name in "abc"]
    with App(labelled, rehearsal := Fuse(tmp_path / "log", *SAVE)) as app:
        tabs[0].work(app)
    for fuse in rehearsal.planned(12, seed):
        with App(labelled, fuse) as app, ThreadPoolExecutor() as pool:
            list(pool.map(partial(Tab.work, app=app, saves=100), tabs))
            assert fuse.went_off_in(app)
        # From a copy, so that the next server is the one to meet what the kill left.
        stored = notes(copy_of(labelled, "inspected"))
        for tab in tabs:
            own = [text for text in stored if text.startswith(tab.name)]
            assert own in (tab.acknowledged, tab.acknowledged + tab.waiting), fuse
            outcomes["not stored" if own == tab.acknowledged else "stored, not acknowledged"] += 1
    with App(labelled) as app:
        for tab in tabs:
            tab.work(app, 1)
    assert Counter(notes(labelled)) == Counter(text for tab in tabs for text in tab.acknowledged)
    record_property("outcomes", dict(outcomes))
    assert len(outcomes) == 2


def labels_in_the_file(project):
    with duckdb.connect(project.path / "labels.duckdb", read_only=True) as file:
        return file.sql("SELECT count(*) FROM label_history").fetchall()[0][0]


@pytest.mark.parametrize("seed", range(2))
def test_an_import_is_whole_or_absent(labelled, tmp_path, seed, record_property):
    labelled.split()
    files, before, outcomes = run_with_labels(tmp_path), contents(labelled), Counter()
    with App(project := copy_of(labelled, "victim"), rehearsal := Fuse(tmp_path / "log", *IMPORT)):
        project.import_files(files)
    whole = contents(project)
    for fuse in rehearsal.planned(16, seed):
        with App(project := copy_of(labelled, "victim"), fuse) as app:
            with pytest.raises(AnnotatorError, match="did not answer"):
                project.import_files(files)
            assert fuse.went_off_in(app)
        had_labels = labels_in_the_file(project) > before["labels"]
        found = contents(project)
        assert found in (before, whole), fuse
        outcomes["whole" if found == whole else "labels taken back" if had_labels else "absent"] += 1
    record_property("outcomes", dict(outcomes))
    assert {"whole", "absent"} <= set(outcomes)


def test_a_kill_between_the_two_commits_of_an_import_can_be_followed_by_the_same_import(labelled, tmp_path):
    files, before = run_with_labels(tmp_path), contents(labelled)
    (whole := copy_of(labelled, "whole")).import_files(files)
    with App(labelled, die_after_the_labels), pytest.raises(AnnotatorError, match="did not answer"):
        labelled.import_files(files)
    assert labels_in_the_file(labelled) > before["labels"]
    assert contents(labelled) == before
    labelled.import_files(files)
    assert contents(labelled) == contents(whole)


def die_after_the_labels():
    original, count = Database.transaction, "SELECT count(*) FROM labels.label_history"

    @contextmanager
    def transaction(db):
        before = list(db.stream(count))
        with original(db):
            yield
        if list(db.stream(count)) != before:
            os._exit(9)

    Database.transaction = transaction


@pytest.fixture
def next_release(labelled, tmp_path, monkeypatch):
    """One more migration for each file. Half of it, or twice, would show in `migrated`."""
    folder = shutil.copytree(migrate.MIGRATIONS, tmp_path / "migrations")
    for name, table in (("data", "questions"), ("labels", "label_history")):
        (folder / name / "999.sql").write_text(
            f"""ALTER TABLE {table} ADD COLUMN added INTEGER DEFAULT 1;
            CREATE TABLE migrated AS SELECT sum(added) AS total FROM {table};"""
        )
    monkeypatch.setattr(migrate, "MIGRATIONS", folder)
    return folder


def upgraded(migrations, fuse):
    migrate.MIGRATIONS = migrations
    fuse()


def migrated(folder):
    """The files that have the new format, read as the kill left them."""
    found = []
    for name in ("data", "labels"):
        with duckdb.connect(folder / f"{name}.duckdb", read_only=True) as file:
            found += [name] * (("migrated",) in file.sql("SHOW TABLES").fetchall())
    return " and ".join(found) or "neither"


@pytest.mark.parametrize("seed", range(2))
def test_a_project_opens_whole_after_a_kill_in_a_migration(
    labelled, next_release, tmp_path, seed, record_property
):
    rehearsal, outcomes = Fuse(tmp_path / "log", *OPENING), Counter()
    with App(project := copy_of(labelled, "victim"), partial(upgraded, next_release, rehearsal)):
        pass
    whole = contents(project)
    assert (whole["responses"], whole["labels"]) == (3, 8)
    for fuse in rehearsal.planned(10, seed):
        project = copy_of(labelled, "victim")
        assert fuse.went_off_in(App(project, partial(upgraded, next_release, fuse)))
        outcomes[migrated(project.path)] += 1
        with project:
            assert contents(project) == whole, fuse
            assert project.db.rows("FROM data.migrated UNION ALL FROM labels.migrated") == [(3,), (8,)]
        backups = {file.name.split(".")[0]: file.read_bytes() for file in project.path.glob("*.backup")}
        assert backups == {
            name: (labelled.path / f"{name}.duckdb").read_bytes() for name in ("data", "labels")
        }
    record_property("outcomes", dict(outcomes))
    assert {"neither", "data and labels"} <= set(outcomes)


def test_a_project_can_be_used_after_a_kill_in_its_creation(tmp_path, load, record_property):
    with App(Driver(tmp_path / "rehearsed"), rehearsal := Fuse(tmp_path / "log", *OPENING)):
        pass
    outcomes = Counter()
    for number, fuse in enumerate(rehearsal.planned(12, seed=0)):
        project = Driver(tmp_path / f"new{number}")
        assert fuse.went_off_in(App(project, fuse))
        outcomes[sum((project.path / f"{name}.duckdb").exists() for name in ("data", "labels"))] += 1
        assert load([response()], into=project)["new_runs"] == ["base"]
    record_property("outcomes", dict(outcomes))
    assert {0, 2} <= set(outcomes)
