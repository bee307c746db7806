import json

import pytest

from annotator import AnnotatorError, Project
from tests.support import chunk, full_labels, label, response, write_lines


def test_every_spelling_of_the_fields(load, exported):
    question = {
        "id": 7,
        "question": "多久？",
        "answer_points": ["35 天", {"text": "每晚", "importance": "okay"}],
        "expected_answer_articles": ["007"],
        "evidence": [{"doc_id": "007", "quote": "35 天"}],
        "team": {"name": "运维"},
    }
    load([question, {"id": "007", "question": "Other?", "type": "unanswerable"}], "questions")
    load(
        [{"id": "7", "retrieved": ["Plain text here."]}, {"question": "Other?", "retrieved": [{"doc_id": 5}]}]
    )
    first, second = exported("gold")
    assert (first["id"], first["relevant_doc_ids"], first["team"]) == ("7", ["007"], {"name": "运维"})
    assert [point["importance"] for point in first["answer_points"]] == ["vital", "okay"]
    assert (first["answerable"], second["answerable"]) == (True, False)
    plain, ids_only = exported("run")
    assert plain["retrieved"][0]["text"] == "Plain text here."
    assert (ids_only["id"], ids_only["retrieved"][0]["doc_id"]) == ("007", "5")


def test_a_json_array_reads_as_json_lines_do(project, load, tmp_path):
    rows = [response("q1"), response("q2")]
    load(rows)
    (tmp_path / "base.json").write_text(json.dumps(rows, indent=2))
    assert project.import_files(tmp_path / "base.json")["unchanged_runs"] == ["base"]


def test_importing_twice_changes_no_count(project, tmp_path, exported):
    """Field fault 5."""
    rows = [response("q1"), {"question": "Twice?", "answer": "A."}, {"question": "Twice?", "answer": "B."}]
    files = [
        write_lines(tmp_path / "labels.jsonl", full_labels()),
        write_lines(tmp_path / "base.jsonl", rows),
    ]
    project.import_files(files)
    before = project.status(), exported("labels"), exported("gold")
    again = project.import_files(files)
    assert (again["new_runs"], again["new_questions"], again["new_labels"]) == ([], 0, 0)
    assert (project.status(), exported("labels"), exported("gold")) == before
    assert before[0]["questions"] == 3


def test_a_changed_run_is_refused_with_the_way_out(load, exported):
    load([response()])
    with pytest.raises(AnnotatorError, match="--run NAME"):
        load([response(answer="Changed."), response("q2")])
    assert [line["answer"] for line in exported("run")] == [response()["answer"]]
    assert len(exported("gold")) == 1


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"id": "x", "question": ', r"line 2: this is not valid JSON"),
        (
            '{"question": "Q", "retrieved": [{"text": "t", "rank": "top"}]}',
            r"line 2: field retrieved\[1\].rank: .*top",
        ),
        ('{"answer": "A"}', "line 2: field question: it is missing"),
        ('{"id": "zz", "answer": "A"}', 'line 2: field question: .* no question "zz"'),
        ('{"question": "Q", "latency_ms": -1}', "line 2: field latency_ms"),
        ('{"question": "Q", "answer": {"a": 1}}', "line 2: field answer: it must be text"),
        ('{"question": "Q", "answer": "\\ud83d"}', "line 2: "),
        ('{"question": "Q", "answer": "A", "x": "\\ud83d"}', "line 2: .*half of a character"),
        ('{"id": "q1", "question": "Q", "answer": "B"}', "line 2: field id: .*bad.jsonl, line 1"),
        ("3", "line 2: a record must be a JSON object"),
    ],
)
def test_a_bad_record_names_its_place_and_keeps_nothing(project, tmp_path, line, message):
    (tmp_path / "bad.jsonl").write_text(json.dumps(response()) + "\n" + line + "\n")
    good = write_lines(tmp_path / "good.jsonl", [response("q9")])
    with pytest.raises(AnnotatorError, match="bad.jsonl, " + message):
        project.import_files([good, tmp_path / "bad.jsonl"])
    assert (project.status()["questions"], project.runs()) == (0, [])


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (label("coverage", "fine", "35 days"), "field value: .*covered, partial"),
        (label("coverage", "covered", "36 days"), 'field target: .*"35 days"'),
        (label("mood", "good"), "field kind"),
        (label("cause", "yes", "bad_luck"), "not_retrieved"),
        (label("refusal", "answered", id_="nope"), "field id"),
        (label("refusal", "answered", run="nope"), "no run named"),
    ],
)
def test_a_bad_label_takes_the_whole_import_back(project, tmp_path, bad, message):
    files = (
        write_lines(tmp_path / "base.jsonl", [response()]),
        write_lines(tmp_path / "l.jsonl", [*full_labels(), bad]),
    )
    with pytest.raises(AnnotatorError, match=r"l.jsonl, line 9: .*" + message):
        project.import_files(files)
    assert project.runs() == []


def test_a_dry_run_keeps_nothing(project, load):
    assert load([response()], dry_run=True)["new_runs"] == ["base"]
    assert project.runs() == []


def test_an_id_cannot_come_to_mean_another_question(load):
    load([response()])
    with pytest.raises(AnnotatorError, match=r"already names another question.*base.jsonl, line 1"):
        load([response(question="Something else?")], "other")
    with pytest.raises(AnnotatorError, match="already names another question"):
        load([{"id": "q1", "question": "Something else?"}], "questions")
    assert load([{"id": "q1", "question": "What abuot q1?"}], "questions")["updated_questions"] == 1
    load(full_labels(), "labels")
    with pytest.raises(AnnotatorError, match="already names another question"):
        load([{"id": "q1", "question": "What about q1?"}], "questions")


def test_a_later_import_keeps_what_reviewers_did(project, load, exported):
    load([response()])
    place = {"run": "base", "id": "q1"}
    events = [
        {"type": "point", "sequence": 1, "value": {"text": "Nightly"}, **place},
        {"type": "label", "sequence": 2, "kind": "refusal", "value": "refused", **place},
    ]
    project.save("r1", "tab", events)
    load([{"id": "q1", "question": "What about q1?", "answer_points": ["5 weeks"]}], "questions")
    summary = load([label("refusal", "answered"), label("relevancy", "on_topic")], "labels")
    assert [point["text"] for point in exported("gold")[0]["answer_points"]] == ["5 weeks", "Nightly"]
    assert {line["kind"]: line["value"] for line in exported("labels")} == {
        "refusal": "refused",
        "relevancy": "on_topic",
    }
    assert any("newer one: 1" in note for note in summary["notes"])


def test_a_second_run_opens_with_unchanged_judgements_carried(project, load):
    load([response()])
    load(full_labels(), "labels")
    load([response(retrieved=[chunk("b", chunk_id="new"), chunk("d")])], "next")
    [card] = project.cards("next", ["q1"], "r1")
    carried = {(j["kind"], j["index"]) for j in card["judgements"] if j["carriedFrom"] == "base"}
    assert carried == {("evidence", 0), ("refusal", 0), ("coverage", 0), ("relevancy", 0)}
    assert [gold["text"] for gold in card["gold"] if gold["state"] == "missed"] == ["The text of a."]
    assert project.status("next")["judgements"] == {"needed": 7, "done": 4, "carried": 4}


def test_not_answerable_reopens_when_the_knowledge_base_changes(project, load):
    def answerable(run):
        return next(
            j["value"] for j in project.cards(run, ["q1"], "r1")[0]["judgements"] if j["kind"] == "answerable"
        )

    load([{"doc_id": "a", "text": "Old."}], "corpus")
    load([response()], config={"index_version": "1"})
    load([label("answerable", "no")], "labels")
    load([response()], "same", config={"index_version": "1"})
    load([response()], "reindexed", config={"index_version": "2"})
    assert [answerable(run) for run in ("base", "same", "reindexed")] == ["no", "no", None]
    load([{"doc_id": "a", "text": "New."}], "corpus")
    assert answerable("base") is None


def test_reading_does_not_create_a_project(tmp_path):
    with pytest.raises(AnnotatorError, match="no project"):
        Project(tmp_path / "typo").status()
    assert not (tmp_path / "typo").exists()


def test_the_first_fault_in_a_file_is_the_one_told(project, tmp_path):
    lines = [json.dumps(response(f"q{n}")) for n in range(300)]
    lines[250:253] = [
        json.dumps(response("q0", answer="Other.")),
        json.dumps(response("x", latency_ms="slow")),
        "{",
    ]
    (tmp_path / "run.jsonl").write_text("\n".join(lines), encoding="utf-8")
    with pytest.raises(AnnotatorError, match=r"^run\.jsonl, line 251: field id"):
        project.import_files(tmp_path / "run.jsonl")
