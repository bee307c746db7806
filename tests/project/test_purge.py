import shutil
import stat
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest
import requests

from annotator import Project
from annotator.model.messages import AnnotatorError
from annotator.model.people import Person
from tests.project.stored_text import PASSAGE, SECRET, holders, note, originals, tables
from tests.support import chunk, command, full_labels, label, response


def add_kept(load):
    load([response("kept")], "keep")
    load(full_labels("kept", run="keep"), "kept-labels")


def a_question(project, load):
    fields = {"question": f"Is it {SECRET}?", "answer": f"It is {SECRET}.", "answer_points": [SECRET]}
    load([response("q1", retrieved=[chunk("vault", PASSAGE)], **fields), response("q2")])
    marks = [
        ("support", "supported", fields["answer"]),
        ("evidence", "relevant", "vault#1"),
        ("note", SECRET),
    ]
    load([label(*mark) for mark in marks], "labels")
    project.edit_question("q1", {"ground_truth_answer": SECRET})
    project.freeze("v1")
    add_kept(load)
    return {"question": "q1"}, {"questions": 1, "responses": 1, "labels": 3}


def a_document(project, load):
    load([chunk("vault", PASSAGE, title=SECRET), *map(chunk, "abc")], "corpus", kind="corpus")
    quote = {"doc_id": "vault", "quote": PASSAGE[:30]}
    named = response("q1", retrieved=[chunk("vault", PASSAGE, title=SECRET), chunk("a")], evidence=[quote])
    unnamed = response("q2", retrieved=[{"chunk_id": "c7", "text": PASSAGE[4:]}, chunk("b")])
    load([named, unnamed, response("q3", dropped_by_rerank=[chunk("vault", PASSAGE)])])
    load([label("evidence", "relevant", "vault#1"), label("evidence", "relevant", "c7", "q2")], "labels")
    project.add_gold("q2", quote)
    project.add_gold("q3", {"quote": PASSAGE[:30]})
    project.freeze("v1")
    add_kept(load)
    return {"document": "vault"}, {"corpus_passages": 1, "retrieved_texts": 3, "labels": 5}


def a_run(project, load):
    answer = f"Backups last 35 days. It is {SECRET}."
    load(
        [response("kept", answer=answer, retrieved=[chunk("a"), chunk("vault", PASSAGE)])],
        config={"k": SECRET},
    )
    load(
        [label("support", "supported", f"It is {SECRET}.", "kept"), label("note", SECRET, id_="kept")],
        "labels",
    )
    load([label("evidence", "relevant", "a#1", "kept", reviewer="r2")], "shared")
    add_kept(load)
    return {"run": "base"}, {"runs": 1, "responses": 1, "labels": 2}


def a_person(project, load):
    load([response("q1")])
    project.add_user(SECRET, email=f"{SECRET}@example.test")
    project.note_sign_in(SECRET, "link")
    project.add_queue("first", "base", [SECRET])
    project.save(
        SECRET, "tab", [note(1, "q1", "fine"), {"type": "flag", "sequence": 2, "run": "base", "id": "q1"}]
    )
    project.edit_question("q1", {"type": "one"}, reviewer=SECRET)
    add_kept(load)
    return {"person": SECRET}, {"labels_made_anonymous": 1}


def a_date(project, load):
    load([response("q1", question=f"Is it {SECRET}?", retrieved=[chunk("vault", PASSAGE)]), response("kept")])
    project.save("r1", "tab", [note(1, "q1", SECRET), note(2, "kept", SECRET)])
    project.freeze("v1")
    moment = datetime.now(UTC).isoformat()
    add_kept(load)
    return {"before": moment}, {"questions": 1, "runs": 1, "responses": 2, "labels": 2, "versions": 1}


@pytest.mark.parametrize("is_served", [False, True])
@pytest.mark.parametrize("build", [a_question, a_document, a_run, a_person, a_date])
def test_purge(project, load, serve, exported, build, is_served):
    what, expected = build(project, load)
    if is_served:
        serve()

    def kept():
        return [
            line
            for line in exported("labels", run="keep")
            if line["id"] == "kept" and line["value"] != SECRET
        ]

    labels, scores = kept(), project.metrics("keep")["metrics"]
    for run in project.runs():
        project.metrics(run["name"])
    assert bool(project.search(SECRET)) == (build is not a_person)
    shutil.copy(project.path / "data.duckdb", project.path / "data.v1.backup")
    before = originals(project)

    counts = project.purge(**what)
    assert {name: count for name, count in counts.items() if count and type(count) is int} == expected
    assert originals(project) == before and holders(project)

    assert project.purge(**what, confirm=True) == counts
    assert holders(project) == []
    assert is_served or not (project.path / "search").exists()  # An idle server builds a new index.
    assert project.audit_log()[0]["action"] == "deletion"
    assert len(labels) >= 8 and kept() == labels
    assert project.metrics("keep")["metrics"] == scores
    assert not project.search(SECRET) and project.search("text")
    for run in project.runs():
        assert len(project.cards(run["name"], ["q1", "q2", "q3", "kept"], "r1")) == run["responses"]
    for version in project.versions():
        assert exported("gold", version=version["name"])
    project.save("r1", "later", [note(1, "kept", "still works", "keep")])
    assert project.cards("keep", ["kept"], "r1")[0]["note"] == "still works"
    assert holders(project) == []
    assert not [file for file in project.path.glob("*.duckdb") if stat.S_IMODE(file.stat().st_mode) & 0o077]


@pytest.mark.parametrize(
    "fields",
    [
        {"evidence": [{"doc_id": "vault", "quote": PASSAGE}]},
        {"dropped_by_rerank": [chunk("vault", PASSAGE)]},
        {"retrieved": [{"doc_id": "vault", "title": SECRET}]},
    ],
)
def test_a_document_that_is_only_quoted_or_named_is_purged(project, load, fields):
    load([response(**fields)])
    assert any(project.purge(document="vault", confirm=True).values())
    assert holders(project) == []


@pytest.mark.parametrize(
    "fields",
    [
        {"retrieved": [chunk("vault", PASSAGE)]},
        {"evidence": [{"doc_id": "vault", "quote": PASSAGE}]},
    ],
)
def test_an_answer_stays_hidden_when_its_restricted_document_is_purged(project, load, fields):
    load([chunk("vault", PASSAGE, access="legal")], "corpus", kind="corpus")
    load([response("q1", **fields), response("q2")])
    project.purge(document="vault", confirm=True)
    with project:
        cards = project.acting_as(Person("r1", "reviewer")).cards("base", ["q1", "q2"], "r1")
    assert len(cards) == 1


def test_the_labels_of_a_deleted_run_can_still_be_purged(project, load):
    a_run(project, load)
    project.delete_run("base")
    assert project.purge(run="base", confirm=True)["labels"] == 2
    assert holders(project) == []


def test_a_new_run_inherits_nothing_from_a_purged_one_of_its_name(project, team, load):
    project.set_baseline("base")
    project.purge(run="base", confirm=True)
    load([response("q1", answer="Another.")])
    assert project.baseline() is None
    assert [each["task"] for each in project.progress()] == ["base"]


def test_a_purged_person_is_signed_out_and_their_labels_stay(project, load, serve, exported):
    a_person(project, load)
    server = serve()
    with requests.Session() as session:
        assert session.get(project.new_link(SECRET)).ok
        project.purge(person=SECRET, confirm=True)
        assert session.get(server.url).status_code == 401
    [reviewer] = [line["reviewer"] for line in exported("labels") if line["value"] == "fine"]
    assert reviewer.startswith("removed-")


def test_an_owner_who_purges_their_own_name_is_not_logged_under_it(project):
    project.add_user(SECRET, role="owner")
    with project:
        project.acting_as(Person(SECRET, "owner")).purge(person=SECRET, confirm=True)
    assert holders(project) == []


def test_saves_during_a_purge_are_kept(project, load, serve):
    what, _ = a_question(project, load)
    serve()
    with ThreadPoolExecutor() as pool:
        purging, sent = pool.submit(Project(project.path).purge, **what, confirm=True), 0
        while not purging.done():
            sent = project.save("r2", "tab", [note(sent + 1, "q2", "meanwhile")])["acknowledged"]
    assert purging.result()["questions"] == 1
    assert sum("meanwhile" in row for row in tables(project)["labels", "label_history"]) == sent
    assert holders(project) == []


def test_a_purge_that_the_first_release_left_unfinished_is_finished(project, load):
    load([response(answer=PASSAGE), response("q2")])
    project.search(SECRET)
    with project:
        project.db.execute("CHECKPOINT data; DELETE FROM data.responses WHERE question_id = 'q1'")
    (project.path / "data.v1.backup").write_text(PASSAGE)
    (project.path / "purge.pending").touch()
    assert project.runs()[0]["responses"] == 1
    assert holders(project) == [] and not (project.path / "purge.pending").exists()


@pytest.mark.parametrize(
    ("what", "error"),
    [
        ({}, "Name one thing"),
        ({"before": ""}, "Name one thing"),
        ({"question": "q1", "run": "base"}, "Name one thing"),
        ({"question": "none"}, "holds nothing"),
        ({"document": "none"}, "holds nothing"),
        ({"person": "none"}, "holds nothing"),
        ({"person": "owner"}, "cannot be removed"),
        ({"run": "none"}, "no run named"),
        ({"before": "May"}, "not a date"),
    ],
)
def test_a_purge_that_makes_no_sense_is_refused(project, load, what, error):
    load([response()])
    with project:
        for confirm in (False, True):
            with pytest.raises(AnnotatorError, match=error):
                project.purge(**what, confirm=confirm)
        assert [entry["action"] for entry in project.audit_log()] == ["import"]


@pytest.mark.parametrize("is_served", [False, True])
def test_purge_from_the_command_line(project, load, serve, is_served):
    a_question(project, load)
    if is_served:
        serve()
    shown = command("purge", "--question", "q1", project=project, input="")
    assert shown.returncode == 2 and "--yes" in shown.stderr
    assert ["labels", "3"] in [line.split() for line in shown.stdout.splitlines()]
    assert holders(project)
    assert command("purge", "--question", "q1", "--yes", project=project).returncode == 0
    assert holders(project) == []


def test_the_other_labels_outlive_a_purged_document(project, load, exported):
    load([response(retrieved=[chunk("a", PASSAGE), chunk("b"), chunk("c")])])
    load([*full_labels(), label("note", "Fine.")], "labels")
    project.suggest("base")
    before = exported("labels")
    assert project.purge(document="a", confirm=True)["labels"] == 1
    assert exported("labels") == [line for line in before if line.get("target") != "a#1"]
    assert not any(
        span["chunk_id"] == "a#1" for line in exported("suggestions") for span in line.get("evidence", ())
    )


def test_a_copy_of_a_document_under_a_title_is_purged(project, load, exported):
    text = "Directors are paid in gold bars."
    load([{"doc_id": "pay", "text": text}], "corpus")
    load([response(retrieved=[{"text": f"Pay policy\n{text}"}, {"text": "Lunch is at noon."}])])
    project.purge(document="pay", confirm=True)
    assert [row.get("text") for row in exported("run")[0]["retrieved"]] == [None, "Lunch is at noon."]


def test_a_run_of_ids_keeps_its_own_labels_when_a_replaced_document_is_purged(project, load):
    for run, value in (("base", "supported"), ("new", "contradicted")):
        load([{"doc_id": "a", "chunk_id": "a#1", "text": f"What {run} saw."}], "corpus")
        load([response(retrieved=[{"chunk_id": "a#1"}], answer="Yes.")], run)
        load([label("support", value, "Yes.", run=run)], "labels")
    project.purge(document="a", confirm=True)
    assert [project.scores(run)["faithfulness"].tolist() for run in ("base", "new")] == [[1], [0]]
