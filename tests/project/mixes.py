"""Seeded projects that mix the ways to name chunks, give gold and review."""

import itertools
import random

from annotator.model.labels import VALUES
from tests.support import read_lines, write_lines

DOCUMENTS = "abcde"
WORDS = ("amber", "birch", "cedar", "delta", "ember", "fjord", "grove", "heron", "inlet", "jetty", "knoll")
# The fields that a run gives for each row.
ROW_STYLES = (
    ("doc_id", "chunk_id", "text"),
    ("doc_id", "chunk_id"),
    ("chunk_id",),
    ("chunk_id", "text"),
    ("doc_id",),
    ("doc_id", "text"),
    ("text",),
)
RUNS = ("one", "two")


class Mix:
    def __init__(self, seed, project, folder, questions=12):
        self.random, self.project, self.folder = random.Random(seed), project, folder
        self.ids = [f"q{number}" for number in range(questions)]
        self.chunks = [self._chunk(doc, number) for doc in DOCUMENTS for number in range(3)]
        self.sequence = itertools.count(1)

    def build(self):
        pick = self.random.choice
        corpus, when = pick(("none", "chunks", "chunks", "documents")), pick(("first", "first", "last"))
        if when == "first":
            self._load_corpus(corpus)
        golds = self.random.sample(range(9), pick((1, 1, 3)))
        self._load("questions", [self._question(id_, pick(golds)) for id_ in self.ids])
        for run in RUNS:
            style, config = pick(ROW_STYLES), pick(({}, {"k": 2}, {"index_version": run}))
            chunks = self._recut() if "text" in style and self.random.random() < 0.4 else self.chunks
            self._load(run, [self._response(id_, chunks, style) for id_ in self.ids], config=config)
            for reviewer in ("r1", "r2")[: pick((run == RUNS[0], 1, 2))]:
                self._review(run, reviewer)
            if when == "first" and self.random.random() < 0.3:
                self._revise(corpus)
        if when == "last":
            self._load_corpus(corpus)

    def _revise(self, corpus):
        self.chunks = [self._chunk("a", number) for number in range(2)] + self.chunks[3:]
        self._load_corpus(corpus)

    def _load(self, name, rows, **options):
        self.project.import_files(write_lines(self.folder / f"{name}.jsonl", rows), **options)

    def _chunk(self, doc, number):
        sentences = (" ".join(self.random.sample(WORDS, 6)).capitalize() + "." for _ in range(2))
        return {"doc_id": f"kb-{doc}", "chunk_id": f"c-{doc}{number}", "text": " ".join(sentences)}

    def _load_corpus(self, style):
        rows = self._documents() if style == "documents" else self.chunks
        if style != "none":
            details = [{"title": row["doc_id"].title(), "access": row["doc_id"][-1]} for row in rows]
            self._load("corpus", [row | more for row, more in zip(rows, details, strict=True)])

    def _question(self, id_, style):
        gold = self.random.sample(self.chunks, self.random.randint(1, 2))
        documents, chunks = ([chunk[name] for chunk in gold] for name in ("doc_id", "chunk_id"))
        quotes = [{"doc_id": chunk["doc_id"], "quote": chunk["text"].partition(".")[0]} for chunk in gold]
        given = (
            {},
            {"answerable": False},
            {"relevant_doc_ids": documents},
            {"relevant_chunk_ids": chunks},
            {"relevant_doc_ids": chunks},
            {"relevant_doc_ids": documents, "relevant_chunk_ids": chunks},
            {"grades": {name: self.random.randint(0, 3) for name in self.random.choice((documents, chunks))}},
            {"evidence": [quote | {"point": "35 days"} for quote in quotes]},
            {"evidence": [{"quote": quote["quote"]} for quote in quotes]},
        )[style]
        access = {"access": ["a", "b", "c", "d"]} if id_ == "q1" else {}
        return (
            {"id": id_, "question": f"Why {id_}?", "type": "t", "answer_points": ["35 days"]} | given | access
        )

    def _documents(self):
        by_document = itertools.groupby(self.chunks, lambda row: row["doc_id"])
        return [{"doc_id": doc, "text": " ".join(c["text"] for c in own)} for doc, own in by_document]

    def _recut(self):
        """At a fixed size, under the same ids."""
        size = self.random.randint(40, 120)
        return [
            {"doc_id": doc, "chunk_id": f"c-{doc[-1]}{number}", "text": text[start : start + size]}
            for doc, text in map(dict.values, self._documents())
            for number, start in enumerate(range(0, len(text), size))
        ]

    def _response(self, id_, chunks, style):
        rows = self.random.sample(chunks, 4)
        cited = self.random.choice(("1", "9", rows[0]["doc_id"], rows[1]["chunk_id"], "Kb-A"))
        return {
            "id": id_,
            "answer": f"It takes 35 days [{cited}]. Ask again.",
            "retrieved": [{name: row[name] for name in style} for row in rows],
        }

    def _review(self, run, reviewer):
        self.project.export("run", self.folder / "shown.jsonl", run=run)
        events, thoroughness = [], self.random.choice((0.6, 1, 1))
        for line in self.random.sample(read_lines(self.folder / "shown.jsonl"), len(self.ids) * 3 // 4):
            place = {"run": run, "id": line["id"]}
            events += [place | e for e in self._events(line) if self.random.random() < thoroughness]
        saved = self.project.save(reviewer, "tab", [e | {"sequence": next(self.sequence)} for e in events])
        assert not saved["refused"]

    def _events(self, line):
        chunk_ids = list(dict.fromkeys(row["chunk_id"] for row in line["retrieved"]))
        subjects = [
            *(("evidence", id_) for id_ in chunk_ids),
            *((kind, claim) for kind in ("support", "citation") for claim in line["claims"]),
            *((kind, None) for kind in ("answerable", "refusal", "relevancy")),
            ("coverage", "35 days"),
        ]
        for kind, target in subjects:
            values = VALUES[kind] + (("irrelevant",) * 3 if kind == "evidence" else ())
            links = chunk_ids[:1] if kind == "support" else []
            yield {
                "type": "label",
                "kind": kind,
                "target": target,
                "value": self.random.choice(values),
                "links": links,
            }
        chunk, chance = self.random.choice(self.chunks), self.random.random()
        if chance < 0.15:
            yield {"type": "gold", "evidence": {"doc_id": chunk["doc_id"], "quote": chunk["text"][:30]}}
        elif chance < 0.3:
            gone = {self.random.choice(("doc_id", "chunk_id"))}
            yield {"type": "gold", "evidence": {name: chunk[name] for name in gone}, "present": False}
