import duckdb
import pytest

from annotator.bundle import DEMO_FOLDER
from annotator.project.demo import RUNS, demo_project
from tests.driver import Driver
from tests.support import copied, full_labels, label, numbers, response


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_demo_gives_the_same_metrics_after_a_round_trip(tmp_path, language):
    with Driver.of(demo_project(language, tmp_path)) as demo:
        demo.import_files(DEMO_FOLDER / "source" / f"all-labels-{language}.jsonl")
        with copied(demo, RUNS, tmp_path / "copy") as copy:
            for run in RUNS:
                assert numbers(copy, run) == numbers(demo, run)
                assert demo.status(run)["items"] == {"total": 40, "finished": 40}


def test_marked_gold_and_a_random_sample_survive_a_round_trip(project, load, tmp_path):
    load([response(f"q{n}", type="t") for n in range(60)])
    load([line for n in range(25) for line in full_labels(f"q{n}", n % 3 > 0)], "drawn", random_sample=True)
    copy = copied(project, ["base"], tmp_path / "copy")
    assert numbers(copy, "base") == numbers(project, "base")
    assert copy.metrics()["metrics"]["faithfulness"]["sample"] == "random"
    assert copy.metrics()["counts"]["gold_from_runs"] == 25


def test_labels_keep_every_optional_field(load, exported):
    load([response(answer="Same. Same.")])
    line = label("support", "partial", "Same.", occurrence=1, links=["b#1"], bulk=True, adjudication=True)
    line |= {"time": "2026-01-02T03:04:05Z", "labelled_by": "model"}
    load([line], "labels")
    assert exported("labels") == [line]


def test_labels_of_a_run_include_carried_ones(load, exported):
    load([response()])
    load(full_labels(), "labels")
    load([response(docs="b")], "next")
    carried = {(line["run"], line["kind"]) for line in exported("labels", run="next")}
    assert carried == {("next", kind) for kind in ("evidence", "refusal", "coverage", "relevancy")}
    assert len(exported("labels")) == len(full_labels())


def test_a_review_holds_its_labels_and_scores(load, exported):
    load([response(), response("q2")])
    load(
        [*full_labels(supported=False), label("cause", "yes", "beyond_evidence"), label("note", "编造")],
        "labels",
    )
    done, untouched = exported("reviews")
    assert [claim["support"] for claim in done["claims"]] == ["supported", "unsupported"]
    assert (done["causes"], done["notes"], done["correctness"]) == (["beyond_evidence"], ["编造"], "partial")
    assert (done["scores"]["faithfulness"], done["finished"]) == (0.5, True)
    assert (untouched["scores"]["faithfulness"], untouched["finished"]) == (None, False)


def test_the_snapshot_holds_labels_beside_scores(project, load, tmp_path):
    load([response()])
    load(full_labels(supported=False), "labels")
    assert project.export("duckdb", tmp_path / "snapshot.duckdb") == 8
    for path in (tmp_path / "snapshot.duckdb", project.path / "scores.duckdb"):
        with duckdb.connect(path, read_only=True) as db:
            assert db.sql('SELECT faithfulness, "recall@1" FROM question_scores').fetchall() == [(0.5, 1)]
            assert db.sql("SELECT value, n FROM run_metrics WHERE metric = 'faithfulness'").fetchall() == [
                (0.5, 1)
            ]
    with duckdb.connect(tmp_path / "snapshot.duckdb", read_only=True) as db:
        sql = "SELECT rank, doc_id FROM retrieved JOIN passages USING (passage_id) ORDER BY rank"
        assert db.sql(sql).fetchall() == [(1, "a"), (2, "b"), (3, "c")]


def test_a_review_holds_its_reference_answer_and_slices(load, exported):
    load([response(category="Backups", ground_truth_answer="35 days.")])
    [line] = exported("reviews")
    assert (line["category"], line["ground_truth_answer"]) == ("Backups", "35 days.")
