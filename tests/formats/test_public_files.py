import re

import pytest
import pytrec_eval

# Questions, then the responses and chunks of each run.
EXPECTED = {
    "exports/ragas-numpy": (5, [(5, 15)]),
    "exports/ragas-two-runs": (129, [(129, 387), (129, 903)]),
    "exports/ragas-testset": (5, []),
    "exports/deepeval-goldens": (15, [(15, 17)]),
    "exports/deepeval-run": (14, [(14, 42)]),
    "exports/llamaindex": (20, []),
    "exports/row-per-passage": (6, [(6, 14), (1, 2)]),
    "exports/phoenix": (23, [(23, 46)]),
    "exports/ragchecker": (2, [(2, 7)]),
    "exports/sheet-zh": (50, []),
    "exports/sheet-en": (21, [(21, 21)]),  # Its 22nd row is empty.
    "beir": (30, []),
    "clapnq": (100, [(100, 100)] * 4),
}


@pytest.mark.parametrize("folder", EXPECTED)
def test_a_folder_imports_with_no_options(project, public_data, exported, folder):
    with project:
        project.import_files(public_data / folder)
        runs = [exported("run", run=run["name"]) for run in project.runs()]
        gold = exported("gold")
        assert (
            len(gold),
            [(len(run), sum(len(line["retrieved"]) for line in run)) for run in runs],
        ) == EXPECTED[folder]
        assert exported("labels") == []
    unanswerable = sum(line["answerable"] is False for line in gold)
    assert unanswerable == {"exports/sheet-zh": 8, "clapnq": 20}.get(folder, 0)
    if folder in ("exports/ragas-testset", "exports/llamaindex", "beir"):
        assert all(line["evidence"] or line["relevant_doc_ids"] for line in gold)
    if folder == "exports/sheet-zh":
        assert len({line["category"] for line in gold}) == 5
    if folder == "exports/phoenix":
        assert all(len(line["dropped_by_rerank"]) == 3 and line["answer"] for line in runs[0])
        assert all(row["rank_before_rerank"] for line in runs[0] for row in line["retrieved"])
    if folder == "exports/ragas-two-runs":
        report = project.metrics()
        assert report["tool_scores"]["ragas:faithfulness"]["n"] > 100
        assert report["metrics"]["faithfulness"]["n"] == 0


def test_trec_evals_own_case_matches_per_query_and_after_export(project, public_data, tmp_path):
    project.import_files(public_data / "trec_eval")
    scores = project.scores()
    names = {
        "recip_rank": "mrr",
        "map": "map",
        "P_10": "precision@10",
        "recall_10": "recall@10",
        "ndcg_cut_10": "ndcg@10",
    }
    published = re.findall(
        r"^(\S+)\s+(\d+)\s+(\S+)", (public_data / "trec_eval" / "out.test.aq").read_text(), re.M
    )
    checked = [
        (scores.loc[topic, names[name]], float(value)) for name, topic, value in published if name in names
    ]
    assert len(checked) == 15
    assert all(ours == pytest.approx(theirs, abs=5e-5) for ours, theirs in checked)


@pytest.mark.parametrize(("folder", "run"), [("trec_eval", "results"), ("northwind", "baseline")])
def test_our_trec_export_scores_the_same_in_pytrec_eval(project, public_data, tmp_path, folder, run):
    """Field fault 21. Northwind's rankings repeat documents."""
    project.import_files(public_data / folder)
    project.export("run", tmp_path / "run", run=run, format="trec")
    project.export("gold", tmp_path / "qrels", format="qrels")
    with (tmp_path / "run").open() as ranking, (tmp_path / "qrels").open() as qrels:
        evaluator = pytrec_eval.RelevanceEvaluator(
            pytrec_eval.parse_qrel(qrels), {"recip_rank", "map", "recall.3", "ndcg_cut.3"}
        )
        theirs = evaluator.evaluate(pytrec_eval.parse_run(ranking))
    ours = project.scores(run)
    for our_name, name in {
        "mrr": "recip_rank",
        "map": "map",
        "recall@3": "recall_3",
        "ndcg@3": "ndcg_cut_3",
    }.items():
        assert ours[our_name].to_dict() == pytest.approx({topic: row[name] for topic, row in theirs.items()})
