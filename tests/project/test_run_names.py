"""A run's name can change, or pass to another run. What refers to the run must follow the run."""

import duckdb
import pytest

from annotator import AnnotatorError
from annotator.model.people import Person
from annotator.store.queue import Filter
from tests.project.stored_text import SECRET, holders, note, originals
from tests.stored.make import HERE, unpacked
from tests.support import full_labels, label, response

OTHER = response(answer="Other.")


@pytest.fixture
def worked_on(project, load):
    """`base` is labelled, flagged, queued and the baseline. `copy` has the same text, and `other` has not."""
    for name, row in (("base", response()), ("copy", response()), ("other", OTHER)):
        load([row], name)
    load([*full_labels(), label("preference", "worse", "other")], "labels", random_sample=True)
    place = {"run": "base", "id": "q1"}
    activity = [{"type": "open"}, {"type": "flag"}, {"type": "spend", "seconds": 5}]
    project.save("r1", "tab", [event | place | {"sequence": n} for n, event in enumerate(activity, 1)])
    project.set_baseline("base")
    project.add_user("r2")
    project.add_queue("first", "base", ["r2"])


def carried_from(project, run):
    [card] = project.cards(run, ["q1"], "r1")
    return {each["carriedFrom"] for each in card["judgements"] if each["value"] and each["kind"] == "support"}


def test_everything_follows_two_runs_that_swap_names(project, worked_on, exported):
    [before] = exported("reviews", run="base")
    for old, new in (("base", "x"), ("other", "base"), ("x", "other")):
        project.rename_run(old, new)
    [after] = exported("reviews", run="other")
    assert (after["flagged"], after["seconds"], after["scores"]) == (True, 5, before["scores"])
    assert (project.baseline(), project.last_run("r1"), project.position("other", "r1")) == (
        "other",
        "other",
        "q1",
    )
    assert (carried_from(project, "other"), carried_from(project, "copy")) == ({None}, {"other"})
    assert project.upcoming("other", "r1", Filter("flagged"))["total"] == 1
    assert project.upcoming("queue:first", "r2", Filter())["cards"][0]["answer"] == response()["answer"]
    assert project.preference("other", "base")["counts"] == {"better": 1, "tie": 0, "worse": 0}
    labels = exported("labels")
    assert {(line["run"], line["random_sample"]) for line in labels} == {("other", True)}
    assert [line["target"] for line in labels if line["kind"] == "preference"] == ["base"]


def test_a_rename_leaves_the_labels_file_alone(project, worked_on):
    def of_labels():
        return {name: rows for name, rows in originals(project).items() if name[0] == "labels"}

    before = of_labels()
    project.rename_run("base", "first")
    assert of_labels() == before


def test_the_snapshot_has_names(project, worked_on, tmp_path):
    project.rename_run("base", "first")
    project.rename_run("other", "second")
    project.delete_run("first")
    project.export("duckdb", tmp_path / "all.duckdb")
    with duckdb.connect(tmp_path / "all.duckdb") as snapshot:
        for table in ("labels", "label_history", "time_spent"):
            assert snapshot.sql(f"SELECT DISTINCT run FROM {table}").fetchall() == [("first",)]
        assert snapshot.sql("SELECT target FROM labels WHERE kind = 'preference'").fetchall() == [("second",)]


def test_a_deleted_run_that_is_imported_again_owns_its_labels_but_no_queue(
    project, worked_on, load, exported
):
    project.rename_run("base", "first")
    project.delete_run("first")
    assert carried_from(project, "copy") == {"first"}
    load([response()], "first")
    assert carried_from(project, "first") == {None}
    assert {line["random_sample"] for line in exported("labels", run="first")} == {True}
    assert (project.baseline(), project.acting_as(Person("r2")).work("r2")) == (None, [])


@pytest.mark.parametrize("way", ["renamed to a deleted run's name", "imported under a former name"])
def test_a_name_alone_does_not_hand_over_labels(project, worked_on, load, exported, way):
    if way.startswith("renamed"):
        project.delete_run("base")
        project.rename_run("copy", "base")
    else:
        project.rename_run("base", "first")
        load([response()], "base")
    assert project.status("base")["judgements"] == {"needed": 8, "done": 8, "carried": 8}
    assert not any(line.get("random_sample") for line in exported("labels", run="base"))
    assert project.baseline() != "base"


def test_a_run_that_was_renamed_and_deleted_is_purged_by_its_last_name(project, load):
    load([response(answer=f"{SECRET}.")])
    load([label("support", "supported", f"{SECRET}.")], "labels")
    project.rename_run("base", "first")
    project.delete_run("first")
    assert project.purge(run="first", confirm=True)["labels"] == 1
    assert (holders(project), originals(project)["data", "deleted_runs"]) == ([], [])


@pytest.mark.parametrize("who", ["owner", "r1"])
def test_a_card_keeps_its_run_through_a_rename_and_is_told_of_a_deletion(project, load, exported, who):
    load([response()])
    with project:
        acting = project.acting_as(Person(who, "owner" if who == "owner" else "reviewer"))
        run = acting.permanent_name("base")
        project.rename_run("base", "first")
        load([OTHER], "base")
        assert acting.save(who, "tab", [note(1, "q1", "Kept.", run)])["refused"] == []
        assert acting.upcoming(run, who, Filter())["cards"][0]["note"] == "Kept."
        assert [line["run"] for line in exported("labels")] == ["first"]
        project.delete_run("first")
        with pytest.raises(AnnotatorError, match=r"has been deleted|is gone"):
            acting.upcoming(run, who, Filter())


def test_labels_of_a_run_deleted_in_the_first_format_are_its_own_again(tmp_path, exported):
    project = unpacked(HERE / "data1-labels1.tar.xz", tmp_path / "deleted")
    with duckdb.connect(project.path / "data.duckdb") as data:
        data.sql("DELETE FROM responses WHERE run_id IN (SELECT id FROM runs WHERE name = 'new')")
        data.sql("DELETE FROM runs WHERE name = 'new'")
    with project, unpacked(HERE / "data1-labels1.tar.xz", tmp_path / "whole") as whole:
        assert project.purge(run="new")["labels"] > 0
        whole.export("run", tmp_path / "new.jsonl", run="new")
        project.import_files(tmp_path / "new.jsonl")
        assert project.status("new")["judgements"] == whole.status("new")["judgements"]
