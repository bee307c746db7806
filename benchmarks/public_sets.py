"""Public sets as cases with the labels of their authors' annotators, and the measures taken on them."""

import json
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from scipy.stats import mannwhitneyu

from annotator.model.suggestions import Case, Span


class Example(NamedTuple):
    """A case with one claim."""

    case: Case
    # Fully supported, against everything else.
    supported: bool
    # What was marked as support. In WiCE, only for supported and partly supported claims.
    marked: tuple[Span, ...] = ()


def _text(name: str, folder: Path | None) -> str:
    if folder is None and not os.environ.get("ANNOTATOR_PUBLIC_DATA"):
        raise SystemExit("Set ANNOTATOR_PUBLIC_DATA to the folder of public data sets.")
    return (Path(folder or os.environ["ANNOTATOR_PUBLIC_DATA"]) / name).read_text(encoding="utf-8")


def _rows(name: str, folder: Path | None) -> list[dict]:
    return [json.loads(line) for line in _text(name, folder).split("\n") if line]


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


def cmrc(folder: Path | None = None) -> list[Example]:
    """Each question stands for a claim, its answer is the mark, and four other passages follow its own."""
    articles = json.loads(_text("cmrc2018/cmrc2018_trial.json", folder))["data"]
    passages = [passage for article in articles for passage in article["paragraphs"]]
    examples = []
    for number, passage in enumerate(passages):
        chunks = [passages[number - back]["context"] for back in range(5)]
        for asked in passage["qas"]:
            marked = tuple(
                Span(0, answer["answer_start"], answer["answer_start"] + len(answer["text"]))
                for answer in asked["answers"]
            )
            examples.append(Example(Case(asked["question"], "", [asked["question"]], chunks), True, marked))
    return examples


SETS = {"CiteCheck": citecheck, "WiCE": wice, "ExpertQA": expertqa}


def auroc(scores: Sequence[float], labels: Sequence[bool]) -> float:
    good = [score for score, label in zip(scores, labels, strict=True) if label]
    bad = [score for score, label in zip(scores, labels, strict=True) if not label]
    return float(mannwhitneyu(good, bad).statistic) / (len(good) * len(bad))


def found_shares(find: Callable[..., list[Span]], examples: Sequence[Example]) -> tuple[float, float]:
    """How often a marked piece comes first, and among the first three."""
    hits = []
    for case, _, marked in examples:
        if marked:
            context = f"{case.question} {case.answer.removesuffix(case.claims[0])}"
            found = find(case.claims[0], case.chunks, context=context)[:3]
            hits.append([any(_meets(span, mark) for mark in marked) for span in found])
    return sum(any(one[:1]) for one in hits) / len(hits), sum(map(any, hits)) / len(hits)


def _meets(span: Span, mark: Span) -> bool:
    """Whether they share at least half of the shorter, since the finder splits sentences in its own way."""
    shared = min(span.end, mark.end) - max(span.start, mark.start)
    return span.row == mark.row and 2 * shared >= min(span.end - span.start, mark.end - mark.start)
