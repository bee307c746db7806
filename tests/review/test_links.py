"""Ids and texts that could be taken for one another, and what is kept when a run is deleted."""

import pytest

from annotator import AnnotatorError
from tests.support import command, copied, label

FIRST, SECOND = "Backups run nightly at one o'clock.", "They are kept for 35 days in two regions."


def asked(number, **fields):
    return {"id": f"q{number}", "question": f"Question {number}?", **fields}


def scores(project, run=None, *names):
    metrics = project.metrics(run)["metrics"]
    return [metrics[name].get("bounds", metrics[name]["value"]) for name in names or ["chunk_recall@5"]]


def test_a_gold_chunk_number_is_not_the_document_of_that_number(project, load):
    corpus = [
        {"doc_id": d, "chunk_id": c, "text": f"Part {c} of document {d}."} for d in range(9) for c in range(3)
    ]
    load(corpus, "corpus")
    load([asked(n, relevant_doc_ids=[n], relevant_chunk_ids=[2]) for n in range(5, 9)], "gold")
    load([asked(n, retrieved=[{"doc_id": n, "chunk_id": 2}]) for n in range(5, 9)], "right")
    load([asked(n, retrieved=[{"doc_id": 2, "chunk_id": 0}]) for n in range(5, 9)], "wrong")
    assert scores(project, "right", "recall@5", "chunk_recall@5") == [1, 1]
    assert scores(project, "wrong", "recall@5", "chunk_recall@5") == [0, 0]


def test_grades_follow_their_documents_to_another_name(project, load, tmp_path):
    texts = {"a.md": FIRST, "b.md": SECOND}
    load([{"doc_id": f"/srv/kb/{name}", "text": text} for name, text in texts.items()], "corpus")
    rows = [{"doc_id": name, "text": texts[name]} for name in ("b.md", "a.md")]
    load([asked(1, grades={"a.md": 3, "b.md": 1}, retrieved=rows)])
    expected = [pytest.approx((1 + 3 / 1.585) / (3 + 1 / 1.585), abs=1e-3), 1]
    assert scores(project, "base", "ndcg@5", "judged@5") == expected
    assert scores(copied(project, ["base"], tmp_path / "copy"), "base", "ndcg@5", "judged@5") == expected


def test_a_title_before_each_chunk_makes_no_certain_miss(project, load):
    rows = [{"doc_id": "ops", "text": f"Operations manual\n{text}"} for text in (FIRST, SECOND)]
    load([asked(1, evidence=[{"doc_id": "ops", "quote": f"{FIRST} {SECOND}"}], retrieved=rows)])
    assert scores(project) == [[0, 1]]


def test_a_marked_chunk_with_a_title_is_open_under_another_chunking(project, load):
    def run(*sentences):
        return [asked(1, retrieved=[{"doc_id": "ops", "text": " ".join(["Operations manual:", *sentences])}])]

    load(run(FIRST, SECOND))
    load([label("evidence", "relevant", "ops")], "labels")
    load(run(SECOND, "Restores need an approval from two people, and take a day."), "overlapping")
    load(run("Passwords expire after ninety days, unless they are long."), "elsewhere")
    assert [scores(project, name) for name in ("overlapping", "elsewhere")] == [[[0, 1]], [0]]


def reusing(text):
    return [asked(1, retrieved=[{"doc_id": "ops", "chunk_id": "c1", "text": text}])]


def test_deleting_a_run_does_not_hand_its_ids_to_another(project, load):
    load([asked(1, relevant_chunk_ids=["c1"])], "gold")
    load(reusing(FIRST), "old")
    project.delete_run("old")
    load(reusing(SECOND), "new")
    assert scores(project, "new") == [0]


def test_an_ambiguous_id_stays_so_in_an_export_and_after_a_deletion(project, load, tmp_path):
    load([asked(1, relevant_chunk_ids=["c1"])], "gold")
    load(reusing(FIRST), "old")
    load(reusing(SECOND), "new")
    assert scores(copied(project, ["new"], tmp_path / "copy")) == [[0, 1]]
    project.delete_run("old")
    assert scores(project, "new") == [[0, 1]]


def test_the_command_lists_chooses_and_clears_a_chunking(project, load):
    load([asked(1, relevant_chunk_ids=["c1"])], "gold")
    load(reusing(FIRST), "old run")
    load(reusing(SECOND), "new")
    with pytest.raises(AnnotatorError, match="has no chunk ids"):
        project.set_chunking(corpus=1)
    listed = command("chunking", project=project).stdout
    assert "id: q1" in listed and "annotator chunking 'old run'" in listed
    assert command("chunking", "old run", project=project).stdout == "Questions affected: 1.\n"
    assert (scores(project, "old run"), scores(project, "new")) == ([1], [0])
    assert project.set_chunking() == 1
    assert scores(project, "old run") == [[0, 1]]


@pytest.mark.parametrize("fault", ["disputed", "error"])
def test_no_limit_is_met_by_leaving_out_disputed_or_failed_answers(project, load, fault):
    failed = {"error": "Timed out"} if fault == "error" else {"answer": "No."}
    load([asked(n, **(failed if n < 18 else {"answer": "Yes."})) for n in range(40)], kind="run")
    labels = [label("correctness", "correct", id_=f"q{n}") for n in range(18 * (fault == "error"), 40)]
    if fault == "disputed":
        labels += [label("correctness", "wrong", id_=f"q{n}", reviewer="r2") for n in range(18)]
    load(labels, "labels")
    [check] = project.check("base", at_least={"accuracy": 0.9})["checks"]
    assert (check["status"], sorted(check["blocked_by"][0]["ids"])) == (
        "undecided",
        sorted(f"q{n}" for n in range(18)),
    )
    assert project.check("base", at_least={"accuracy": 0.55})["passed"]


@pytest.mark.parametrize(
    ("written", "quoted"),
    [
        ("Backups are kept for **35 days** in Frankfurt.", "Backups are kept for 35 days in Frankfurt."),
        ("Open a [ticket](https://help.example/tickets/new) to restore.", "Open a ticket to restore."),
        ("A manager’s approval is needed first.", "A manager's approval is needed first."),
        ("备份保留三十五天，存放在两个地区。", "备份保留三十五天,存放在两个地区."),
    ],
)
def test_a_quote_without_its_markup_is_neither_stale_nor_missed(project, load, written, quoted):
    own, other = {"doc_id": "ops", "text": f"{FIRST} {written}"}, {"doc_id": "menu", "text": SECOND}
    load([own, other], "corpus")
    load([asked(1, evidence=[{"doc_id": "ops", "quote": quoted}])], "gold")
    load([asked(1, retrieved=[other])], "wrong")
    load([asked(1, retrieved=[own])], "right")
    assert scores(project, "wrong", "recall@5", "chunk_recall@5") == [0, 0]
    assert scores(project, "right", "recall@5", "chunk_recall@5") == [1, [0, 1]]


def test_a_shared_sentence_does_not_join_documents_in_two_folders(project, load):
    gold = [{"evidence": [{"doc_id": "de/leave.md", "quote": FIRST}]}, {"relevant_doc_ids": ["de/leave.md"]}]
    rows = [
        {"doc_id": "fr/leave.md", "text": f"In France: {FIRST}"},
        {"doc_id": "fr/leave.md", "text": SECOND},
    ]
    gold.append({"relevant_doc_ids": ["travel.md"]})
    rows.append({"doc_id": "travel.md", "text": "Book trains early."})
    load([asked(n, **fields) for n, fields in enumerate(gold)], "gold")
    load([asked(n, retrieved=[row]) for n, row in enumerate(rows)])
    assert scores(project, None, "recall@5") == [pytest.approx([1 / 3, 2 / 3])]


@pytest.mark.parametrize(("gold", "row"), [("年假", "%E5%B9%B4%E5%81%87"), ("backup/", "backup")])
def test_a_url_in_another_spelling_is_not_missed(project, load, gold, row):
    names = [
        (f"https://wiki.example/{one}", f"https://wiki.example/{other}") for one, other in [(gold, row), "aa"]
    ]
    load([asked(n, relevant_doc_ids=[name]) for n, (name, _) in enumerate(names)], "gold")
    load([asked(n, retrieved=[{"doc_id": name, "text": f"Text {n}."}]) for n, (_, name) in enumerate(names)])
    assert scores(project, None, "recall@5") == [[0.5, 1]]


def test_a_run_that_stopped_early_meets_only_the_limits_that_the_rest_cannot_break(project, load):
    load([asked(n, relevant_doc_ids=["a"]) for n in range(40)], "gold")
    load([asked(n, retrieved=[{"doc_id": "a"}]) for n in range(30)], "cut")
    load([asked(n, retrieved=[{"doc_id": "a"}]) for n in range(40)], "whole")
    assert project.check("cut", at_least={"recall@5": 0.75})["passed"]
    [check] = project.check("cut", at_least={"recall@5": 0.76})["checks"]
    assert (check["status"], check["blocked_by"][0]["ids"]) == ("undecided", [f"q{n}" for n in range(30, 40)])
    notes = project.check("whole", baseline="cut")["notes"]
    assert any(note.startswith("In the baseline") and "10" in note for note in notes)
