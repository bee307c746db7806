"""Seeded inputs in which every chunk is distinct, and common words are as common as in real text."""

import itertools
import json
import random
from typing import NamedTuple


class Shape(NamedTuple):
    items: int
    language: str = "en"
    # Items with all 23 judgements made, and by how many reviewers each.
    labelled: int = 30
    reviewers: int = 1
    chunks: int = 10
    # In English characters. Chinese takes a third as many.
    chunk_length: int = 600
    runs: int = 2


SHAPES = {
    "100": Shape(100),
    "100-zh": Shape(100, "zh"),
    "10k": Shape(10_000),
    "10k-zh": Shape(10_000, "zh"),
    "10k-million": Shape(10_000, labelled=8_700, reviewers=5),
    "100k": Shape(100_000),
    "100k-zh-million": Shape(100_000, "zh", labelled=43_500),
    "long": Shape(1_000, chunk_length=20_000),
    "wide": Shape(1_000, "zh", chunks=100),
    "20-runs": Shape(5_000, runs=20),
}


def text_source(language, generator):
    """Draws pieces from a long text whose words follow Zipf's law."""
    if language == "en":
        letters, lengths, space, stop = "abcdefghijklmnopqrstuvwxyz", (2, 9), " ", "Stop. The "
    else:
        letters, lengths, space, stop = [chr(0x4E00 + n) for n in range(3000)], (1, 3), "", "。"
    words = [
        "".join(generator.choices(letters, k=generator.randint(*lengths))) + space for _ in range(30_000)
    ]
    words[1] = stop
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))
    whole = "".join(generator.choices(words, cum_weights=weights, k=3_000_000))

    def draw(length):
        length //= 1 if language == "en" else 3
        start = generator.randrange(len(whole) - length)
        return whole[start : start + length].strip()

    return draw


def gold_rows(number):
    """In the first run. Two questions in seven miss their gold."""
    return [2 * (number % 7), 2 * (number % 7) + 1] if number % 7 < 5 else []


def _response(number, shape, draw):
    rows = [
        {
            "doc_id": f"d{number}-{k // 2}",
            "chunk_id": f"c{number}-{k}",
            "score": 1 / (k + 1),
            "text": draw(shape.chunk_length),
        }
        for k in range(shape.chunks)
    ]
    claims = [draw(80).replace(".", "").replace("。", "") + (" [1]." if k < 3 else ".") for k in range(5)]
    return {
        "id": f"q{number}",
        "question": f"[q{number}] {draw(60)}",
        "type": "abcd"[number % 4],
        "relevant_doc_ids": [f"d{number}-{gold_rows(number)[0] // 2}" if gold_rows(number) else "missed"],
        "answer_points": [f"{k} {draw(30)}" for k in range(3)],
        "answer": "\n".join(claims),
        "retrieved": rows,
        "latency_ms": 300 + number % 900,
    }


def write_run(path, items, draw):
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(_response(number, Shape(items), draw)) + "\n" for number in range(items))


def _labels(line, reviewer, generator):
    def mostly(usual, other):
        return usual if generator.random() < 0.9 else other

    claims = line["answer"].split("\n")
    marks = [
        *(("evidence", row["chunk_id"], mostly("irrelevant", "relevant")) for row in line["retrieved"]),
        *(("support", claim, mostly("supported", "unsupported")) for claim in claims),
        *(("citation", claim, mostly("right", "wrong")) for claim in claims[:3]),
        *(("coverage", point, mostly("covered", "missing")) for point in line["answer_points"]),
        ("refusal", None, "answered"),
        ("relevancy", None, mostly("on_topic", "partial")),
    ]
    common = {"reviewer": f"r{reviewer}", "run": "run-0", "id": line["id"]}
    return ({**common, "kind": kind, "target": target, "value": value} for kind, target, value in marks)


def write_inputs(shape, folder, position):
    """Writes run-0.jsonl, run-1.jsonl…, a corpus, and labels on the first items by `position`.

    Returns the text source.
    """
    generator = random.Random(0)
    draw = text_source(shape.language, generator)
    labelled = set(sorted((f"q{n}" for n in range(shape.items)), key=position)[: shape.labelled])
    names = [*(f"run-{n}" for n in range(shape.runs)), "corpus", "labels"]
    files = [(folder / f"{name}.jsonl").open("w", encoding="utf-8") for name in names]
    for number in range(shape.items):
        line = _response(number, shape, draw)
        for reviewer in range(shape.reviewers if line["id"] in labelled else 0):
            files[-1].writelines(
                json.dumps(each, ensure_ascii=False) + "\n" for each in _labels(line, reviewer, generator)
            )
        files[-2].write(json.dumps(line["retrieved"][0], ensure_ascii=False) + "\n")
        for file in files[:-2]:
            file.write(json.dumps(line, ensure_ascii=False) + "\n")
            # The next run swaps a chunk for a new one, and ranks the rest anew.
            line["retrieved"][-1] = {**line["retrieved"][-1], "text": draw(shape.chunk_length)}
            generator.shuffle(line["retrieved"])
    for file in files:
        file.close()
    return draw


def answer_at_once(question):
    """A RAG function that takes no time, for `annotator record`."""
    return f"It is so. {question}", [{"doc_id": "d", "text": question}]
