import stat
import threading
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor

import duckdb
import pytest

from annotator.model.messages import AnnotatorError
from tests.driver import Driver
from tests.project.stored_text import SECRET, holders, note, originals, tables
from tests.support import command, response


def test_restore_brings_back_everything(project, team, restored, exported):
    copy = restored()
    assert originals(copy) == originals(project)
    for read in ("users", "guidelines", "progress", "versions", "runs"):
        assert getattr(copy, read)() == getattr(project, read)()
    assert copy.work("r2") == project.work("r2")
    assert exported("labels", copy) == exported("labels")
    assert copy.search("text") == project.search("text")


def test_what_is_done_after_a_restore_wins(project, team, restored):
    copy = restored()
    last = max(row[0] for row in tables(copy)["labels", "edits"])
    assert copy.save("r1", "tab", [note(1, "q2", "sent twice"), note(2, "q2", "after")])["acknowledged"] == 2
    copy.edit_question("q2", {"type": "two"})
    assert copy.cards("base", ["q2"], "r1")[0]["note"] == "after"
    assert copy.tag_values("type")["two"] == 1
    assert tables(copy)["labels", "label_history"][-1][0] > last
    assert not holders(copy, "sent twice")


def test_a_backup_is_consistent_while_people_save(project, load, serve, restored):
    load([response(f"q{n}") for n in range(20)])
    serve()
    stop, acknowledged = threading.Event(), dict.fromkeys(("r1", "r2", "r3"), 0)

    def work(reviewer):
        while not stop.is_set():
            events = [note(n, f"q{n % 20}", str(n)) for n in (acknowledged[reviewer] + k for k in (1, 2, 3))]
            acknowledged[reviewer] = Driver(project.path).save(reviewer, "tab", events)["acknowledged"]

    with ThreadPoolExecutor() as pool:
        sessions = [pool.submit(work, reviewer) for reviewer in acknowledged]
        try:
            while not all(acknowledged.values()) and not any(session.done() for session in sessions):
                time.sleep(0.01)
            copies = [(dict(acknowledged), restored(f"copy{n}")) for n in range(3)]
        finally:
            stop.set()
    assert [session.result() for session in sessions] == [None] * 3
    for promised, copy in copies:
        with copy:
            for reviewer, least in promised.items():
                last = copy.save(reviewer, "tab", [])["acknowledged"]
                copy.save(reviewer, "tab", [note(last + 1, "q0", str(last + 1))])
                sql = "SELECT value::INTEGER FROM labels.label_history WHERE reviewer = ? ORDER BY seq"
                assert last >= least
                assert [n for (n,) in copy.db.rows(sql, [reviewer])] == list(range(1, last + 2))


def test_any_text_is_saved_and_restored_as_typed(project, load, restored):
    load([response()])
    text = "it's '); -- \\' \"$1\" $$ ?\0\n\u00a0\u3000\u200b\ufeff中😀;"
    project.save("r1", "tab", [note(1, "q1", text)])
    assert restored().cards("base", ["q1"], "r1")[0]["note"] == text


def test_a_save_that_cannot_be_stored_fails_no_other(project, load):
    load([response()])

    def work(number):
        for n in range(1, 21):
            try:
                project.save(f"r{number}", "tab", [note(n if number else 2**70, "q1", "text")])
            except AnnotatorError, duckdb.Error:
                assert not number

    with project, ThreadPoolExecutor(6) as pool:
        list(pool.map(work, range(6)))
        assert project.db.value("SELECT count(*) FROM labels.label_history") == 100


def cut_short(file):
    file.write_bytes(file.read_bytes()[:-500])


def damaged(file):
    whole = file.read_bytes()
    file.write_bytes(whole[:200] + b"x" * 200 + whole[400:])


def holding(*names):
    def write(file):
        with zipfile.ZipFile(file, "w") as archive:
            for name in names:
                archive.writestr(name, "not a database")

    return write


@pytest.mark.parametrize(
    ("spoil", "error"),
    [
        (cut_short, "not a whole backup"),
        (damaged, "not a whole backup"),
        (holding("other.txt"), "not a whole backup"),
        (holding("data.duckdb", "labels.duckdb"), "Cannot open the project"),
        (lambda file: file.unlink(), "could not be written or read"),
    ],
)
def test_a_broken_backup_leaves_no_project(project, load, tmp_path, spoil, error):
    load([response()])
    project.backup(file := tmp_path / "broken.zip")
    spoil(file)
    target = Driver(tmp_path / "new")
    with pytest.raises(AnnotatorError, match=error):
        target.restore(file)
    with pytest.raises(AnnotatorError, match="There is no project"):
        target.runs()


@pytest.mark.parametrize("lost", [None, "data.duckdb"])
def test_restore_overwrites_nothing(project, load, tmp_path, lost):
    load([response()])
    project.backup(tmp_path / "backup.zip")
    project.save("r1", "tab", [note(1, "q1", SECRET)])
    if lost:
        (project.path / lost).unlink()
    with pytest.raises(AnnotatorError, match="already holds a project"):
        project.restore(tmp_path / "backup.zip")
    assert ("labels", "label_history") in holders(project)


def test_backup_and_restore_from_the_command_line(project, team, tmp_path):
    assert command("backup", "b.zip", project=project, cwd=tmp_path).returncode == 0
    assert stat.S_IMODE((tmp_path / "b.zip").stat().st_mode) == 0o600
    copy = Driver(tmp_path / "new")
    assert command("restore", tmp_path / "b.zip", project=copy).returncode == 0
    assert copy.users() == project.users()
    again = command("restore", tmp_path / "b.zip", project=copy)
    assert again.returncode and "already holds a project" in again.stderr and "Traceback" not in again.stderr
