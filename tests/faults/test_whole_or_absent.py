"""Wherever a kill lands in an operation that writes, the next process finds it done or not begun."""

import shutil
import zipfile

import pytest

from annotator import AnnotatorError
from annotator.model.suggestions import Prediction, Suggestion
from annotator.project.operations import OPERATIONS
from annotator.store.listing import Selection
from tests.driver import Driver
from tests.faults.moments import put_back, states_during
from tests.faults.states import run_with_labels
from tests.project.stored_text import SECRET, holders, note
from tests.support import chunk, full_labels, label, response, write_lines

QUOTE = {"doc_id": "a", "quote": "The text of a."}
# For each operation that writes: a call that writes as much as it can. `out` is a folder beside the project.
CALLS = {
    "import_files": lambda p, out: p.import_files(sorted(out.parent.parent.glob("*.jsonl"))),
    "export": lambda p, out: p.export("gold", out / "earlier"),
    "report": lambda p, out: p.report(out / "report.html"),
    "backup": lambda p, out: p.backup(out / "backup.zip"),
    "questions_to_ask": lambda p, _: p.questions_to_ask(None),
    "set_baseline": lambda p, _: p.set_baseline("other"),
    "set_chunking": lambda p, _: p.set_chunking("base"),
    "configure_run": lambda p, _: p.configure_run("base", {"k": 1}),
    "rename_run": lambda p, _: p.rename_run("base", "renamed"),
    "delete_run": lambda p, _: p.delete_run("base"),
    "save": lambda p, _: p.save("r1", "tab", [note(1, "q1", "One"), note(2, "q2", "Two")]),
    "prefer": lambda p, _: p.prefer("base", "other", "q1", "left"),
    "set_thresholds": lambda p, _: p.set_thresholds({"recall@5": 0.1}),
    "relabel": lambda p, _: p.relabel("base", ["q1", "q2"], "incomplete", "custom:Tone"),
    "add_cause": lambda p, _: p.add_cause("Length"),
    "rename_cause": lambda p, _: p.rename_cause("incomplete", "Partial"),
    "merge_causes": lambda p, _: p.merge_causes("incomplete", "custom:Tone"),
    "add_question": lambda p, _: p.add_question({"question": "Another?"}),
    "edit_question": lambda p, _: p.edit_question(
        "q1", {"question": "Reworded?", "answerable": True}, points=[(None, {"text": "Nightly"})]
    ),
    "add_gold": lambda p, _: p.add_gold("q2", QUOTE),
    "remove_gold": lambda p, _: p.remove_gold("q1", QUOTE),
    "tag": lambda p, _: p.tag(Selection(), "team", "support"),
    "undo_tag": lambda p, _: p.undo_tag({"field": "team", "value": None, "before": {"q1": "a", "q2": "b"}}),
    "set_targets": lambda p, _: p.set_targets("type", {"lookup": 0.5}),
    "split": lambda p, _: p.split(holdout=0.5),
    "freeze": lambda p, _: p.freeze("v1"),
    "decide": lambda p, _: p.decide({"c1": "accepted", "c2": "rejected"}),
    "decide_batch": lambda p, _: p.decide_batch("candidates.jsonl", "accepted"),
    "add_judge": lambda p, _: p.add_judge("second", "http://127.0.0.1:1/v1"),
    "remove_judge": lambda p, _: p.remove_judge("judge"),
    "set_rubric": lambda p, _: p.set_rubric("support", "Be strict."),
    "show_verdicts": lambda p, _: p.show_verdicts(True),
    "begin_suggesting": lambda p, _: p.begin_suggesting("base", "llm", ["q1", "q2"]),
    "keep_suggestions": lambda p, _: p.keep_suggestions(
        "base", [Suggestion("llm", "1", "q2", "a", "b", "covered", 1, [])], [Prediction("llm", "q2", {}, 0)]
    ),
    "wanting_points": lambda p, _: p.wanting_points(None, False),
    "unasked_passages": lambda p, _: p.unasked_passages(1, False),
    "keep_drafted_points": lambda p, _: p.keep_drafted_points("llm", [{"id": "bare", "points": ["Nine"]}]),
    "keep_drafted_questions": lambda p, _: p.keep_drafted_questions([{"id": "g", "question": "Drafted?"}]),
    "decide_points": lambda p, _: p.decide_points("bare", ["Nine", "Weekdays"]),
    "note_sign_in": lambda p, _: p.note_sign_in("r2", "link"),
    "set_address": lambda p, _: p.set_address("http://127.0.0.1:1/"),
    "add_user": lambda p, _: p.add_user("r3", groups=["legal"]),
    "change_user": lambda p, _: p.change_user("r2", role="viewer"),
    "new_link": lambda p, _: p.new_link("r2"),
    "revoke": lambda p, _: p.revoke("r2"),
    "set_access": lambda p, _: p.set_access(["legal"], document="a"),
    "set_guidelines": lambda p, _: p.set_guidelines("Read it all."),
    "add_queue": lambda p, _: p.add_queue("second", "base", ["r2"], checks=1),
    "close_queue": lambda p, _: p.close_queue("first"),
    "purge": lambda p, _: p.purge(question="q1", confirm=True),
}
# These write to another file too, so a kill may leave their entry in the audit log alone.
LOGGED_FIRST = {"import_files", "export", "report", "backup", "delete_run", "set_access", "begin_suggesting"}


def fill(project, inputs):
    def load(name, rows, **options):
        project.import_files(write_lines(inputs / f"{name}.jsonl", rows), **options)

    load("corpus", [*map(chunk, "abc"), chunk("hours", "The help desk opens at nine on each working day.")])
    load("base", [response("q1", evidence=[QUOTE]), response("q2", relevant_chunk_ids=["b#1"])])
    load("other", [response("q1", answer="Other.")])
    load("questions", [{"id": "bare", "question": "When?", "ground_truth_answer": "At nine."}])
    load("candidates", [{"id": f"c{n}", "question": f"Candidate {n}?"} for n in (1, 2)], candidates=True)
    causes = [label("cause", "yes", "incomplete", id_) for id_ in ("q1", "q2")]
    load("labels", [*full_labels("q1", supported=False), *causes])
    project.add_cause("Tone")
    project.add_user("r2")
    project.add_queue("first", "base", ["r2"])
    project.set_baseline("base")
    project.add_judge("judge", "http://127.0.0.1:1/v1")
    project.keep_suggestions("base", [], [Prediction("llm", "q1", {}, 0)])
    project.status()


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    """Two folders, each with a project and an `out`: one without a split, and one with."""
    plain, inputs = tmp_path_factory.mktemp("plain"), tmp_path_factory.mktemp("inputs")
    (plain / "out").mkdir()
    (plain / "out" / "earlier").write_text("An earlier export.")
    with Driver(plain / "project") as project:
        fill(project, inputs)
    with_split = shutil.copytree(plain, inputs / "with split")
    with Driver(with_split / "project") as project:
        project.split()
        project.status()
    return plain, with_split


def found_in(copy, folder):
    """What the next process finds: every original row, what is derived from them, and the files."""
    put_back(copy, folder)
    with Driver(folder / "project") as project:
        tables = project.db.rows(
            "SELECT database_name || '.' || table_name FROM duckdb_tables() WHERE database_name IN ('data', 'labels')"
        )
        found = {table: project.db.rows(f"FROM {table} ORDER BY ALL") for (table,) in tables}
        found |= {f"causes of {run['name']}": project.triage(run["name"]) for run in project.runs()}
        found["status"] = project.status()
    found["files"] = sorted(path.name for path in project.path.iterdir())
    return found | {"out": {file.name: file.read_bytes() for file in (folder / "out").iterdir()}}


def test_every_operation_that_writes_is_tried():
    assert set(CALLS) == {name for name, operation in OPERATIONS.items() if operation.effect != "reads"}


@pytest.mark.parametrize("name", CALLS)
def test_an_operation_is_whole_or_absent(name, prepared, tmp_path):
    start, folder = prepared[name != "split"], tmp_path / "folder"
    run_with_labels(tmp_path, size=2)
    put_back(start, folder)
    with Driver(folder / "project") as project:
        *during, end = states_during(lambda: CALLS[name](project, folder / "out"), folder, tmp_path)
    if not during:  # It made one change, which is one commit.
        return
    absent, whole = found_in(start, folder), found_in(end, folder)
    assert absent != whole
    allowed = [absent, whole]
    if name in LOGGED_FIRST:
        allowed.append(absent | {"labels.audit": whole["labels.audit"]})
    for state in during:
        found = found_in(state, folder)
        assert found in allowed, [
            [part for part in found if found[part] != each.get(part)] for each in allowed
        ]


def test_a_refused_operation_leaves_no_entry_in_the_audit_log(project, load):
    load([response()])
    before = project.audit_log()
    for refused in (lambda: project.delete_run("other"), lambda: project.add_user("r1", role="guest")):
        with pytest.raises(AnnotatorError):
            refused()
    assert (project.audit_log(), len(project.users())) == (before, 1)


@pytest.fixture
def backup(project, load, tmp_path):
    load([response("q1", question=f"What is {SECRET}?"), response("q2")])
    load(full_labels("q2"), "labels")
    project.backup(tmp_path / "backup.zip")
    return tmp_path / "backup.zip"


def test_a_killed_restore_is_finished_or_can_be_repeated_and_hides_nothing_from_a_purge(
    project, backup, tmp_path
):
    (folder := tmp_path / "folder").mkdir()
    outcomes = set()
    for state in states_during(lambda: Driver(folder / "new").restore(backup), folder, tmp_path):
        put_back(state, folder)
        restored = Driver(folder / "new")
        try:
            restored.runs()
            outcomes.add("finished")
        except AnnotatorError as error:
            assert "There is no project" in str(error)
            restored.restore(backup)
            outcomes.add("repeated")
        with restored:
            assert restored.status() == project.status()
        assert [path for path in restored.path.iterdir() if path.is_dir()] == []
    assert outcomes == {"finished", "repeated"}
    restored.purge(question="q1", confirm=True)
    assert holders(restored) == []


@pytest.mark.parametrize("name", ["tmp.restoring", "tmp8f3k_2ab"])
def test_opening_a_project_removes_a_backup_that_was_left_unpacked_in_it(project, backup, name):
    with zipfile.ZipFile(backup) as archive:
        archive.extractall(project.path / name)
    (project.path / "tmpmy_notes").mkdir()
    project.runs()
    assert [path.name for path in project.path.iterdir() if path.is_dir()] == ["tmpmy_notes"]
