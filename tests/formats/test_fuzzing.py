"""Whatever comes in, the result is records or a clear error."""

import contextlib
import gzip
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator import AnnotatorError
from annotator.formats import cells, limits
from annotator.formats.inputs import InputFile
from annotator.formats.literals import parse_literal
from tests.formats.test_tables import CLEAN, as_workbook

STRINGS = st.lists(
    st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0")), min_size=1, max_size=5
)


@given(STRINGS)
def test_every_printed_form_of_a_list_gives_the_same_items(items):
    for cell in (json.dumps(items), repr(items), str(np.array(items)), repr(np.array(items, dtype=object))):
        assert cells.literal(cell) == items


def test_printed_objects():
    cell = "[Document(page_content='a', metadata={'n': nan, 'k': (1, 2,)})\n {'b': True}]"
    assert parse_literal(cell) == [{"page_content": "a", "metadata": {"n": None, "k": [1, 2]}}, {"b": True}]


@settings(max_examples=400)
@given(st.text("[](){}'\"\\,:= \n.-1ex“”;|", max_size=14))
def test_cells(cell):
    for split in (cells.names_in, cells.points_in, cells.passages_in, cells.quotes_in):
        assert all(part and part in cell for part in split(cell))
    assert isinstance(cells.number(cell), float | str | None)
    with contextlib.suppress(AnnotatorError):
        assert isinstance(cells.literal(cell), list | dict | None)


SHAPES = [
    {
        "id": 1,
        "question": "Q",
        "answer": "A",
        "retrieved": [{"doc_id": "a", "rank": 1, "metadata": {"source": "s"}}],
        "grades": {"a": 1},
    },
    {
        "user_input": [{"type": "human", "content": "Q"}],
        "reference_contexts": ["a"],
        "reference_context_ids": [1],
        "faithfulness": 1,
    },
    {
        "input": "Q",
        "actual_output": "A",
        "retrieval_context": ["a"],
        "context": "a|b",
        "metricsData": [{"name": "n", "score": 1}],
    },
    {"queries": {"q": "Q"}, "corpus": {"n": "T"}, "relevant_docs": {"q": ["n"]}},
    {
        "topic_id": 1,
        "metadata": {"run_id": "r"},
        "references": ["a"],
        "answer": [{"text": "A", "citations": [0]}],
    },
    {"qid": 1, "query": "Q", "nuggets": [{"text": "P"}]},
    {"query": {"qid": 1, "text": "Q"}, "candidates": [{"docid": "a", "doc": {"segment": "T"}}]},
    {"question": ["Q"], "contexts": [["a"]], "answer": ["A"]},
    {"question": "Q", "passage": "T", "rank": 1, "query_run": 1},
    {"doc_id": "a", "text": "T", "access": ["g"]},
    {"reviewer": "r", "id": "q", "kind": "answerable", "value": "no", "time": "2026-01-01T00:00:00Z"},
    {
        "context": {"trace_id": "t"},
        "span_kind": "RETRIEVER",
        "start_time": 1,
        "attributes": {
            "input": {"value": "Q"},
            "retrieval": {"documents": [{"document": {"id": 1, "metadata": "{}"}}]},
        },
    },
    {
        "resourceSpans": [
            {
                "scopeSpans": [
                    {
                        "spans": [
                            {
                                "attributes": [
                                    {"key": "openinference.span.kind", "value": {"stringValue": "RETRIEVER"}}
                                ]
                            }
                        ]
                    }
                ]
            }
        ]
    },
    {
        "models": [],
        "documents": [{"document_id": "d", "text": "T"}],
        "tasks": [
            {
                "task_id": "t",
                "input": [{"speaker": "user", "text": "Q"}],
                "contexts": [{"document_id": "d"}],
                "answerability": ["x"],
            }
        ],
        "results": [
            {
                "task_id": "t",
                "model_id": "m",
                "output": [{"content": "A"}],
                "scores": {"s": {"u": {"value": 1}}},
            }
        ],
    },
]
JUNK = st.sampled_from(
    [
        None,
        True,
        -1,
        10**30,
        1e999,
        "",
        " ",
        "x",
        "['",
        "\ud83d",
        "\0",
        [],
        [None],
        [[1]],
        {},
        {"a": {}},
        [{}],
    ]
)


@st.composite
def damaged(draw, value):
    if not isinstance(value, dict | list) or not value or draw(st.integers(0, 4)) == 0:
        return draw(JUNK)
    key = draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
    copy = value.copy()
    copy[key] = draw(damaged(value[key]))
    return copy


def attempt(project, name, data):
    try:
        assert project.import_files([InputFile(Path(name), data)], dry_run=True)["files"][0]["records"] > 0
    except AnnotatorError as error:
        assert name in str(error)


def test_damaged_records(project):
    @settings(max_examples=500)
    @given(st.sampled_from(SHAPES).flatmap(damaged))
    def check(record):
        attempt(project, "a.json", json.dumps(record).encode())

    with project:
        check()


def test_damaged_bytes(project):
    samples = {
        "a.csv": CLEAN,
        "a.jsonl": json.dumps(SHAPES[0]) * 2,
        "a.txt": "1 Q0 a 1 0.5 x\n1 Q0 b 2 0.4 x\n",
    }

    @settings(max_examples=300)
    @given(
        st.sampled_from(list(samples)),
        st.integers(0, 120),
        st.integers(0, 9),
        st.binary(max_size=2) | st.sampled_from([b'"', b",", b"\n", b"["]),
    )
    def check(name, start, length, patch):
        data = samples[name].encode()
        attempt(project, name, data[:start] + patch + data[start + length :])

    with project:
        check()


CAPPED = """
import resource, sys
from annotator import AnnotatorError, Project
try:
    Project(sys.argv[1]).import_files(sys.argv[2])
except AnnotatorError as error:
    print(error)
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // (1 << 20 if sys.platform == "darwin" else 1 << 10))
"""
ENDLESS = gzip.compress(b"x" * (8 * limits.MEGABYTE)) * 250
PAST_A_LIMIT = {
    "size.jsonl.gz": (lambda: gzip.compress(b'{"question": "') + ENDLESS, "larger than the limit of 16 MB"),
    "size.json.gz": (lambda: gzip.compress(b'{"question": "') + ENDLESS, "larger than the limit of 128 MB"),
    "size.csv.gz": (lambda: gzip.compress(b"question\n") + ENDLESS, "larger than the limit of 16 MB"),
    "deep.jsonl": (lambda: b'{"question": "Q", "x": ' + b"[" * 10**6, "nested more than 40"),
    "deeper.jsonl": (
        lambda: b'{"question": "Q", "x": ' + b"[" * 41 + b"]" * 41 + b"}",
        "nested more than 40",
    ),
    "chunks.jsonl": (
        lambda: json.dumps({"question": "Q", "retrieved": ["a b"] * 5001}).encode(),
        "limit of 5000",
    ),
    "wide.xlsx": (
        lambda: as_workbook(S=[["question"], *[[]] * 900, [*[None] * 16000, "x"]]),
        "Save it as CSV",
    ),
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_input_past_a_limit_is_refused_in_little_memory(project, tmp_path, name):
    make, message = PAST_A_LIMIT[name]
    (tmp_path / name).write_bytes(make())
    output = subprocess.check_output([sys.executable, "-c", CAPPED, project.path, tmp_path / name], text=True)
    assert message in output
    assert int(output.split()[-1]) < 700
