"""The demo's files are what their builder writes, and agree with each other."""

import hashlib
import json
import subprocess
import sys
from pathlib import Path

import pytest

DATA = Path(__file__).resolve().parent.parent / "data"
RUNS = ("small-chunks", "large-chunks")
CAUSES = {
    "not_in_kb",
    "lost_in_cleaning",
    "split_by_chunking",
    "not_retrieved",
    "similar_not_supporting",
    "ranked_too_low",
    "removed_by_filter",
    "rewrite_changed_meaning",
    "stale_source",
    "context_cut_off",
    "evidence_ignored",
    "beyond_evidence",
    "incomplete",
    "off_topic",
    "wrong_format",
    "wrong_citation",
    "should_have_refused",
    "should_have_answered",
    "gold_wrong",
}

each_language = pytest.mark.parametrize("lang", ["en", "zh"])


def read(name):
    return [json.loads(line) for line in (DATA / name).read_text(encoding="utf-8").splitlines()]


def texts(lang):
    return {document["doc_id"]: document["text"] for document in read(f"{lang}/corpus.jsonl")}


def test_the_builder_reproduces_the_committed_files(tmp_path):
    subprocess.run([sys.executable, "-B", DATA / "source" / "build.py", tmp_path], check=True)
    built = sorted(path.relative_to(tmp_path) for path in tmp_path.rglob("*.jsonl"))
    assert len(built) == 14
    for name in built:
        assert (tmp_path / name).read_text(encoding="utf-8") == (DATA / name).read_text(encoding="utf-8")


@each_language
def test_quotes_are_in_their_documents_and_name_a_point(lang):
    documents = texts(lang)
    for question in read(f"{lang}/questions.jsonl"):
        points = [p if isinstance(p, str) else p["text"] for p in question.get("answer_points", [])]
        for evidence in question.get("evidence", []):
            assert documents[evidence["doc_id"]].count(evidence["quote"]) == 1
            assert evidence.get("point") in (points or [None])


@each_language
@pytest.mark.parametrize("run", RUNS)
def test_chunks_are_slices_of_documents_and_claims_of_answers(lang, run):
    documents = texts(lang)
    for response in read(f"{lang}/{run}.jsonl"):
        assert [row["rank"] for row in response["retrieved"]] == [1, 2, 3, 4, 5]
        assert all(row["text"] in documents[row["doc_id"]] for row in response["retrieved"])
        rest = response["answer"]
        for claim in response["claims"]:
            _, found, rest = rest.partition(claim)
            assert found


@each_language
def test_every_cause_is_planted(lang):
    assert {failure["cause"] for failure in read(f"source/planted-{lang}.jsonl")} == CAUSES


@each_language
@pytest.mark.parametrize(("run", "count"), [("small-chunks", 26), ("large-chunks", 22)])
def test_the_shipped_labels_cover_a_prefix_of_the_review_order(lang, run, count):
    ids = [question["id"] for question in read(f"{lang}/questions.jsonl")]
    prefix = sorted(ids, key=lambda id_: hashlib.sha256(f"order:{id_}".encode()).digest())[:count]
    shipped = [label for label in read(f"{lang}/labels.jsonl") if label["run"] == run]
    complete = [label for label in read(f"source/all-labels-{lang}.jsonl") if label["run"] == run]
    assert {label["id"] for label in shipped} == set(prefix)
    assert all(label in shipped for label in complete if label["id"] in prefix)
    assert {label["labelled_by"] for label in shipped} == {"model"}


@each_language
def test_an_answer_that_both_runs_give_is_judged_the_same_in_both(lang):
    answers = {(run, r["id"]): r["answer"] for run in RUNS for r in read(f"{lang}/{run}.jsonl")}
    values = {}
    for label in read(f"source/all-labels-{lang}.jsonl"):
        if label["kind"] in ("coverage", "refusal", "relevancy", "correctness"):
            key = (label["id"], answers[label["run"], label["id"]], label["kind"], label.get("target"))
            assert values.setdefault(key, label["value"]) == label["value"]
