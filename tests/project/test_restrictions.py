"""Who may read what, and what changes that. `tests/oracle/test_access.py` tries the ways of copying a text."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

from annotator import AnnotatorError
from annotator.model.people import Person
from annotator.store import tracing
from tests.project.stored_text import holders, note
from tests.support import ROOT, chunk, command, label, response

SECRET = "The severance for the chief executive is 910,000 dollars, paid in March. ZEBRA is the code name."
FOOTER = "This document belongs to the company and may not be shared outside it without written consent."
LUNCH = "Lunch is served in the canteen on the second floor, from noon until two on all working days."
PAY = {"doc_id": "hr-17", "text": SECRET, "access": "hr"}
UNMARKED = {"doc_id": "hr-17", "text": SECRET}


def seen_by(project, *groups, run="base"):
    cards = project.acting_as(Person("bob", "reviewer", groups)).cards(run, ["q1", "q2", "q3"], "bob")
    return [card["id"] for card in cards]


@pytest.fixture
def restricted(project, load):
    """q1 retrieves a copy of the restricted document, and q2 nothing of it."""
    load([PAY, chunk("a")], "corpus")
    load([response("q1", retrieved=[SECRET.upper()]), response("q2", docs="a")])


def test_a_chunk_that_one_run_restricts_is_restricted_where_another_gives_its_id(project, load):
    load([response("q1", retrieved=[PAY | {"chunk_id": "p1"}])], "full")
    load([response("q2", retrieved=[{"chunk_id": "p1"}]), response("q3")])
    assert (seen_by(project), seen_by(project, "hr")) == (["q3"], ["q2", "q3"])


def test_a_restricted_chunk_of_no_document_is_known_by_its_id(project, load):
    load([response("q1", retrieved=[{"chunk_id": "p1", "text": SECRET, "access": "hr"}])], "full")
    load([response("q2", retrieved=[{"chunk_id": "p1"}]), response("q3", relevant_chunk_ids=["p1"])])
    assert seen_by(project) == []


def test_a_bare_chunk_number_may_be_a_restricted_documents(project, load):
    load([PAY | {"chunk_id": "1"}, {"doc_id": "menu", "chunk_id": "1", "text": LUNCH}], "corpus")
    rows = [{"chunk_id": "1"}, {"chunk_id": "1", "text": LUNCH}, {"chunk_id": "1", "doc_id": "menu"}]
    load([response(f"q{n}", retrieved=[row]) for n, row in enumerate(rows, 1)])
    assert seen_by(project) == ["q2", "q3"]


@pytest.mark.parametrize(
    ("corpus", "row"),
    [
        ([PAY], {"page_content": SECRET, "metadata": {"source": "/data/hr-17"}}),
        ([PAY | {"text": SECRET.replace("910,000", "**910,000**")}], SECRET),
        (
            [PAY | {"chunk_id": "a", "text": SECRET[:50]}, PAY | {"chunk_id": "b", "text": SECRET[40:]}],
            SECRET,
        ),
    ],
    ids=["by path", "without Markdown", "across two chunks"],
)
def test_a_row_is_restricted_by_its_text(project, load, corpus, row):
    load(corpus, "corpus")
    load([response(retrieved=[row]), response("q2")])
    assert (seen_by(project), seen_by(project, "hr")) == (["q2"], ["q1", "q2"])


def test_an_earlier_wording_stays_restricted_and_is_purged(project, load, restricted):
    load([PAY | {"text": "Pay is not disclosed."}], "edited")
    assert seen_by(project) == ["q2"]
    project.purge(document="hr-17", confirm=True)
    assert holders(project, "ZEBRA") == [] and seen_by(project) == ["q2"]


def test_a_footer_restricts_nothing_and_text_of_two_groups_is_open_to_each(project, load):
    documents = {"hr-17": (f"{SECRET} {LUNCH}", "hr"), "deal": (LUNCH, "legal"), "rules": ("Be kind.", None)}
    load(
        [{"doc_id": n, "text": f"{text} {FOOTER}", "access": a} for n, (text, a) in documents.items()],
        "corpus",
    )
    load([response(f"q{n}", retrieved=[text]) for n, text in enumerate((SECRET, LUNCH, FOOTER), 1)])
    seen = [seen_by(project, group) for group in ("staff", "legal", "hr")]
    assert seen == [["q3"], ["q2", "q3"], ["q1", "q2", "q3"]]


def test_a_header_that_a_system_puts_before_every_row_restricts_nothing(project, load):
    texts = {"hr-17": SECRET, "menu": LUNCH, "rules": FOOTER}
    load([PAY, *({"doc_id": name, "text": texts[name]} for name in ("menu", "rules"))], "corpus")
    header = "The following passage was retrieved from the knowledge base:"
    rows = [{"doc_id": name, "text": f"{header} {text}"} for name, text in texts.items()]
    load([response(f"q{n}", retrieved=[row]) for n, row in enumerate(rows, 1)])
    assert seen_by(project) == ["q2", "q3"]


@pytest.mark.parametrize("text", [SECRET, "Pay is not disclosed."])
def test_importing_a_document_without_its_access_lifts_nothing(project, load, restricted, text):
    assert "stay restricted: 1 (hr-17)" in load([UNMARKED | {"text": text}], "again")["notes"][0]
    assert seen_by(project) == ["q2"]
    assert project.acting_as(Person("bob")).search("hr-17") == []


def test_an_import_names_an_unrestricted_duplicate(project, load, restricted):
    assert (
        "anyone may read its text: 1 (kb/hr-17)"
        in load([UNMARKED | {"doc_id": "kb/hr-17"}], "moved")["notes"][0]
    )
    project.set_access(["hr"], document="kb/hr-17")
    assert seen_by(project) == ["q2"] and project.acting_as(Person("bob")).search("ZEBRA") == []


def test_a_document_keeps_the_access_of_each_of_its_chunks(project, load):
    load([PAY | {"chunk_id": "a"}, PAY | {"chunk_id": "b", "text": LUNCH, "access": "legal"}], "corpus")
    load([UNMARKED], "again")
    load([UNMARKED], "once more")
    assert project.set_access([], document="hr-17", dry_run=True)["before"] == ["hr", "legal"]


def test_an_import_may_change_a_documents_access_but_not_that_of_its_earlier_text(project, load, restricted):
    assert load([PAY | {"access": "board"}], "moved")["notes"] == []
    assert (seen_by(project, "hr"), seen_by(project, "board")) == (["q2"], ["q1", "q2"])
    [said] = load([PAY | {"access": "staff", "text": "Pay is not disclosed."}], "edited")["notes"]
    assert "must meet both: 1 (hr-17)" in said and seen_by(project, "staff") == ["q2"]


@pytest.mark.parametrize("remove", ["delete", "purge"])
def test_removing_the_run_that_restricts_a_document_lifts_nothing(project, load, remove):
    load([response("q3", retrieved=[PAY])], "marking")
    load([response("q1", retrieved=[SECRET]), response("q2")])
    project.delete_run("marking") if remove == "delete" else project.purge(run="marking", confirm=True)
    load([response("q1", retrieved=[]), response("q2"), response("q3", docs=["hr-17"])], "later")
    assert seen_by(project, run="later") == ["q2"]
    assert project.set_access([], document="hr-17") == {"before": ["hr"], "questions": 2, "restricted": 0}
    assert seen_by(project, run="later") == ["q1", "q2", "q3"]


@pytest.mark.parametrize("state", ["corpus", "rows", "replaced", "purged"])
def test_an_owner_changes_and_lifts_a_documents_restriction(project, load, state):
    load([PAY if state != "rows" else chunk("a")], "corpus")
    load([response("q1", retrieved=[SECRET]), response("q2"), response("q3", retrieved=[PAY])])
    if state == "replaced":
        load([PAY | {"text": LUNCH}], "edited")
    if state == "purged":
        project.purge(document="hr-17", confirm=True)
    expected = {"before": ["hr"], "questions": 2, "restricted": 2}
    assert project.set_access(["board"], document="hr-17", dry_run=True) == expected
    assert seen_by(project, "board") == ["q2"]
    assert project.set_access(["board"], document="hr-17") == expected
    assert (seen_by(project, "hr"), seen_by(project, "board")) == (["q2"], ["q1", "q2", "q3"])
    assert project.set_access([], document="hr-17") == {
        "before": [["board"]],
        "questions": 2,
        "restricted": 0,
    }
    assert seen_by(project) == ["q1", "q2", "q3"]
    logged = [(entry["action"], entry["detail"]) for entry in project.audit_log()[:2]]
    assert logged == [("access", "hr-17: –"), ("access", "hr-17: board")]


def test_an_owner_restricts_a_document_that_only_runs_name(project, load):
    load([response("q1", retrieved=[UNMARKED]), response("q2"), response("q3", retrieved=[SECRET.lower()])])
    assert project.set_access(["hr"], document="hr-17") == {"before": [], "questions": 2, "restricted": 2}
    assert seen_by(project) == ["q2"]


def test_opening_a_question_leaves_it_to_its_documents(project, load):
    load([PAY], "corpus")
    own = {"access": "legal", "required_access": ["board"]}
    load([response("q1", **own), response("q2", retrieved=[SECRET], **own)])
    assert project.set_access([], question="q1") == {
        "before": ["board", "legal"],
        "questions": 1,
        "restricted": 0,
    }
    assert project.set_access([], question="q2")["restricted"] == 1
    assert (seen_by(project), seen_by(project, "hr")) == (["q1"], ["q1", "q2"])
    load([response("q1", access="legal")], "later")
    assert seen_by(project) == []


@pytest.mark.parametrize(
    ("groups", "what", "error"),
    [
        ([], {}, "Name one thing"),
        ([], {"document": "hr-17", "question": "q1"}, "Name one thing"),
        ("hr", {"document": "hr-17"}, "list of names"),
        ([" "], {"document": "hr-17"}, "list of names"),
        ([], {"document": "none"}, "no document"),
        ([], {"question": "none"}, "no question"),
    ],
)
def test_a_change_that_makes_no_sense_is_refused(project, restricted, groups, what, error):
    with pytest.raises(AnnotatorError, match=error):
        project.set_access(groups, **what)
    assert seen_by(project) == ["q2"]


def test_access_from_the_command_line(project, restricted):
    shown = command("access", "--document", "hr-17", "--everyone", project=project, input="")
    assert (shown.returncode, shown.stdout) == (2, "Open to: hr. Questions concerned: 1.\n")
    assert seen_by(project) == ["q2"]
    assert command("access", "--document", "hr-17", "--everyone", "--yes", project=project).returncode == 0
    assert seen_by(project) == ["q1", "q2"]


def test_a_purge_lists_what_it_matched_by_text_alone(project, load):
    load([PAY, {"doc_id": "menu", "text": LUNCH}], "corpus")
    copy = {"doc_id": "mail", "chunk_id": "m1", "text": f"{FOOTER} {SECRET}"}
    titled = {"doc_id": "menu", "chunk_id": "t1", "title": SECRET, "text": LUNCH}
    load([response(retrieved=[UNMARKED, copy, titled], evidence=[{"quote": "910,000 dollars"}])])
    found = project.purge(document="hr-17")
    assert [(match["place"], match["doc_id"]) for match in found["matched_by_text"]] == [
        ("gold", None),
        ("retrieved", "mail"),
        ("row fields", "menu"),
    ]
    shown = command("purge", "--document", "hr-17", project=project, input="")
    assert shown.returncode == 2 and "910,000 dollars" in shown.stdout and "m1" in shown.stdout
    assert project.purge(document="hr-17", confirm=True) == found
    assert [row["text"] for row in project.cards("base", ["q1"], "r1")[0]["chunks"]] == ["", "", LUNCH]
    assert holders(project, "910,000") == []


def test_a_purged_document_is_still_found_under_each_of_its_names(project, load):
    load([PAY, {"doc_id": "menu", "text": LUNCH}], "corpus")
    rows = [{"doc_id": "file-2", "text": LUNCH}, {"doc_id": "file-1", "text": SECRET}]
    load([response(retrieved=rows, relevant_doc_ids=["hr-17"])])
    load([response(retrieved=[LUNCH, SECRET])], "texts")
    before = [project.metrics(run)["metrics"]["mrr"] for run in ("base", "texts")]
    project.purge(document="file-1", confirm=True)
    assert [project.metrics(run)["metrics"]["mrr"] for run in ("base", "texts")] == before
    assert [each["value"] for each in before] == [0.5, 0.5] and holders(project, "ZEBRA") == []


def test_a_chunk_whose_number_is_the_purged_documents_stays(project, load):
    load([{"doc_id": "1", "text": SECRET}, {"doc_id": "2", "text": LUNCH}], "corpus")
    load([response(retrieved=[{"chunk_id": "1", "text": LUNCH}, {"chunk_id": "7", "text": SECRET}])])
    project.purge(document="1", confirm=True)
    assert [row["text"] for row in project.cards("base", ["q1"], "r1")[0]["chunks"]] == [LUNCH, ""]


def test_nothing_stays_of_a_purged_document_that_nothing_draws_on(project, load):
    load([UNMARKED, chunk("a")], "corpus")
    load([response(docs="a")])
    project.purge(document="hr-17", confirm=True)
    assert holders(project, "hr-17") == []


def test_a_purge_names_the_questions_that_go_on_repeating_the_text(project, load):
    load([PAY], "corpus")
    load([response("q1", prompt=f"Context: {SECRET}"), response("q2", evidence=[{"quote": SECRET}])])
    project.set_access(["board"], question="q1")
    assert (
        "purge these questions:\nq1\n"
        in command("purge", "--document", "hr-17", "--yes", project=project).stdout
    )
    project.purge(question="q1", confirm=True)
    assert holders(project, "ZEBRA") == [] and "q1" not in str(project.audit_log())


def test_a_purge_by_date_takes_the_earlier_wording_of_a_newer_document(project, load):
    load([UNMARKED], "corpus")
    moment = datetime.now(UTC).isoformat()
    load([UNMARKED | {"text": LUNCH}], "edited")
    assert project.purge(before=moment, confirm=True)["corpus_passages"] == 1
    assert holders(project, "ZEBRA") == [] and project.search("canteen")


def test_a_frozen_version_is_exported_with_what_it_once_quoted(project, load, exported):
    load([PAY], "corpus")
    load([{"id": "q1", "question": "Pay?", "evidence": [{"quote": SECRET.upper()}]}], "set")
    project.freeze("v1")
    load([{"id": "q1", "question": "Pay?", "evidence": [{"quote": LUNCH}]}], "corrected")
    assert [exported("gold", version=name)[0].get("required_access") for name in ("v1", None)] == [
        ["hr"],
        None,
    ]


def test_what_an_import_restricts_during_a_request_is_not_in_its_reply(project, load, restricted):
    class ImportingMeanwhile(list):
        def __iter__(self):
            with ThreadPoolExecutor() as pool:
                pool.submit(load, [chunk("a", access="hr")], "closed").result()
            return super().__iter__()

    with project:
        assert project.acting_as(Person("bob")).cards("base", ImportingMeanwhile(["q2"]), "bob") == []


def test_texts_are_searched_once_however_much_is_labelled_and_edited(project, load, restricted, monkeypatch):
    with project:
        assert seen_by(project) == ["q2"]
        monkeypatch.setattr(tracing, "protected_text", None)
        project.save("r1", "tab", [note(1, "q2", "Fine.")])
        project.edit_question("q2", {"type": "one"})
        project.add_question({"question": "Another?"})
        load([label("refusal", "answered", id_="q2")], "labels")
        assert seen_by(project) == ["q2"]
        project.save("r1", "tab", [note(2, "q2", SECRET)])
        assert seen_by(project) == []


def test_no_text_is_searched_where_nothing_is_restricted(project, load):
    load([response()])
    program = f"""import sys
from annotator.model.people import Person
from annotator.project.handle import ProjectHandle
with ProjectHandle.at({str(project.path)!r}) as handle:
    print(handle.acting_as(Person("bob")).hidden.questions, "annotator.text.copies" in sys.modules)"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, cwd=ROOT)
    assert done.stdout == "[] False\n", done.stderr
