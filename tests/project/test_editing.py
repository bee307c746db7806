import pytest

from annotator import AnnotatorError
from annotator.store.listing import Selection
from tests.support import full_labels, label, response


def open_kinds(project):
    return {j["kind"] for j in project.cards("base", ["q1"], "r1")[0]["judgements"] if not j["value"]} - {
        "answerable"
    }


@pytest.fixture
def labelled(load):
    load([response(answer_points=["35 days", "Nightly"], ground_truth_answer="35 dyas")])
    load([*full_labels(), label("coverage", "covered", "Nightly"), label("correctness", "correct")], "labels")


def test_editing_a_point_reopens_only_its_labels(project, labelled):
    project.edit_question("q1", points=[("Nightly", {"text": "Hourly"})])
    card = project.cards("base", ["q1"], "r1")[0]
    assert [j["value"] for j in card["judgements"] if j["kind"] == "coverage"] == ["covered", None]
    assert open_kinds(project) == {"coverage", "correctness"}


def test_a_typo_keeps_the_labels_and_the_history(project, labelled, load, exported):
    fields = {"question": "What about Q1?", "ground_truth_answer": "35 days"}
    project.edit_question(
        "q1", fields, points=[("Nightly", {"text": "nightly"})], same_meaning=True, reviewer="r2"
    )
    assert open_kinds(project) == set()
    assert project.status()["items"]["finished"] == 1
    history = [(e["author"], e["was"]) for e in project.question("q1")["edits"]]
    assert history == [("r2", "What about q1?"), ("r2", "35 dyas"), ("r2", "Nightly")]
    load([{"question": "What about Q1?", "retrieved": ["Some text."]}], "corrected")
    assert [line["id"] for line in exported("gold")] == ["q1"]


def test_another_meaning_reopens_everything(project, labelled):
    project.edit_question("q1", {"question": "What about restores?"})
    assert "evidence" in open_kinds(project)
    assert project.status()["judgements"]["done"] == 0


def test_writing_listing_and_tagging_before_any_run(project):
    ids = [project.add_question({"question": f"问题 {n}？", "type": "ab"[n % 2]}) for n in range(5)]
    with pytest.raises(AnnotatorError, match="already there"):
        project.add_question({"question": "问题 0？"})
    assert len(project.tag(Selection(field="type", value="a"), "team", "运维")["before"]) == 3
    project.edit_question(ids[0], {"type": None, "answerable": False, "expected_keywords": ["x"]})
    found = project.questions(Selection(field="team", value="运维"), offset=1, count=1)
    assert (found["total"], found["questions"][0]["id"]) == (3, ids[2])
    assert project.questions(Selection("问题 0"))["questions"][0]["answerable"] is False
    assert project.tag_values("type") == {"a": 2, "b": 2, "": 1}
    with pytest.raises(AnnotatorError, match="cannot be set"):
        project.tag(Selection(), "question", "x")


def test_undoing_a_tag_restores_each_value_and_spares_later_changes(project, load, exported):
    teams = [["a", "b"], 7, None, "运维", "old"]
    load([{"id": f"q{n}", "question": f"Q{n}?", "team/x": team} for n, team in enumerate(teams)], "set")
    change = project.tag(Selection(), "team/x", "运维")
    assert change["before"].keys() == {"q0", "q1", "q2", "q4"}
    project.tag(Selection(ids=["q4"]), "team/x", "newer")
    project.decide({"q1": "rejected"})
    assert project.undo_tag(change) == 3
    project.decide({"q1": "accepted"})
    assert [line.get("team/x") for line in exported("gold")] == [*teams[:4], "newer"]


def test_removed_gold_stays_removed_through_an_import(project, load, exported):
    line = response(relevant_doc_ids=["z"])
    load([line])
    load(full_labels(), "labels")
    project.remove_gold("q1", {"doc_id": "z"})
    load([{name: line[name] for name in ("id", "question", "relevant_doc_ids")}], "questions")
    assert exported("gold")[0]["relevant_doc_ids"] == ["a"]
    project.remove_gold("q1", exported("gold")[0]["evidence"][0])
    assert exported("gold")[0]["relevant_doc_ids"] == []


def test_search_in_both_languages_and_by_id(project, load):
    load([response(retrieved=[{"doc_id": "r", "text": "Only a run has this."}])])
    assert project.search("runs")[0]["doc_id"] == "r"
    long = "Filler sentence here. " * 100 + "Restores need an approval. " + "More filler. " * 100
    load(
        [
            {"doc_id": "OPS-1", "text": long},
            {"doc_id": "zh", "text": "备份保留三十五天。"},
            {"doc_id": "x", "text": "份额"},
        ],
        "corpus",
    )
    assert [
        project.search(words)[0]["doc_id"] for words in ("备份多久", "留", "ops-1", 'restoring AND "(')
    ] == ["zh", "zh", "OPS-1", "OPS-1"]
    [hit] = project.search("approval")
    assert len(hit["text"]) < 1000
    [passage] = project.read_around(hit["doc_id"], hit["chunk_id"], hit["text"])
    assert passage["text"][slice(*passage["hit"])] == hit["text"]
    project.edit_question("q1", {"ground_truth_answer": "备份"})
    assert {(p["doc_id"], p["retrieved"]) for p in project.likely_evidence("q1")} == {
        ("r", True),
        ("zh", False),
    }


def test_a_point_reworded_by_a_reviewer_and_by_a_file_is_reported(project, load):
    lines = [{"id": id_, "question": f"{id_}?", "answer_points": ["35 days"]} for id_ in ("q1", "q2")]
    load(lines, "questions")
    project.edit_question("q1", points=[("35 days", {"text": "Five weeks"})])
    summary = load([line | {"answer_points": ["36 days"]} for line in lines], "questions")
    assert "tied gold to: 1 (q1)" in summary["notes"][0]
    assert [point["text"] for point in project.question("q1")["line"]["answer_points"]] == [
        "36 days",
        "Five weeks",
    ]
