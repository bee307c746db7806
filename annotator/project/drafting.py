"""Answer points and questions that a model drafts, and that count only once a person accepts them."""

import heapq
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any, TypedDict

from pydantic_core import to_json

from annotator.assist.pooling import run_all
from annotator.assist.suggesters import CALLS_AT_ONCE
from annotator.formats.inputs import InputFile
from annotator.model.edits import DRAFTS, Edit
from annotator.model.items import NO_RUN
from annotator.model.labels import OWNER, now
from annotator.model.messages import AnnotatorError
from annotator.model.questions import Point
from annotator.model.suggestions import Judge
from annotator.project.editing import question_item
from annotator.project.handle import ProjectHandle
from annotator.project.importing import import_files
from annotator.project.judges import named_judges
from annotator.project.operations import operation
from annotator.project.spending import DraftSummary
from annotator.project.suggesting import Progress, sendable
from annotator.review.loading import load_reviews
from annotator.review.reviews import Review
from annotator.store import corpus, labels, listing, people
from annotator.store.questions import imported_questions, question_ids
from annotator.text.hashes import digest
lazy from annotator.assist.llm import drafting as prompting
lazy from annotator.assist.llm.endpoint import Endpoint
lazy from annotator.assist.llm.usage import Usage, estimate_tokens
lazy from annotator.assist.search import pieces

Line = dict[str, Any]

SAVE_EVERY = 10
# A passage needs enough in it to ask about, and a longer one is cut so that its question stays specific.
SHORTEST_PASSAGE, LONGEST_PASSAGE = 40, 1500


class Drafted(TypedDict):
    id: str
    question: str
    sources: list[str]
    points: list[str]
    waiting: int


def draft_points(
    project: ProjectHandle,
    *,
    model: str | None = None,
    split: str | None = None,
    dry_run: bool = False,
    progress: Progress | None = None,
) -> DraftSummary:
    """Has the first judge draft points for each question that has a reference answer or gold text, and no points."""
    judge, (wanting, restricted) = named_judges(project, model)[0], wanting_points(project, split, dry_run)

    def draft(endpoint: Endpoint, line: Line) -> Line | None:
        points = prompting.draft_points(endpoint, line["question"], line["sources"])
        return {"id": line["id"], "points": points} if points else None

    prompts = [prompting.point_messages(line["question"], line["sources"]) for line in wanting]
    keep = partial(keep_drafted_points, project, judge.source)
    return _drafted(judge, wanting, prompts, draft, keep, restricted, dry_run, progress)


def draft_questions(
    project: ProjectHandle,
    count: int = 20,
    *,
    model: str | None = None,
    dry_run: bool = False,
    progress: Progress | None = None,
) -> DraftSummary:
    """Has the first judge draft questions on a seeded sample of unused passages. The drafts wait in the inbox."""
    judge, (passages, restricted) = named_judges(project, model)[0], unasked_passages(project, count, dry_run)

    def draft(endpoint: Endpoint, passage: Line) -> Line | None:
        found = prompting.draft_question(endpoint, passage["text"])
        if not found:
            return None
        return {
            "id": passage["id"],
            "question": found.question,
            "ground_truth_answer": found.answer,
            "answer_points": [{"text": text, "generated": True} for text in found.points],
            "evidence": [{**passage["place"], "quote": passage["text"][found.start : found.end]}],
            "source": judge.source,
        }

    prompts = [prompting.question_messages(passage["text"]) for passage in passages]
    return _drafted(
        judge,
        passages,
        prompts,
        draft,
        partial(keep_drafted_questions, project),
        restricted,
        dry_run,
        progress,
    )


@operation("writes")
def wanting_points(project: ProjectHandle, split: str | None, dry_run: bool) -> tuple[list[Line], int]:
    """The questions that need points and may be sent to a model, and how many more are restricted."""
    wanting = {
        review.item.question.id: {"question": review.item.question.question, "sources": sources}
        for review in load_reviews(project.db, NO_RUN, question_ids(project.db, split))
        if not review.item.question.answer_points and review.item.drafts is None
        if review.answerable != "no" and (sources := _sources(review))
    }
    with sendable(project):
        lines = [{"id": id_, **wanting[id_]} for id_ in question_ids(project.db) if id_ in wanting]
    if lines and not dry_run:
        people.record(project.db, project.actor_name, "sending", "points")
    return lines, len(wanting) - len(lines)


@operation("writes")
def unasked_passages(project: ProjectHandle, count: int, dry_run: bool) -> tuple[list[Line], int]:
    """A seeded sample of the passages with no drafted question, and how many documents are restricted."""
    if not corpus.corpus_version(project.db):
        raise AnnotatorError("Questions are drafted from the corpus. Import one first.")
    asked, left_out = {question.id for question in imported_questions(project.db)}, set()
    with sendable(project) as hidden:

        def candidates() -> Any:
            for doc_id, chunk_id, _, whole, is_document, unit in corpus.searchable(project.db):
                if unit in hidden.passages:
                    left_out.add(doc_id)
                    continue
                place = {"doc_id": doc_id} | ({} if is_document else {"chunk_id": chunk_id})
                for _, text in pieces(whole, LONGEST_PASSAGE):
                    id_ = f"gen-{digest(text)[:10]}"
                    if len(text.strip()) >= SHORTEST_PASSAGE and id_ not in asked:
                        asked.add(id_)
                        yield {"id": id_, "place": place, "text": text}

        passages = heapq.nsmallest(count, candidates(), key=lambda passage: passage["id"])
    if passages and not dry_run:
        people.record(project.db, project.actor_name, "sending", "questions")
    return passages, len(left_out)


@operation("writes")
def keep_drafted_points(project: ProjectHandle, author: str, lines: Sequence[Line]) -> None:
    labels.append(
        project.db, [Edit(line["id"], DRAFTS, None, line["points"], author, now()) for line in lines]
    )


@operation("writes")
def keep_drafted_questions(project: ProjectHandle, lines: Sequence[Line]) -> None:
    file = InputFile(Path("generated.jsonl"), b"\n".join(map(to_json, lines)))
    import_files(
        project, [file], run=f"generated-{now():%Y-%m-%d}", kind="questions", candidates=True, generated=True
    )


@operation("reads")
def next_drafted_points(project: ProjectHandle, skipped: Sequence[str] = ()) -> Drafted | None:
    """The first question whose drafted points wait for a person."""
    waiting = listing.with_drafts(project.db)
    for review in load_reviews(project.db, NO_RUN, sorted(waiting, key=set(skipped).__contains__)[:1]):
        question = review.item.question
        return {
            "id": question.id,
            "question": question.question,
            "sources": _sources(review),
            "points": review.item.drafts or [],
            "waiting": len(waiting),
        }
    return None


@operation("writes")
def decide_points(
    project: ProjectHandle, question_id: str, accepted: Sequence[str], *, reviewer: str = OWNER
) -> None:
    """Adds these texts as model-written points, and drops the question's other drafts."""
    question_item(project, question_id)
    points = [Point(text=text.strip(), generated=True).given() for text in accepted if text.strip()]
    edits = [Edit(question_id, "answer_points", None, point, reviewer, now()) for point in points]
    labels.append(project.db, [*edits, Edit(question_id, DRAFTS, None, [], reviewer, now())])


def _sources(review: Review) -> list[str]:
    if reference := review.item.question.ground_truth_answer:
        return [reference]
    return list(dict.fromkeys(entry.text for entry in review.full_gold.passages if entry.text))


def _drafted(
    judge: Judge,
    inputs: Sequence[Line],
    prompts: Sequence[Any],
    draft: Callable[[Endpoint, Line], Line | None],
    keep: Callable[[list[Line]], None],
    restricted: int,
    dry_run: bool,
    progress: Progress | None,
) -> DraftSummary:
    usage, made, saved = Usage(), list[Line](), 0

    def save(fewest: int) -> None:
        nonlocal saved
        if len(made) - saved >= fewest:
            keep(made[saved:])
            saved = len(made)

    def tick(place: int) -> None:
        save(SAVE_EVERY)
        if progress:
            progress(place + 1, len(inputs))

    if not dry_run:
        with closing(Endpoint(judge, usage)) as endpoint:
            try:
                calls = [partial(draft, endpoint, each) for each in inputs]
                run_all(calls, CALLS_AT_ONCE, lambda _, line: made.extend([line] if line else []), tick)
            finally:
                save(1)
    return {
        "asked": len(inputs),
        "new": len(made),
        "restricted": restricted,
        "planned": {"calls": len(inputs), "prompt_tokens": sum(map(estimate_tokens, prompts))},
        "usage": usage.as_dict(),
        "dry_run": dry_run,
    }
