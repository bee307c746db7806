import shutil
import stat
import threading
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import duckdb
import pytest
import requests

from annotator import Project
from annotator.model.messages import AnnotatorError
from annotator.model.people import Person
from annotator.project import custody
from tests.support import chunk, command, full_labels, label, response

SECRET = "zqxsecret"
PASSAGE = f"The vault code is {SECRET}, and it changes yearly."


def note(sequence, id_, value, run="base"):
    return {"type": "label", "sequence": sequence, "run": run, "id": id_, "kind": "note", "value": value}


def tables(project):
    """Every row, from a copy of the files, since a server may have them open."""
    copy = project.path.with_name("scanned")
    shutil.rmtree(copy, ignore_errors=True)
    shutil.copytree(project.path, copy)
    found = {}
    for file in copy.glob("*.duckdb"):
        with duckdb.connect(file) as connection:
            for (name,) in connection.execute("SHOW TABLES").fetchall():
                found[file.stem, name] = connection.execute(f"FROM {name}").fetchall()
    return found


def originals(project, but=()):
    return {
        name: rows for name, rows in tables(project).items() if name[0] != "scores" and name[1] not in but
    }


def holders(project, text=SECRET):
    """DuckDB compresses, so the bytes alone would prove nothing. Nor would the tables, without deleted rows."""
    files = [
        file for file in project.path.rglob("*") if file.is_file() and text.encode() in file.read_bytes()
    ]
    return [file.name for file in files] + [
        name for name, rows in tables(project).items() if text in str(rows)
    ]


@pytest.fixture
def restored(project, tmp_path):
    def restored(name="restored"):
        project.backup(tmp_path / "backup.zip")
        copy = Project(tmp_path / name)
        copy.restore(tmp_path / "backup.zip")
        return copy

    return restored


@pytest.fixture
def team(project, load):
    load([response("q1"), response("q2")])
    load(full_labels("q1"), "labels")
    project.add_user("r1", groups=["legal"])
    project.add_user("r2")
    project.set_guidelines("Read every chunk.")
    project.add_queue("first", "base", ["r1", "r2"])
    project.save("r1", "tab", [note(1, "q2", "before")])
    project.edit_question("q2", {"type": "one"})
    project.freeze("v1")


def test_restore_brings_back_everything(project, team, restored, exported):
    before = originals(project)
    copy = restored()
    assert originals(copy) == before
    for read in (Project.users, Project.guidelines, Project.progress, Project.versions, Project.runs):
        assert read(copy) == read(project)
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
            acknowledged[reviewer] = Project(project.path).save(reviewer, "tab", events)["acknowledged"]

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
            except (AnnotatorError, duckdb.Error):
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
    target = Project(tmp_path / "new")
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
    copy = Project(tmp_path / "new")
    assert command("restore", tmp_path / "b.zip", project=copy).returncode == 0
    assert copy.users() == project.users()
    again = command("restore", tmp_path / "b.zip", project=copy)
    assert again.returncode and "already holds a project" in again.stderr and "Traceback" not in again.stderr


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
    assert {name: count for name, count in counts.items() if count} == expected
    assert originals(project) == before and holders(project)

    assert project.purge(**what, confirm=True) == counts
    assert holders(project) == []
    assert not (project.path / "search").exists()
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


def test_an_answer_stays_hidden_when_its_restricted_document_is_purged(project, load):
    load([chunk("vault", PASSAGE, access="legal")], "corpus", kind="corpus")
    load([response("q1", retrieved=[chunk("vault", PASSAGE)]), response("q2")])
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


def test_the_next_program_finishes_an_interrupted_purge(project, load, monkeypatch):
    what, _ = a_question(project, load)
    monkeypatch.setattr(custody, "finish_rewrite", lambda _: None)
    project.search(SECRET)
    project.purge(**what, confirm=True)
    assert holders(project)
    project.runs()
    assert holders(project) == []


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
        assert not (project.path / "purge.pending").exists()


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
