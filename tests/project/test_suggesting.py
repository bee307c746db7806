import json

import pytest

from annotator import AnnotatorError, Project
from annotator.model.people import QUEUE
from annotator.model.runs import review_position
from annotator.store.queue import Filter
from tests.support import chunk, command, full_labels, label, response

BACKED = "备份😀 is done. Backups last 35 days. They run nightly."


def item(id_, is_backed=True, **fields):
    first = chunk("a", BACKED if is_backed else "Backups last 35 days.")
    return response(id_, retrieved=[first, chunk("b"), chunk("c")], **fields)


def in_order(count):
    return sorted((f"q{n}" for n in range(count)), key=review_position)


def test_lexical_suggestions_export_in_the_shape_of_labels(project, load, exported):
    load([item("q1"), item("q2", answer="I do not know.")])
    project.suggest("base")
    lines = {(line["id"], line["kind"], line.get("target")): line for line in exported("suggestions")}
    assert {kind for _, kind, _ in lines} == {"support", "coverage", "evidence", "refusal"}
    claim = lines["q1", "support", "They run nightly."]
    best = claim["evidence"][0]
    assert (claim["source"], claim["value"], best["chunk_id"]) == ("lexical", "supported", "a#1")
    assert BACKED[best["start"] : best["end"]] == "They run nightly."
    assert lines["q2", "refusal", None]["value"] == "refused"
    assert all(0 <= line["score"] <= 1 and "reviewer" not in line for line in lines.values())


def test_suggestions_are_cached_by_the_keys_of_labels(project, load, exported):
    load([item("q1"), item("q2")])
    first = project.suggest("base")
    assert project.suggest("base") == first | {"cached": first["new"], "asked": 0, "new": 0}
    reordered = item("q1")
    reordered["retrieved"].reverse()
    load([reordered, item("q2", answer="Backups last 35 days. They never run.")], "new")
    # The changed claim, the point and the refusal.
    assert project.suggest("new")["new"] == 3
    spans = [line["evidence"] for line in exported("suggestions", run="new") if line["kind"] == "support"]
    assert spans[0][0]["chunk_id"] == "a#1"


def test_suggestions_enter_nothing_that_people_made(project, load, exported):
    load([item(id_, n % 2) for n, id_ in enumerate(in_order(40))])
    load(
        [each for id_ in in_order(25) for r in "ab" for each in full_labels(id_, reviewer=r)][:300], "labels"
    )

    def everything():
        metrics = project.metrics("base")["metrics"]
        return (
            {name: {k: v for k, v in figure.items() if k != "assisted"} for name, figure in metrics.items()},
            [
                project.status(),
                project.agreement(),
                project.triage("base"),
                project.cards("base", ["q1"], "a"),
            ],
            [exported(what) for what in ("gold", "labels", "reviews", "run")],
        )

    before = everything()
    project.suggest("base")
    assert everything() == before


@pytest.fixture
def sampled(project, load):
    """Of 200 items, a third have an unsupported claim, and the first 40 are labelled."""
    ids = in_order(200)
    load([item(id_, n % 3) for n, id_ in enumerate(ids)])
    load([each for n, id_ in enumerate(ids[:40]) for each in full_labels(id_, supported=n % 3)], "labels")
    project.suggest("base")
    return ids


def test_an_assisted_estimate_stands_beside_the_sample(project, sampled):
    report = project.metrics("base", precision=0.08)
    alone = report["metrics"]["support_rate"]
    assisted = alone["assisted"]
    assert (alone["value"], alone["n"], alone["sample"]) == (0.65, 40, "random")
    assert assisted["low"] < 133 / 200 < assisted["high"]
    assert assisted["high"] - assisted["low"] < 0.75 * (alone["high"] - alone["low"])
    assert assisted["more_items"] < alone["more_items"]
    assert report["suggested"]["lexical"]["support_rate"]["n"] == 200
    printed = command("metrics", "--precision", "0.08", project=project).stdout
    assert "assisted" in printed and "more items needed" in printed and "not labels" in printed


def test_chosen_items_get_no_assisted_estimate(project, load):
    ids = in_order(60)
    load([item(id_) for id_ in ids])
    load([each for id_ in ids[30:] for each in full_labels(id_)], "labels")
    project.suggest("base")
    assert not any("assisted" in figure for figure in project.metrics("base")["metrics"].values())


def test_a_change_is_assisted_too(project, load, sampled):
    load([item(id_) for id_ in sampled], "new")
    load([each for id_ in sampled[:40] for each in full_labels(id_, run="new")], "new-labels")
    assert "assisted" not in project.compare("base", "new")["metrics"]["support_rate"]
    project.suggest("new")
    change = project.compare("base", "new")["metrics"]["support_rate"]
    assisted = change["assisted"]
    assert change["delta"] == pytest.approx(0.35)
    assert change["low"] < assisted["low"] < 67 / 200 < assisted["high"] < change["high"]


def test_points_that_reviewers_add_to_the_sample_move_no_prediction(project, exported, sampled):
    before = project.metrics("base")["suggested"]
    for id_ in sampled[:10]:
        project.edit_question(id_, points=[(None, {"text": "Tapes go off site"})])
    project.suggest("base")
    assert project.metrics("base")["suggested"] == before
    assert sum(line.get("target") == "Tapes go off site" for line in exported("suggestions")) == 10


def test_likely_failures_can_come_first(project, sampled):
    def first(task, **choice):
        return {
            card["id"] for card in project.upcoming(task, "r2", Filter("all", **choice), count=3)["cards"]
        }

    assert first("base") == set(sampled[:3])
    assert first("base", order="failures") <= set(sampled[::3])
    project.add_user("r2")
    project.add_queue("doubts", "base", ["r2"], choice=Filter("all", order="failures"))
    assert first(QUEUE + "doubts") <= set(sampled[::3])


def test_verdicts_reach_the_card_only_when_turned_on(project, sampled):
    assert "suggested" not in json.dumps(project.cards("base", sampled[:1], "r1"))
    project.show_verdicts(True)
    [card] = project.cards("base", sampled[:1], "r1")
    support = [j["suggested"] for j in card["judgements"] if j["kind"] == "support"]
    assert support == [{"source": "lexical", "value": value} for value in ("supported", "unsupported")]


def test_scorecards_use_blind_labels_only(project, load, exported, tmp_path):
    scores = [
        {"ragas:faithfulness": score, "deepeval:Hallucination": 1 - score} for score in (0.9, 0.95, 0.2)
    ]
    load([item(f"q{n}", n < 2, tool_scores=own) for n, own in enumerate(scores)])
    claim = "They run nightly."
    load(
        [*full_labels("q0"), *full_labels("q1", False), label("support", "unsupported", claim, "q2")],
        "labels",
    )
    project.suggest("base")
    swayed = {"type": "label", "sequence": 1, "run": "base", "id": "q1", "kind": "support", "target": claim}
    project.save("r1", "tab", [swayed | {"value": "supported", "suggestion_shown": True}])

    cards = {(card["source"], card["subject"]): card for card in project.scorecards("base")}
    support = cards["lexical", "support"]
    assert (support["agreement"]["value"], support["agreement"]["n"]) == (0.8, 5)
    assert support["differing"] == [
        {"id": "q1", "target": claim, "label": "unsupported", "suggested": "supported"}
    ]
    for tool in scores[0]:
        assert (cards[tool, "faithfulness"]["auroc"]["value"], cards[tool, "faithfulness"]["auroc"]["n"]) == (
            0,
            2,
        )
    assert project.metrics("base")["counts"]["not_blind"] == 1

    copy = Project(tmp_path / "copy")
    load(exported("run"), into=copy)
    load([{"id": "q0", "question": "What about q0?", "answer_points": ["35 days"]}], "questions", copy)
    load([line for line in exported("labels") if line["kind"] == "support"], "labels", copy)
    assert [line["id"] for line in exported("labels", copy) if line.get("suggestion_shown")] == ["q1"]


def test_the_command_works_while_the_app_runs(project, load, serve, exported):
    load([item("q1"), item("q2", False)])
    serve()
    done = command("suggest", "base", "--with", "lexical", "--json", project=project)
    assert json.loads(done.stdout)["new"] == len(exported("suggestions")) == 14
    assert "2 of 2" in done.stderr
    assert json.loads(command("suggest", "--json", project=project).stdout)["cached"] == 14


def test_a_purged_question_or_deleted_run_leaves_no_suggestion(project, load, exported):
    load([item("q1"), item("q2")])
    project.suggest("base")
    project.purge(question="q1", confirm=True)
    with project:
        assert project.db.rows("SELECT DISTINCT question_id FROM data.suggestions") == [("q2",)]
    project.delete_run("base")
    load([item("q2", False)], "other")
    assert project.suggested("other") == {}


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"using": "magic"}, "no suggester"), ({"using": "llm"}, "nothing was sent"), ({"split": "x"}, "split")],
)
def test_mistakes_name_their_cause(project, load, options, cause):
    load([item("q1")])
    with pytest.raises(AnnotatorError, match=cause):
        project.suggest("base", **options)
