import signal
import subprocess
import sys

import duckdb
import pytest

from annotator import AnnotatorError, Project
from tests.support import full_labels, response, write_lines


def killed_at(function, project, *files):
    """Runs an import in a process that dies as soon as `function` has returned."""
    module, _, name = function.rpartition(":")
    script = f"""
import os, signal, sys
import {module} as module
original = module.{name}
def dying(*arguments, **options):
    original(*arguments, **options)
    os.kill(os.getpid(), signal.SIGKILL)
module.{name} = dying
from annotator import Project
Project(sys.argv[1]).import_files(sys.argv[2:])
"""
    assert subprocess.run([sys.executable, "-c", script, project.path, *files]).returncode == -signal.SIGKILL


def test_a_kill_just_after_a_migration_leaves_a_project_that_opens(project, load, tmp_path):
    """Field fault 25."""
    killed_at("annotator.store.migrate:_migrate", project, write_lines(tmp_path / "x.jsonl", [response()]))
    assert load([response()])["new_runs"] == ["base"]


def test_labels_of_an_import_that_never_finished_are_taken_out(project, load, exported):
    load([response()])
    load(full_labels(), "labels")
    project.metrics()
    with duckdb.connect(project.path / "data.duckdb") as db:
        db.execute("DELETE FROM imports WHERE revision = 2")
    assert exported("labels") == []
    assert project.metrics()["metrics"]["faithfulness"]["n"] == 0


def test_scores_are_rebuilt_when_their_file_is_gone(project, load):
    load([response()])
    load(full_labels(), "labels")
    before = project.metrics()
    (project.path / "scores.duckdb").unlink()
    assert project.metrics() == before


def test_a_newer_project_is_refused(project, load):
    load([response()])
    with duckdb.connect(project.path / "labels.duckdb") as db:
        db.execute("UPDATE format SET version = 999")
    with pytest.raises(AnnotatorError, match="newer rag-annotator"):
        project.status()


def test_an_awkward_folder_name(load, tmp_path):
    project = Project(tmp_path / "it's [项目] a=b*")
    load([response()], into=project)
    assert project.status()["questions"] == 1
