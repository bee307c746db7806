"""Three public sets of claims, as cases with the labels of their authors' annotators."""

import json
import os
from pathlib import Path
from typing import NamedTuple

from annotator.model.suggestions import Case, Span


class Example(NamedTuple):
    """A case with one claim."""

    case: Case
    # Fully supported, against everything else.
    supported: bool
    # WiCE's supported and partly supported claims only: every sentence marked as support.
    marked: tuple[Span, ...] = ()


def _rows(name: str, folder: Path | None) -> list[dict]:
    if folder is None and not os.environ.get("ANNOTATOR_PUBLIC_DATA"):
        raise SystemExit("Set ANNOTATOR_PUBLIC_DATA to the folder of public data sets.")
    with (Path(folder or os.environ["ANNOTATOR_PUBLIC_DATA"]) / name).open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def wice(folder: Path | None = None, joiner: str = "\n", per_chunk: int | None = None) -> list[Example]:
    """The cited page is one chunk, or chunks of `per_chunk` sentences. The text before the claim opens the answer."""
    examples = []
    for row in _rows("wice/dev.jsonl", folder):
        evidence, claim, meta = row["evidence"], row["claim"], row["meta"]
        size = per_chunk or len(evidence)
        chunks, spans = [], []
        for first in range(0, len(evidence), size):
            start = 0
            for sentence in evidence[first : first + size]:
                spans.append(Span(len(chunks), start, start + len(sentence)))
                start += len(sentence) + len(joiner)
            chunks.append(joiner.join(evidence[first : first + size]))
        marked = {i for group in row["supporting_sentences"] for i in group}
        examples.append(
            Example(
                Case(meta["claim_title"], f"{meta['claim_context']} {claim}", [claim], chunks),
                row["label"] == "supported",
                () if row["label"] == "not_supported" else tuple(spans[i] for i in sorted(marked)),
            )
        )
    return examples


def citecheck(folder: Path | None = None) -> list[Example]:
    return [
        Example(Case(row["query"], row["answer"], [row["statement"]], [row["quote"]]), row["label"] == 1)
        for row in _rows("citecheck/dev.jsonl", folder)
    ]


def expertqa(folder: Path | None = None) -> list[Example]:
    return [
        Example(
            Case(row["question"], row["claim"], [row["claim"]], row["evidence"]), row["support"] == "Complete"
        )
        for row in _rows("expertqa/claims.jsonl", folder)
    ]


SETS = {"CiteCheck": citecheck, "WiCE": wice, "ExpertQA": expertqa}
