from collections import Counter

import pytest

from annotator import AnnotatorError
from tests.support import label, response


def questions(numbers):
    return [
        {"id": f"q{n}", "question": f"Question {n}?", "type": "rare" if n % 10 == 0 else "usual"}
        for n in numbers
    ]


def test_the_split_is_stratified_and_stays_put(project, load, exported):
    load(questions(range(100)), "first")
    assert project.splits() == {}
    assert project.split() == {"dev": 80, "holdout": 20}
    before = {line["id"]: line["split"] for line in exported("gold")}
    load(questions(range(200)), "more")
    after = exported("gold")
    assert before.items() <= {line["id"]: line["split"] for line in after}.items()
    assert Counter(line["type"] for line in after if line["split"] == "holdout") == {"usual": 36, "rare": 4}
    assert len(exported("gold", split="holdout")) == 40


def test_versions_are_frozen_compared_and_recorded_by_runs(project, load, exported):
    load(questions(range(3)), "first")
    first = project.freeze("v1")
    load([{"id": "q0", "retrieved": ["Some text."]}])
    project.edit_question("q1", {"type": "new"})
    project.decide({"q2": "rejected"})
    load(questions([5]), "more")
    second = project.freeze("v2")
    load([{"id": "q0", "retrieved": ["Other text."]}], "next")
    assert first["hash"] != second["hash"] == project.freeze("again")["hash"]
    changes = {
        "added": {"q5": "Question 5?"},
        "removed": {"q2": "Question 2?"},
        "changed": {"q1": {"type": ["usual", "new"]}},
    }
    assert project.diff("v1", "v2") == project.diff("v1") == changes
    assert [line["id"] for line in exported("gold", version="v1")] == ["q0", "q1", "q2"]
    assert [run["question_set"] for run in project.runs()] == ["v1", "v2"]
    with pytest.raises(AnnotatorError, match="is frozen"):
        project.freeze("v1")


def test_the_audit_names_each_problem(project, load):
    faq = {"doc_id": "faq", "text": "Q: How long are the backups kept? A: They are kept for 35 days."}
    load([faq, {"doc_id": "a", "text": "How do I reset my password? Ask around."}], "corpus")
    sound = {"answer_points": ["35 days"], "relevant_doc_ids": ["a"], "type": "lookup"}
    lines = [
        {"id": "leak", "question": "How long are the backups kept?", **sound},
        {"id": "twin1", "question": "How do I reset my password?", **sound},
        {"id": "twin2", "question": "how do i reset my pasword", **sound},
        {"id": "absent", "question": "Where?", **sound, "relevant_doc_ids": ["gone"]},
        {"id": "bare", "question": "Why?"},
    ]
    load(lines, "questions")
    load([response("due", question="When?", **sound)])
    load([label("answerable", "no", id_="due")], "labels")
    load([{"doc_id": "new", "text": "More."}], "corpus")
    project.set_targets("type", {"lookup": 0.5})
    assert {finding["check"]: finding["ids"] for finding in project.audit()["findings"]} == {
        "too_few": [],
        "no_unanswerable": [],
        "mix": [],
        "leakage": ["leak"],
        "gold_not_in_corpus": ["absent"],
        "labels_due": ["due"],
        "duplicates": ["twin1", "twin2"],
        "missing_gold": ["bare"],
        "missing_points": ["bare"],
    }
