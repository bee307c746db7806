import os
import time

import pytest
import requests

from annotator import AnnotatorError, Project
from annotator.store import database
from tests.faults.processes import App, refusal, scope_of
from tests.faults.states import contents, copy_of, notes, run_with_labels
from tests.project.stored_text import note

FULL = "The disk is full"
KB = 1024
# Longer than the part of a page that the log may still have free.
LONG = "x" * 5 * KB


def checkpoint_always():
    """As when a log has reached its 16 MB. DuckDB gives up a file whose checkpoint fails."""
    database.SETTINGS["checkpoint_threshold"] = "1KB"


@pytest.mark.parametrize(("room", "before"), [(0, None), (16 * KB, checkpoint_always)])
def test_a_save_is_never_acknowledged_in_vain_and_the_server_goes_on(on_disk, disk, room, before):
    scope, texts = scope_of(on_disk), [f"{n} {LONG}" for n in range(8)]
    events = [note(n, "q1", text) for n, text in enumerate(texts, 1)]
    with App(on_disk, before) as app:
        with disk.full(room):
            replies = [app.save(scope, "tab", events[: n + 1]) for n in range(len(events))]
            acknowledged = max(
                [0, *(reply.json()["result"]["acknowledged"] for reply in replies if reply.ok)]
            )
            assert FULL in replies[-1].json()["error"]
        assert notes(copy_of(on_disk, "after a kill"))[:acknowledged] == texts[:acknowledged]
        assert app.save(scope, "tab", events).json()["result"] == {"acknowledged": len(events), "refused": []}
        assert on_disk.status()["judgements"]["done"] == 8
    assert "Traceback" not in app.shown
    assert notes(on_disk) == texts


def becomes_empty(folder):
    """The server may be deriving scores there just now."""
    return any(not any(folder.iterdir()) or time.sleep(0.1) for _ in range(200))


@pytest.mark.parametrize("before", [None, checkpoint_always])
def test_an_import_is_whole_or_absent_wherever_the_room_ends(on_disk, labelled, disk, tmp_path, before):
    files, absent = run_with_labels(tmp_path), on_disk.status()
    labelled.import_files(files)
    whole, refused = labelled.status(), 0
    with App(on_disk, before) as app:
        for room in (0, 16, 64, *range(128, 400, 32)):
            try:
                with disk.full(room * KB):
                    on_disk.import_files(files)
            except AnnotatorError as error:
                assert FULL in str(error), room
                refused += 1
            found = on_disk.status()
            assert found in (absent, whole), room
            assert becomes_empty(on_disk.path / "tmp"), room
            if found == whole:
                break
        else:
            on_disk.import_files(files)
    assert refused > 2
    assert "Traceback" not in app.shown
    assert contents(on_disk) == contents(labelled)


@pytest.mark.parametrize("room", [0, 64 * KB])
def test_an_import_by_command_says_so(on_disk, disk, tmp_path, room):
    files, before = run_with_labels(tmp_path), contents(on_disk)
    with disk.full(room):
        assert FULL in refusal("import", *files, project=on_disk)
    assert contents(on_disk) == before


@pytest.mark.parametrize("room", [0, 20 * KB, 600 * KB])
def test_a_project_that_could_not_be_created_can_be_later(disk, tmp_path, room):
    files, project = run_with_labels(tmp_path), Project(disk.path / "new")
    with disk.full(room):
        assert "No space left" in refusal("import", *files, project=project)
    assert project.import_files(files)["new_runs"] == ["new"]


def test_serve_says_so(on_disk, disk):
    before = contents(on_disk)
    with disk.full():
        assert FULL in refusal("serve", "--no-browser", project=on_disk)
    assert contents(on_disk) == before


def test_signing_in_says_so(on_disk, disk):
    with App(on_disk) as app, disk.full():
        # Each is written to the audit log, and the first may still fit.
        replies = [requests.get(app.link, allow_redirects=False) for _ in range(40)]
    assert "Traceback" not in app.shown
    assert (replies[-1].status_code, FULL in replies[-1].text) == (507, True)


WRITERS = {
    "out.jsonl": ("export", "run", "-o"),
    "out.csv": ("export", "run", "-o"),
    "out.xlsx": ("export", "run", "-o"),
    "out.parquet": ("export", "run", "-o"),
    "beir.zip": ("export", "gold", "--format", "beir", "-o"),
    "out.duckdb": ("export", "duckdb", "-o"),
    "out.html": ("report", "-o"),
    "backup.zip": ("backup",),
}


@pytest.mark.parametrize("name", WRITERS)
def test_an_earlier_export_outlives_one_that_does_not_fit(labelled, disk, name):
    (output := disk.path / name).write_text("")
    os.link(output, disk.path / "the same file")
    with disk.full():
        message = refusal(*WRITERS[name], output, project=labelled)
    assert FULL in message and str(output) in message
    assert sorted(file.name for file in disk.path.iterdir()) == [name, "the same file"]
    assert output.samefile(disk.path / "the same file")


@pytest.mark.parametrize("name", WRITERS)
def test_an_export_from_a_project_on_a_full_disk_says_so(on_disk, disk, tmp_path, name):
    before = contents(on_disk)
    # With room for the lines but not for the workbook that is made of them.
    with disk.full(8 * KB if name == "out.xlsx" else 0):
        assert FULL in refusal(*WRITERS[name], tmp_path / name, project=on_disk)
    assert contents(on_disk) == before


def into_a_full_device():
    os.dup2(os.open("/dev/full", os.O_WRONLY), 1)


@pytest.mark.parametrize("arguments", [("export", "run"), ("metrics", "--json")])
def test_redirected_output_that_does_not_fit_is_an_error(labelled, arguments):
    assert FULL in refusal(*arguments, project=labelled, before=into_a_full_device)
