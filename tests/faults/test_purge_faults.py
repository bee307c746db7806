"""A purge is whole or absent, wherever a kill or a full disk stops it."""

import shutil

import pytest

from annotator import AnnotatorError
from annotator.store import rewriting
from tests.driver import Driver
from tests.faults.moments import put_back, states_during
from tests.project.stored_text import PASSAGE, SECRET, holders, note, originals
from tests.support import chunk, label, response


@pytest.fixture
def labelled(project, load):
    load([chunk("vault", PASSAGE, access="legal"), chunk("a")], "corpus")
    load([response(retrieved=[chunk("vault", PASSAGE), chunk("a")]), response("q2", docs="a")])
    load([label("evidence", "relevant", "vault#1"), label("refusal", "answered")], "labels")
    project.search(SECRET)
    (project.path / "data.v1.backup").write_text(PASSAGE)
    return project


def opened(project):
    project.runs()
    return originals(project), holders(project), sorted(file.name for file in project.path.iterdir())


def test_a_killed_purge_is_whole_or_absent(labelled, tmp_path):
    folder, absent = labelled.path, opened(labelled)
    with labelled:
        states = states_during(lambda: labelled.purge(document="vault", confirm=True), folder, tmp_path)
    whole, outcomes = opened(labelled), []
    assert whole[1] == [] != absent[1]
    for state in states:
        put_back(state, folder)
        outcomes.append(opened(Driver(folder)))
    assert len(outcomes) > 5 and [each for each in outcomes if each not in (absent, whole)] == []


def test_a_kill_while_the_copies_are_changed_leaves_nothing_behind(labelled, tmp_path, monkeypatch):
    absent, copy_out, states = opened(labelled), rewriting.copy_out, []

    def copy_and_note(*arguments):
        copy_out(*arguments)
        states.append(shutil.copytree(labelled.path, tmp_path / f"killed{len(states)}"))

    monkeypatch.setattr(rewriting, "copy_out", copy_and_note)
    labelled.purge(document="vault", confirm=True)
    assert [opened(Driver(state)) for state in states] == [absent] * 5


def test_a_purge_on_a_full_disk_loses_nothing(on_disk, disk):
    refused = 0
    with on_disk:
        for sequence, room in enumerate((0, 64, *range(512, 30_000, 1024)), 1):
            on_disk.save("r1", "tab", [note(sequence, "q2", f"note {sequence}")])
            before = on_disk.cards("base", ["q1", "q2"], "r1")
            try:
                with disk.full(room * 1024):
                    on_disk.purge(document="vault", confirm=True)
                break
            except AnnotatorError as error:
                assert "The disk is full" in str(error)
                refused += 1
            assert on_disk.cards("base", ["q1", "q2"], "r1") == before
    assert refused > 2 and holders(on_disk) == []
    assert on_disk.cards("base", ["q2"], "r1")[0]["note"] == f"note {refused + 1}"


def test_no_label_is_taken_until_a_committed_purge_is_in_place(labelled):
    (obstacle := labelled.path / "in the way.backup").mkdir()
    with labelled:
        with pytest.raises(AnnotatorError):
            labelled.purge(document="vault", confirm=True)
        with pytest.raises(AnnotatorError):
            labelled.save("r1", "tab", [note(1, "q2", "later")])
        obstacle.rmdir()
        labelled.save("r1", "tab", [note(1, "q2", "later")])
    assert holders(labelled) == []
    assert labelled.cards("base", ["q2"], "r1")[0]["note"] == "later"
