"""Projects that cannot be opened or served, and ones that only look so."""

import ctypes
import json
import os
import socket
import struct
import sys
from dataclasses import asdict
from functools import reduce
from operator import xor

import duckdb
import pytest

from annotator import AnnotatorError, Project
from annotator.project import files
from annotator.project.folder import ServerAddress
from tests.faults.processes import App, refusal, run, scope_of
from tests.faults.states import contents, copy_of, file_hashes, notes, run_with_labels
from tests.project.stored_text import note


@pytest.fixture
def refusals(tmp_path):
    """What a command that reads, one that writes and the server say. None may change a byte."""

    def refusals(project, before=None):
        hashes = file_hashes(project.path)
        commands = (("status",), ("import", *run_with_labels(tmp_path)), ("serve", "--no-browser"))
        [message] = {refusal(*arguments, project=project, before=before) for arguments in commands}
        assert file_hashes(project.path) == hashes
        return message

    return refusals


def as_an_ordinary_user():
    """Permissions do not hold for root until it gives up its capabilities."""
    if sys.platform == "linux":
        version_3 = (ctypes.c_uint32 * 2)(0x20080522, 0)
        assert ctypes.CDLL(None).capset(version_3, (ctypes.c_uint32 * 6)()) == 0


def test_a_read_only_disk(on_disk, disk, refusals):
    disk.make_read_only()
    assert f"{on_disk.path} is read-only" in refusals(on_disk)
    assert "Read-only file system" in refusal("serve", "--no-browser", project=Project(disk.path / "new"))


@pytest.mark.parametrize("name", [".", "lock", "data.duckdb", "labels.duckdb", "scores.duckdb"])
def test_a_read_only_folder_or_file(labelled, refusals, name):
    (labelled.path / name).chmod(0o500)
    assert f"{labelled.path / name} is read-only" in refusals(labelled, as_an_ordinary_user)
    (labelled.path / name).chmod(0o700)


@pytest.mark.parametrize("arguments", [("export", "run"), ("report",), ("backup",)])
def test_writing_into_a_read_only_folder(labelled, tmp_path, arguments):
    (folder := tmp_path / "closed").mkdir(0o500)
    message = refusal(*arguments, "-o", folder / "out", project=labelled, before=as_an_ordinary_user)
    assert f"Permission denied: '{folder / 'out'}'" in message


@pytest.mark.parametrize("arguments", [("export", "run"), ("report",)])
def test_a_pipe_or_a_link_is_written_through_and_not_replaced(labelled, tmp_path, arguments):
    os.mkfifo(pipe := tmp_path / "pipe")
    (link := tmp_path / "link").symlink_to(tmp_path / "target")
    reading = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    for output in (pipe, link):
        assert run(*arguments, "-o", output, project=labelled).code == 0
    with os.fdopen(reading, "rb") as received:
        assert received.read() == (tmp_path / "target").read_bytes() != b""


def test_an_export_cannot_replace_a_log(labelled):
    with pytest.raises(AnnotatorError, match="part of the project"):
        labelled.export("run", labelled.path / "labels.duckdb.wal")


def test_a_taken_port(labelled):
    before = contents(labelled), labelled.audit_log()
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        message = refusal("serve", "--no-browser", "--port", port, project=labelled)
    assert f"port {port}: Address already in use" in message
    assert (contents(labelled), labelled.audit_log()) == before
    assert not (labelled.path / "server.json").exists()


def test_a_second_serve_points_to_the_first_and_leaves_it_working(labelled):
    scope = scope_of(labelled)
    with App(labelled) as app:
        assert f"already being served. Open it at {app.url}/" in refusal(
            "serve", "--no-browser", project=labelled
        )
        assert app.save(scope, "tab", [note(1, "q1", "still here")]).ok
        assert labelled.status()["questions"] == 3
    assert notes(labelled) == ["still here"]


def test_what_a_killed_server_leaves_stops_nobody(labelled):
    before = contents(labelled)
    with App(labelled):
        pass
    assert {"lock", "server.json"} <= set(file_hashes(labelled.path))
    by_command = copy_of(labelled, "copy")
    assert run("status", project=by_command).code == 0
    assert not (by_command.path / "server.json").exists()
    with App(labelled):
        assert labelled.status()["questions"] == 3
    assert contents(labelled) == before


def test_a_copy_of_a_served_project_is_a_project_of_its_own(labelled):
    with App(labelled):
        copy_of(labelled, "copy").add_question({"question": "Only in the copy?"})
        assert labelled.status()["questions"] == 3


def impatient():
    files.WAIT_SECONDS = 0.1


@pytest.mark.parametrize("left", ["", "\0\0\0", "[]", '{"pid": 1}'])
def test_a_garbled_lock_and_address_are_ignored(labelled, left):
    for name in ("lock", "server.json"):
        (labelled.path / name).write_text(left)
    with labelled.folder.lock:
        assert "Another program is still using" in refusal("status", project=labelled, before=impatient)
    assert labelled.status()["questions"] == 3


def test_an_address_that_nobody_answers_while_the_lock_is_held(labelled):
    with socket.socket() as deaf, labelled.folder.lock:
        deaf.bind(("127.0.0.1", 0))
        (labelled.path / "server.json").write_text(
            json.dumps(asdict(ServerAddress(*deaf.getsockname(), "old")))
        )
        assert "did not answer" in refusal("status", project=labelled)
    assert labelled.status()["questions"] == 3


@pytest.mark.parametrize("was_killed", [False, True])
@pytest.mark.parametrize("name", ["data", "labels"])
def test_a_project_from_a_newer_release(labelled, refusals, name, was_killed):
    for each, change in {"data": "", "labels": "", name: "UPDATE format SET version = version + 1"}.items():
        with duckdb.connect(labelled.path / f"{each}.duckdb") as file:
            file.execute(f"CREATE TABLE of_the_future AS SELECT 1; {change}")
            if was_killed:
                file.execute("PRAGMA disable_checkpoint_on_shutdown")
    assert (labelled.path / "data.duckdb.wal").exists() == was_killed
    assert "saved by a newer rag-annotator. Upgrade" in refusals(labelled)


@pytest.mark.parametrize("name", ["data", "labels"])
def test_a_file_from_a_newer_duckdb(labelled, refusals, name):
    with (labelled.path / f"{name}.duckdb").open("r+b") as file:
        # A checksum of the header's words, "DUCK", and the storage version.
        header = bytearray(file.read(4096))
        struct.pack_into("<Q", header, 12, 900)
        words = (word * 0xBF58476D1CE4E5B9 % 2**64 for word in struct.unpack_from("<511Q", header, 8))
        struct.pack_into("<Q", header, 0, reduce(xor, words, 5381))
        file.seek(0)
        file.write(header)
    assert "saved by a newer rag-annotator. Upgrade" in refusals(labelled)


@pytest.mark.parametrize("name", ["data.duckdb", "labels.duckdb"])
def test_a_lost_file_is_not_replaced_by_an_empty_one(labelled, refusals, tmp_path, name):
    before = contents(labelled)
    (labelled.path / name).rename(tmp_path / name)
    assert f"{name} is missing" in refusals(labelled)
    (tmp_path / name).rename(labelled.path / name)
    assert contents(labelled) == before
