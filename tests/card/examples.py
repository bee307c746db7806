"""Prints what the card's JavaScript tests run on: the rule tables, and real cards from a real project."""

import json
import tempfile
from itertools import product
from pathlib import Path

from annotator.model.labels import VALUES
from annotator.review.expectations import rule_tables
from tests.driver import Driver
from tests.support import chunk, full_labels, label, read_lines, response, write_lines

VIEWER = "owner"
TWO_QUOTES = [{"doc_id": "z", "quote": "35 days", "before": before} for before in ("Logs: ", "Backups: ")]
RESPONSES = [
    response("plain"),
    response("without points", answer_points=[]),
    response("with reference", ground_truth_answer="35 days. Kept in Frankfurt."),
    response("cited", answer="Backups last 35 days [1]. They run nightly [7].", relevant_doc_ids=["b"]),
    response("refusing", answer="I don't know.", answerable=False),
    response("twin chunks", retrieved=[chunk("a"), chunk("a"), chunk("b")]),
    response("with gold", evidence=TWO_QUOTES),
    response("by a colleague"),
    response("finished"),
    response("shared"),
]
LATER_RESPONSES = [response("shared", answer="Backups last 35 days. They go to tape.")]
LABELS = [
    *full_labels("by a colleague"),
    label("correctness", "wrong", id_="by a colleague"),
    *full_labels("finished", reviewer=VIEWER, bulk=True),
    *full_labels("shared", reviewer=VIEWER, bulk=True),
]

# What two other reviewers chose.
CHUNK_VOTES = [(), ("relevant",), ("relevant", "irrelevant"), ("partial", "irrelevant")]
ANSWERABLE_VOTES = [(), ("yes",), ("no",), ("yes", "no")]


def answerable_cases():
    """Items that are fully labelled but for whether they are answerable, with a chunk that only `later` has."""
    for given, chunk_votes, votes, run in product(
        (None, True, False), CHUNK_VOTES, ANSWERABLE_VOTES, ("base", "later")
    ):
        id_ = f"given {given}, labels [{' '.join(votes)}], chunk [{' '.join(chunk_votes)}] in {run}"
        labels = [line for line in full_labels(id_) if line["kind"] != "evidence"]
        labels += [label("answerable", vote, id_=id_, reviewer=f"r{n}") for n, vote in enumerate(votes)]
        target = "a#1" if run == "base" else "b#1"
        for n, vote in enumerate(chunk_votes):
            labels.append(label("evidence", vote, target, id_, reviewer=f"r{n}", run=run))
        if run == "later" or not chunk_votes:
            labels.append(label("evidence", "irrelevant", "a#1", id_))
        yield response(id_, "a", answerable=given), response(id_, "b", answerable=given), labels


def examples(folder):
    bases, laters, labels = zip(*answerable_cases(), strict=True)
    files = {
        "base": [*RESPONSES, *bases],
        "later": [*LATER_RESPONSES, *laters],
        "labels": [*LABELS, *(line for lines in labels for line in lines)],
    }
    with Driver(folder / "project") as project:
        for name, rows in files.items():
            project.import_files(write_lines(folder / f"{name}.jsonl", rows))
        cards = {
            run: {card["id"]: card for card in project.cards(run, [row["id"] for row in files[run]], VIEWER)}
            for run in ("base", "later")
        }
        project.export("reviews", folder / "reviews.jsonl", run="base")
        project.export("gold", folder / "gold.jsonl")
    answerable = {line["id"]: line["answerable"] for line in read_lines(folder / "gold.jsonl")}
    finished = {line["id"]: line["finished"] for line in read_lines(folder / "reviews.jsonl")}
    return {
        "rules": rule_tables(),
        "values": VALUES,
        "cards": cards,
        "serverDecided": {
            row["id"]: {"answerable": answerable[row["id"]], "finished": finished[row["id"]]} for row in bases
        },
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        print(json.dumps(examples(Path(folder))))
