"""A project's exports, imported into an empty one."""

import pytest

from annotator import AnnotatorError
from tests.project.mixes import RUNS, Mix
from tests.support import chunk, copied, full_labels, label, numbers, response

CORPUS = [chunk(doc) for doc in "abc"]
IDS_ONLY = [{"chunk_id": row["chunk_id"]} for row in CORPUS]


@pytest.mark.parametrize("seed", range(16))
def test_any_mix_of_ids_gold_and_review_gives_the_same_metrics(project, tmp_path, seed):
    with project:
        Mix(seed, project, tmp_path).build()
        with copied(project, RUNS, tmp_path / "copy") as copy:
            for run in RUNS:
                assert copy.metrics(run) == project.metrics(run)
                assert copy.score_columns(run) == project.score_columns(run)


def test_a_filled_in_run_shares_its_labels_with_the_run_that_it_came_from(project, load, exported):
    load(CORPUS, "corpus")
    load([response(retrieved=IDS_ONLY, type="t")])
    load(full_labels(), "labels")
    [line] = exported("run")
    assert [row["text"] for row in line["retrieved"]] == [row["text"] for row in CORPUS]
    load([line], "again")
    assert numbers(project, "again") == numbers(project, "base")


def test_a_citation_may_name_what_the_corpus_filled_in(project, load):
    load([response(retrieved=[{"chunk_id": "c1"}], answer="35 days [ops-03].")])
    load([label("citation", "right", "35 days [ops-03].")], "labels")
    load([chunk("ops-03", chunk_id="c1")], "corpus")
    assert project.scores().loc["q1", ["citation_validity", "citation_accuracy"]].tolist() == [1, 1]


def test_exported_gold_outlives_its_chunk_id_but_not_its_judgement(project, load, exported, tmp_path):
    load([response()])
    load(full_labels(), "labels")
    with copied(project, ["base"], tmp_path / "copy") as copy:
        load([response(retrieved=[chunk("a", "Cut elsewhere.")])], "recut", into=copy)
        load([label("evidence", "irrelevant", "a#1", run="recut")], "more", into=copy)
        assert exported("gold", copy) == exported("gold")
        load([label("evidence", "irrelevant", "a#1")], "changed", into=copy)
        assert exported("gold", copy)[0]["relevant_doc_ids"] == []


def test_gold_without_its_labels_keeps_what_they_decided(project, load, exported, tmp_path):
    load([response(), response("q2")])
    load([*full_labels(), label("answerable", "no", id_="q2")], "labels")
    marked, denied = exported("gold")
    other = type(project)(tmp_path / "other")
    load([marked | {"evidence": []}, denied], "gold", into=other)
    load([response(), response("q2")], into=other)
    load([label("evidence", "irrelevant", "a#1", "q2")], "labels", into=other)
    assert [(q["relevant_doc_ids"], q["answerable"]) for q in exported("gold", other)] == [
        (["a"], True),
        ([], False),
    ]


def test_a_runs_settings_travel_with_it(project, load, exported):
    load([response(), response("q2")], config={"k": 2, "model": "small"})
    first, second = exported("run")
    load([first, second], "again", config={"model": "large"})
    assert project.runs()[1]["config"] == {"k": 2, "model": "large"}
    with pytest.raises(AnnotatorError, match=r"line 2.*run_config.*k"):
        load([first, second | {"run_config": {"k": 3}}], "mixed")
