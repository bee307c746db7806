import pytest

from annotator.model.runs import review_position
from annotator.store.queue import Filter
from tests.support import copied, full_labels, label, numbers, response


def estimates(project, **options):
    return {name: (e["value"], e["n"]) for name, e in project.metrics(**options)["metrics"].items()}


def test_cases_worked_by_hand(project, load):
    points = ["P1", "P2", {"text": "P3", "importance": "okay"}]
    mixed = response("mixed", answer="One [1]. Two [2]. Three [9]. Bye.", answer_points=points)
    mixed |= {"expected_keywords": ["ONE", "four"], "feedback": "thumbs_down", "latency_ms": 300, "cost": 3}
    refusing = {"answer": "I cannot say."}
    load(
        [
            response("good", feedback="thumbs_up", latency_ms=100, cost=1),
            mixed,
            response("invented", answer="Sure.", answerable=False),
            response("declined", **refusing, answerable=False),
            response("shy", **refusing, relevant_doc_ids=["a"]),
            response("missed", **refusing, relevant_doc_ids=["z"]),
        ]
    )
    marks = [
        ("evidence", "relevant", "a#1"),
        ("evidence", "relevant", "b#1"),
        ("evidence", "partial", "c#1"),
        ("refusal", "answered", None),
        ("support", "partial", "Two [2]."),
        ("support", "unsupported", "Three [9]."),
        ("support", "no_claim", "Bye."),
        ("citation", "right", "One [1]."),
        ("citation", "right", "Two [2]."),
        ("citation", "wrong", "Three [9]."),
        ("coverage", "covered", "P1"),
        ("coverage", "partial", "P2"),
        ("coverage", "missing", "P3"),
        ("relevancy", "partial", None),
    ]
    labels = [*full_labels("good"), *(label(*mark, "mixed") for mark in marks)]
    labels += [label("support", "supported", "One [1].", "mixed", links=["a#1"])]
    labels += [
        label("refusal", "answered", id_="invented"),
        label("support", "unsupported", "Sure.", "invented"),
    ]
    labels += [label("refusal", "refused", id_=id_) for id_ in ("declined", "shy", "missed")]
    labels += [label("coverage", "missing", "35 days", id_) for id_ in ("shy", "missed")]
    load(labels, "labels")
    found = estimates(project)
    expected = {
        "context_precision": ((1 / 3 + 2 / 3) / 2, 2),
        "context_relevancy": ((1 / 3 + 1) / 2, 2),
        "context_utilization": (1 / 3, 1),
        "point_coverage": ((1 + 0.5 + 0 + 0) / 4, 4),
        "point_coverage_strict": ((1 + 0.5 + 0 + 0) / 4, 4),
        "faithfulness": ((1 + 1 / 3 + 0) / 3, 3),
        "support_rate": (1 / 3, 3),
        "answer_relevancy": (0.75, 2),
        "accuracy": ((1 + 0.5 + 0 + 1 + 0 + 0) / 6, 6),
        "false_answer_rate": (0.5, 2),
        "over_refusal_rate": (1 / 3, 3),
        "refusal_accuracy": (4 / 6, 6),
        "citation_validity": (2 / 3, 1),
        "citation_accuracy": (2 / 3, 1),
        "keyword_coverage": (0.5, 1),
        "satisfaction": (0.5, 2),
        "latency_p50": (200, 2),
        "cost": (2, 2),
    }
    for name, figures in expected.items():
        assert found[name] == pytest.approx(figures), name
    outcomes = {
        "answered": 2,
        "false_answer": 1,
        "correct_refusal": 1,
        "over_refusal": 1,
        "refusal_after_miss": 1,
    }
    assert project.metrics()["outcomes"] == outcomes


def test_unjudged_is_never_a_score(project, load):
    """Field fault 27."""
    load([response()])
    load([line for line in full_labels() if line["target"] not in ("c#1", "They run nightly.")], "labels")
    found = estimates(project)
    assert found["faithfulness"] == found["context_precision"] == found["accuracy"] == (None, 0)
    assert project.status()["items"]["finished"] == 0


def test_refusing_everything_cannot_look_best(project, load):
    """Field fault 22."""
    load(
        [
            response(answer="No idea.", relevant_doc_ids=["a"]),
            response("q2", answer="", relevant_doc_ids=["a"]),
        ]
    )
    load([label("refusal", "refused"), label("coverage", "missing", "35 days")], "labels")
    found = estimates(project)
    assert (found["faithfulness"], found["answer_relevancy"]) == ((None, 0), (None, 0))
    assert (found["accuracy"], found["over_refusal_rate"], found["recall@1"]) == ((0, 1), (1, 1), (1, 2))
    assert project.metrics()["counts"]["without_answer"] == 1


def test_a_dispute_takes_its_question_out_until_it_is_decided(project, load):
    load([response()])
    load([*full_labels(), *full_labels(supported=False, reviewer="r2")], "labels")
    metrics = project.metrics()["metrics"]
    assert (metrics["faithfulness"]["n"], metrics["faithfulness"]["disputed"]) == (0, 1)
    assert metrics["point_coverage"]["n"] == 1
    load([label("support", "unsupported", "They run nightly.", reviewer="r3")], "third")
    assert estimates(project)["faithfulness"] == (0.5, 1)
    load([label("support", "supported", "They run nightly.", adjudication=True)], "decision")
    assert estimates(project)["faithfulness"] == (1, 1)


def test_a_person_overrules_a_model_and_the_derived_correctness(project, load):
    load([response()])
    load([*full_labels(reviewer="m", labelled_by="model"), label("relevancy", "off_topic")], "labels")
    assert (estimates(project)["answer_relevancy"], estimates(project)["accuracy"]) == ((0, 1), (1, 1))
    load([label("correctness", "partial")], "more")
    assert estimates(project)["accuracy"] == (0.5, 1)


def test_only_the_reviewed_start_of_the_order_stands_for_a_run(project, load):
    ids = sorted((f"q{n}" for n in range(60)), key=review_position)
    load([response(id_) for id_ in ids])

    def after(chosen, supported):
        load([line for id_ in chosen for line in full_labels(id_, supported)], "labels")
        estimate = project.metrics()["metrics"]["support_rate"]
        return estimate["sample"], estimate["n"], estimate["value"]

    assert after(ids[40:], False) == ("chosen", 20, 0)
    assert after(ids[:19], True) == ("chosen", 39, 19 / 39)
    assert after(ids[19:25], True) == ("random", 25, 1)
    assert after(ids[25:40], True) == ("all", 60, 40 / 60)


def test_slices_and_splits(project, load):
    load(
        [
            response(
                f"q{n}", relevant_doc_ids=["az"[n % 2]], **{"team/组": n % 2, "split": "dev" if n else "test"}
            )
            for n in range(4)
        ]
    )
    slices = project.metrics(by="team/组")["slices"]
    assert {name: found["hit@1"]["value"] for name, found in slices.items()} == {"0": 1, "1": 0}
    assert estimates(project, split="dev")["hit@1"] == (1 / 3, 3)


def test_keywords_are_not_found_inside_other_numbers_or_words(project, load):
    keywords = ["35", "cat", "backup", "28 天"]
    load([response(answer="Backups: 350 or 1.35, concatenated. 保留28天。", expected_keywords=keywords)])
    assert estimates(project)["keyword_coverage"] == (0.5, 1)


def test_gold_that_was_searched_for_on_the_card_counts_beside_the_marked_hits(project, load, tmp_path):
    load([response(f"q{n}", "a", type="t") for n in range(60)])
    ids = [card["id"] for card in project.upcoming("base", "r1", Filter(), count=40)["cards"]]
    load([label("evidence", "relevant", "a#1", id_) for id_ in ids[:18]], "labels")
    found = {"doc_id": "z", "quote": "It is here."}
    events = [
        {"type": "gold", "run": "base", "id": id_, "evidence": found, "sequence": number}
        for number, id_ in enumerate(ids[18:], 1)
    ]
    project.save("r1", "tab", events)
    estimate = project.metrics()["metrics"]["recall@5"]
    assert (estimate["value"], estimate["n"], estimate["sample"]) == (0.45, 40, "random")
    assert "hit@5 is 0.450" in project.insights()["diagnosis"][0]
    assert numbers(copied(project, ["base"], tmp_path / "copy"), "base") == numbers(project, "base")


def test_without_points_the_failures_alone_make_no_accuracy(project, load):
    load([response(f"q{n}", answer_points=[]) for n in range(30)])
    marks = [line for n in range(30) for line in full_labels(f"q{n}") if line["kind"] != "coverage"]
    load([*marks, *(label("refusal", "refused", id_=f"q{n}") for n in range(6))], "labels")
    assert project.metrics()["counts"]["without_points"] == 24
    assert project.metrics()["metrics"]["accuracy"]["value"] is None
    assert not any("Accuracy is" in line for line in project.insights()["diagnosis"])
    load([label("correctness", "correct", id_=f"q{n}") for n in range(6, 29)], "most")
    assert project.metrics()["metrics"]["accuracy"]["value"] == 1
    load([label("correctness", "correct", id_="q29")], "last")
    assert project.metrics()["metrics"]["accuracy"]["value"] == 24 / 30


def test_evidence_below_the_runs_k_excuses_a_refusal(project, load):
    load([response(relevant_doc_ids=["c"])], config={"k": 2})
    load([label("refusal", "refused")], "labels")
    assert project.metrics()["outcomes"] == {"refusal_after_miss": 1}


def test_a_keyword_ignores_citations_and_thousands_commas(project, load):
    load([response(answer="It costs 1,200 a year [2].", expected_keywords=["2", "1200", "1,200", "200"])])
    assert project.metrics()["metrics"]["keyword_coverage"]["value"] == 0.5


def test_a_disputed_chunk_leaves_open_whether_the_question_can_be_answered(project, load):
    load([response(docs="a")])
    first = [label("answerable", "no"), label("evidence", "irrelevant", "a#1"), label("refusal", "answered")]
    load([*first, label("evidence", "relevant", "a#1", reviewer="r2")], "labels")
    estimate = project.metrics()["metrics"]["refusal_accuracy"]
    assert (estimate["n"], estimate["disputed"]) == (0, 1)
