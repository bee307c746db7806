"""Finding evidence in the corpus."""

from collections import defaultdict
from typing import TYPE_CHECKING, Any

from annotator.model.items import NO_RUN
from annotator.model.rows import mention_of
from annotator.model.runs import Chunk
from annotator.project.handle import ProjectHandle
from annotator.project.operations import operation
from annotator.store import corpus
from annotator.store.items import load_items
from annotator.store.runs import list_runs

if TYPE_CHECKING:
    from annotator.assist.search import Hit, SearchIndex

Passage = dict[str, Any]

# How much of a document is shown on each side of a hit.
AROUND = 20_000


def search_index(project: ProjectHandle) -> SearchIndex:
    from annotator.assist.search import SearchIndex

    index: SearchIndex = project.db.caches.get("search") or project.db.caches.setdefault(
        "search", SearchIndex(project.db)
    )
    return index


def _hits(project: ProjectHandle, words: str, count: int) -> list[Hit]:
    return search_index(project).search(words, count, without=project.hidden.passages)


@operation("reads", roles=["reviewer"])
def search(project: ProjectHandle, words: str, *, count: int = 20) -> list[Passage]:
    """Passages by their words or their id, best first."""
    return [hit._asdict() for hit in _hits(project, words, max(1, min(count, 200)))]


@operation("reads", roles=["reviewer"])
def likely_evidence(project: ProjectHandle, question_id: str, *, count: int = 20) -> list[Passage]:
    """What the runs retrieved and what search finds, pooled by reciprocal rank."""
    from annotator.assist.search import Hit

    rankings: list[list[Hit]] = []
    for item in load_items(project.db, NO_RUN, [question_id]):
        question = item.question
        for words in (
            question.question,
            question.ground_truth_answer,
            *(p.text for p in question.answer_points[:5]),
        ):
            rankings.append(_hits(project, words, count) if words else [])
    searches, retrieved = len(rankings), set()
    for run in list_runs(project.db):
        for item in load_items(project.db, run, [question_id]):
            rankings.append(
                [Hit(c.doc_id, c.chunk_id, c.title, 0, c.text) for c in item.chunks[:count] if c.text]
            )
            retrieved.update(rankings[-1])
    scores: dict[tuple[str | None, str], float] = defaultdict(float)
    hits: dict[tuple[str | None, str], Hit] = {}
    for place, ranking in enumerate(rankings):
        for rank, hit in enumerate(ranking):
            hits[hit.doc_id, hit.text] = hit
            scores[hit.doc_id, hit.text] += (2 / searches if place < searches else 1) / (1 + rank)
    best = [hits[key] for key in sorted(scores, key=scores.__getitem__, reverse=True)[:count]]
    return [{**hit._asdict(), "retrieved": hit in retrieved} for hit in best]


@operation("reads", roles=["reviewer"])
def read_around(project: ProjectHandle, doc_id: str | None, chunk_id: str, text: str) -> list[Passage]:
    """The passages of a hit's document near it. One has `hit`, the span of `text` in it."""
    passages = corpus.document(project.db, doc_id, project.hidden.passages) if doc_id else []
    holding = [place for place, passage in enumerate(passages) if text in passage.text]
    if not holding:
        passages, holding = [Chunk(doc_id=doc_id, chunk_id=chunk_id, text=text), *passages], [0]
    centre = next((place for place in holding if passages[place].chunk_id == chunk_id), holding[0])
    found = passages[centre].text.index(text)
    begins = [0]
    for passage in passages:
        begins.append(begins[-1] + len(passage.text))
    first, last = begins[centre] + found - AROUND, begins[centre] + found + len(text) + AROUND
    shown = []
    for place, passage in enumerate(passages):
        start, end = max(0, first - begins[place]), max(0, last - begins[place])
        if part := passage.text[start:end]:
            is_whole_document = len(passages) == 1 and passage.doc_id and not mention_of(passage).chunk_id
            shown.append(
                {
                    **passage.model_dump(include={"doc_id", "title", "updated_at", "version"}),
                    "chunk_id": None if is_whole_document else passage.chunk_id,
                    "start": start,
                    "text": part,
                    "hit": [found - start, found - start + len(text)] if place == centre else None,
                }
            )
    return shown
