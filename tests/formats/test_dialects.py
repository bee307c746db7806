import json

import pytest

from annotator import AnnotatorError
from tests.formats.test_tables import as_csv

TABLE = "| a | b |\n|---|---|\n| 1 | 2 |"


def texts(line, name="text"):
    return [row.get(name) for row in line["retrieved"]]


def test_deepevals_joined_cells(read):
    """Field fault 12."""
    header = ["input", "actual_output", "retrieval_context", "context"]
    found = read(
        "g.csv", as_csv(header, ["Q", "A", "one\nline|deepeval_source=s.md,deepeval_context=two", "gold"])
    )
    assert (texts(found["run"][0]), texts(found["run"][0], "doc_id")) == (
        ["one\nline", "two"],
        [None, "s.md"],
    )
    assert found["gold"][0]["evidence"][0]["quote"] == "gold"
    ambiguous = as_csv(header, ["Q", "A", TABLE, ""])
    with pytest.raises(AnnotatorError, match=r"line 2: .*vertical bar.*--map retrieved=retrieval_context"):
        read("g.csv", ambiguous)
    assert texts(read("g.csv", ambiguous, columns={"retrieved": "retrieval_context"})["run"][0]) == [TABLE]


def test_deepevals_context_is_never_taken_for_retrieved(read):
    found = read("g.json", json.dumps([{"input": "Q", "actual_output": "A", "context": ["gold text"]}]))
    assert (found["run"][0]["retrieved"], len(found["gold"][0]["evidence"])) == ([], 1)


def test_ragas_with_turns_ids_and_scores(read):
    turns = [
        {"type": kind, "content": text}
        for kind, text in [("human", "Hi"), ("ai", "Yes?"), ("human", "Q"), ("ai", "A")]
    ]
    line = {
        "user_input": turns,
        "retrieved_contexts": ["a b"],
        "retrieved_context_ids": [7],
        "faithfulness": 0.5,
    }
    [found] = read("r.jsonl", json.dumps(line))["run"]
    assert (found["question"], found["answer"], len(found["history"])) == ("Q", "A", 2)
    assert (texts(found, "chunk_id"), found["tool_scores"]) == (["7"], {"ragas:faithfulness": 0.5})


def test_llamaindex_predictions_match_by_position(project, tmp_path, exported):
    examples = [{"query": query, "reference_contexts": ["g"], "reference_answer": "R"} for query in "QR"]
    predictions = [{"response": answer, "contexts": ["c"]} for answer in "AB"]
    (tmp_path / "set.json").write_text(json.dumps({"examples": examples}))
    (tmp_path / "short.json").write_text(json.dumps({"predictions": predictions[:1]}))
    (tmp_path / "out.json").write_text(json.dumps({"predictions": predictions}))
    with pytest.raises(AnnotatorError, match="by position"):
        project.import_files([tmp_path / "short.json", tmp_path / "set.json"])
    project.import_files([tmp_path / "out.json", tmp_path / "set.json"])
    assert [(line["question"], line["answer"]) for line in exported("run")] == [("Q", "A"), ("R", "B")]


def test_llamaindex_retrieval_set(read):
    found = read(
        "r.json", json.dumps({"queries": {"q": "Q"}, "corpus": {"n": "Text"}, "relevant_docs": {"q": ["n"]}})
    )
    assert (found["passages"], found["gold"][0]["relevant_doc_ids"]) == (1, ["n"])


@pytest.mark.parametrize(
    "line",
    [
        {"run_id": "r", "topic_id": 1, "topic": "Q", "answer": [{"text": "One.", "citations": [1, 0]}]},
        {
            "metadata": {"narrative_id": "1", "narrative": "Q"},
            "answer": [{"text": "One.", "citations": ["b#2", "a#1"]}],
        },
    ],
)
def test_trec_rag_answers(read, line):
    [found] = read("a.jsonl", json.dumps({**line, "references": ["a#1", "b#2"]}))["run"]
    assert (found["id"], found["claims"], texts(found, "doc_id")) == ("1", ["One. [2][1]"], ["a#1", "b#2"])


def test_nuggets_become_points_and_assignments_no_labels(read):
    nuggets = [{"text": "P", "importance": "okay", "assignment": "support"}, {"text": "R"}]
    found = read("n.jsonl", json.dumps({"qid": "1", "query": "Q", "nuggets": nuggets, "answer_text": "A."}))
    assert [point["importance"] for point in found["gold"][0]["answer_points"]] == ["okay", "vital"]
    assert (found["run"][0]["answer"], found["new_labels"]) == ("A.", 0)


def test_trec_files_get_their_texts_later(project, tmp_path, exported):
    (tmp_path / "run.txt").write_text("1 Q0 a 1 0.5 x\n2 Q0 a 1 1 x\n1 Q0 b 2 0.9 x\n1 Q0 c 3 0.5 x\n")
    (tmp_path / "topics.tsv").write_text("1\tFirst?\n2\tSecond?\n")
    project.import_files(tmp_path / "run.txt")
    project.import_files(tmp_path / "topics.tsv")
    assert {line["question"]: texts(line, "doc_id") for line in exported("run")} == {
        "First?": list("bca"),
        "Second?": ["a"],
    }


def test_beir_results(read):
    assert texts(read("r.json", '{"q1": {"a": 0.1, "b": 0.7}}')["run"][0], "doc_id") == ["b", "a"]


def test_otlp_keeps_the_order_before_and_after_reranking(read):
    def span(id_, kind, **attributes):
        pairs = {"openinference.span.kind": kind, **attributes}.items()
        times = {"startTimeUnixNano": f"{id_}000000", "endTimeUnixNano": 9_000_000}
        listed = [{"key": key, "value": {"stringValue": value}} for key, value in pairs]
        return {
            "traceId": "AB",
            "spanId": id_,
            "parentSpanId": "" if id_ == "1" else "1",
            "attributes": listed,
            **times,
        }

    def documents(prefix, ids):
        return {
            f"{prefix}.{n}.document.{part}": f"d{id_}"
            for n, id_ in enumerate(ids)
            for part in ("id", "content")
        }

    spans = [
        span("3", "RERANKER", **documents("reranker.output_documents", [11, 2])),
        span("2", "RETRIEVER", **{"input.value": "rewritten"}, **documents("retrieval.documents", range(12))),
        span("1", "CHAIN", **{"input.value": '{"question": "Q"}', "output.value": "A"}),
    ]
    lines = (json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": [each]}]}]}) for each in spans)
    [found] = read("otlp.json", "\n".join(lines))["run"]
    assert [found[name] for name in ("question", "rewritten_query", "answer", "latency_ms")] == [
        "Q",
        "rewritten",
        "A",
        8,
    ]
    assert (texts(found), texts(found, "rank_before_rerank"), len(found["dropped_by_rerank"])) == (
        ["d11", "d2"],
        [12, 3],
        10,
    )


def test_one_row_per_passage(read):
    rows = [["Q", "A [2]", "2", "b", "Second."], ["", "", "1", "a", "First."], ["R", "B", "1", "c", "Only."]]
    header = ["question", "answer", "rank", "doc_id", "text"]
    assert [texts(line) for line in read("p.csv", as_csv(header, *rows))["run"]] == [
        ["First.", "Second."],
        ["Only."],
    ]
    with pytest.raises(AnnotatorError, match=r"line 5: .*differs from that of p.csv, line 4"):
        read("p.csv", as_csv(header, *rows, ["R", "C", "2", "d", "More."]))


def test_ragas_hop_marks_are_not_part_of_the_gold(read):
    found = read("r.jsonl", json.dumps({"user_input": "Q", "reference_contexts": ["<1-hop>\n\nText."]}))
    assert found["gold"][0]["evidence"][0]["quote"] == "Text."
