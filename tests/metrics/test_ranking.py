import random

import pytest
import pytrec_eval

from tests.support import chunk, label, response

TREC_NAMES = {"mrr": "recip_rank", "map": "map"} | {
    f"{ours}@{k}": f"{theirs}_{k}"
    for ours, theirs in {"recall": "recall", "precision": "P", "ndcg": "ndcg_cut", "hit": "success"}.items()
    for k in (1, 3, 10)
}


def values(project, *names, **options):
    metrics = project.metrics(**options)["metrics"]
    return [metrics[name]["value"] for name in names]


@pytest.mark.parametrize("level", ["", "chunk_"])
def test_random_cases_equal_pytrec_eval(project, load, level):
    generator = random.Random(7)
    names = [f"d{n}" for n in range(25)]
    rankings = {f"q{n}": generator.sample(names, generator.randint(1, 15)) for n in range(300)}
    grades = {
        id_: {
            name: generator.randint(0 if place else 1, 3)
            for place, name in enumerate(generator.sample(names, 6))
        }
        for id_ in rankings
    }
    lines = []
    for id_, ranking in rankings.items():
        rows = [{"doc_id": "one", "chunk_id": name} if level else {"doc_id": name} for name in ranking]
        gold = {"relevant_chunk_ids": list(grades[id_])} if level else {}
        lines.append({"id": id_, "question": id_, "grades": grades[id_], "retrieved": rows, **gold})
    load(lines)
    measures = {"recip_rank", "map", "recall.1,3,10", "P.1,3,10", "ndcg_cut.1,3,10", "success.1,3,10"}
    run = {
        id_: {name: -float(rank) for rank, name in enumerate(ranking)} for id_, ranking in rankings.items()
    }
    expected = pytrec_eval.RelevanceEvaluator(grades, measures).evaluate(run)
    scores = project.scores()
    for ours, theirs in TREC_NAMES.items():
        assert scores[level + ours].to_dict() == pytest.approx(
            {id_: row[theirs] for id_, row in expected.items()}
        )


def test_northwind(project, public_data):
    project.import_files(sorted((public_data / "northwind").glob("*.jsonl")))
    names = "recall@1", "recall@3", "precision@3", "mrr"
    assert values(project, *names, run="baseline") == pytest.approx(
        [0.6111, 0.8030, 0.3771, 0.6987], abs=5e-5
    )
    assert values(project, *names, run="new-prompt") == pytest.approx(
        [0.6212, 0.8131, 0.3805, 0.7079], abs=5e-5
    )
    assert project.status()["questions"] == 198


@pytest.mark.parametrize("names", ["AB", "ZY"])
def test_a_repeated_hit_earns_once(project, load, names):
    """Field fault 20."""
    load([{"question": "Q", "relevant_doc_ids": list(names), "retrieved": [names[0]] * 2}])
    assert values(project, "recall@3", "precision@3", "map") == [0.5, 2 / 3, 0.5]
    assert all(0 <= e["value"] <= 1 for e in project.metrics()["metrics"].values() if e["n"])


def test_rank_wins_over_score(project, load):
    """Field fault 21."""
    rows = [chunk("a", rank=2, score=0.9), chunk("b", rank=1, score=0.1)]
    tied = [chunk("a", score=1), chunk("b", score=1)]
    load(
        [
            response(retrieved=rows, relevant_doc_ids=["b"]),
            response("q2", retrieved=tied, relevant_doc_ids=["a"]),
        ]
    )
    assert values(project, "mrr") == [1]


def test_chunk_ids_against_gold_documents_have_no_value_until_a_corpus_maps_them(project, load):
    summary = load([response(retrieved=[{"chunk_id": "c1"}], relevant_doc_ids=["a"])])
    assert "Import the corpus" in summary["notes"][0]
    assert values(project, "recall@1") == [None]
    load([{"doc_id": "a", "chunk_id": "c1", "text": "T."}], "corpus")
    assert values(project, "recall@1") == [1]


def test_document_ids_that_never_meet_are_no_miss(project, load):
    assert "never meet" in load([response(relevant_doc_ids=["z"])])["notes"][0]
    assert values(project, "recall@1") == [None]


def test_a_gold_chunk_makes_its_document_gold_but_the_levels_stay_apart(project, load):
    load([response(relevant_chunk_ids=["a#7"]), response("q2", relevant_chunk_ids=["a#1"])])
    assert values(project, "recall@1", "chunk_recall@3") == [1, 0.5]


def test_who_counts_for_retrieval(project, load):
    lines = [response("hit", relevant_doc_ids=["a", "z"]), response("open"), response("miss", docs="a")]
    load([*lines, response("none", answerable=False, relevant_doc_ids=["a"])])
    marks = [label("evidence", "irrelevant", "a#1", id_) for id_ in ("hit", "miss")]
    load([*marks, label("answerable", "yes", id_="miss")], "labels")
    report = project.metrics()
    assert (report["metrics"]["recall@3"]["value"], report["metrics"]["recall@3"]["n"]) == (0.25, 2)
    assert report["metrics"]["recall_pooled@3"]["value"] == pytest.approx(1 / 3)
    assert report["metrics"]["judged@3"]["value"] == pytest.approx((1 / 3 + 1) / 2)
    assert (report["counts"]["unanswerable"], report["counts"]["no_gold"]) == (1, 1)


def test_gold_tied_to_one_point_is_any_of(project, load):
    evidence = [{"doc_id": doc, "quote": f"text of {doc}", "point": "35 days"} for doc in "bz"]
    load([response(evidence=evidence)])
    assert values(project, "recall@3", "chunk_recall@3", "chunk_mrr", "context_recall") == [1, 1, 0.5, 1]
