"""Running a suggester over a run.

The work is done by whoever calls `suggest`, a page at a time. So keys and models stay in that process, and
the project is free in between.
"""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache

from pydantic import TypeAdapter

from annotator.assist.page import Page
from annotator.assist.pooling import run_all
from annotator.assist.suggesters import suggester
from annotator.metrics.predictions import predicted_scores
from annotator.model.messages import AnnotatorError, quoted
from annotator.model.suggestions import OFFERED, Prediction, Suggestion
from annotator.project.handle import ProjectHandle
from annotator.project.judges import named_judges, rubric
from annotator.project.operations import operation
from annotator.project.spending import SuggestSummary
from annotator.review.cases import Work, work_on
from annotator.store import people, suggestions
from annotator.store.items import load_items
from annotator.store.questions import check_split
from annotator.store.queue import Filter, matching_ids
from annotator.store.restrictions import Hidden, hidden_from, hiding
from annotator.store.runs import find_run

PAGE = 500
SAVE_EVERY_SECONDS = 3
Progress = Callable[[int, int], None]


@cache
def _pages() -> TypeAdapter[tuple[list[Work], list[Suggestion]]]:
    return TypeAdapter(tuple[list[Work], list[Suggestion]])


def suggest(
    project: ProjectHandle,
    run: str | None = None,
    *,
    using: str = "lexical",
    model: str | None = None,
    split: str | None = None,
    dry_run: bool = False,
    progress: Progress | None = None,
) -> SuggestSummary:
    """Suggests what is not cached yet. Whatever stops it, what is finished is kept.

    `model` is a name or folder for `nli`, and one of the judges for `llm`. `progress` is told how many
    items are done, and of how many.
    """
    if using not in OFFERED:
        raise AnnotatorError(
            "There is no suggester {name}. Use one of {names}.",
            name=quoted(using),
            names=", ".join(OFFERED),
        )
    if model and using == "lexical":
        raise AnnotatorError("The lexical suggester takes no model.")
    judges, wording = (named_judges(project, model), rubric(project)) if using == "llm" else ([], {})
    name, ids, restricted = suggestion_scope(project, run, using, split)
    counts: Counter[str] = Counter()
    with suggester(using, model, judges, wording) as chosen:
        for start in range(0, len(ids), PAGE):
            own = ids[start : start + PAGE]
            page = Page(chosen, *_pages().validate_python(suggestion_work(project, name, using, own)))
            if not dry_run:
                if not start:
                    begin_suggesting(project, name, using, ids)
                done = {id_: place for place, id_ in enumerate(own, start)}
                _work_through(project, page, name, using, chosen.workers, _telling(progress, done, len(ids)))
            counts.update(page.counts, calls=len(page.jobs), tokens=sum(job.tokens for *_, job in page.jobs))
        usage = chosen.usage()
    if progress and not dry_run:
        progress(len(ids), len(ids))
    return {
        "run": name,
        "source": using,
        "items": len(ids),
        "restricted": restricted,
        "cached": counts["cached"],
        "asked": counts["asked"],
        "new": counts["new"],
        "disagreements": counts["disagreements"],
        "planned": {"calls": counts["calls"], "prompt_tokens": counts["tokens"]} if judges else {},
        "usage": usage,
        "dry_run": dry_run,
    }


def _work_through(
    project: ProjectHandle, page: Page, run: str, source: str, workers: int, tell: Callable[[str], None]
) -> None:
    saved_at, is_whole = time.monotonic(), False

    def tick(place: int) -> None:
        nonlocal saved_at
        if time.monotonic() - saved_at > SAVE_EVERY_SECONDS:
            keep_suggestions(project, run, page.unsaved(), [])
            saved_at = time.monotonic()
        tell(page.jobs[place][0].id)

    try:
        run_all([job.run for *_, job in page.jobs], workers, page.take, tick)
        is_whole = True
    finally:
        predictions, differing = [], dict[str, int]()
        for work, guesses in page.conclusions():
            differing.setdefault(work.id, sum(guess.value is None for guess in guesses.values()))
            if work.predicts and is_whole:
                scores = predicted_scores(guesses, work.vital, work.answerable)
                predictions.append(Prediction(source, work.id, scores, differing[work.id]))
        page.counts["disagreements"] = sum(differing.values())
        keep_suggestions(project, run, page.unsaved(), predictions)


@contextmanager
def sendable(project: ProjectHandle, leaves: bool = True) -> Iterator[Hidden]:
    """Inside this block, queries find only unrestricted text, which is all that may be sent to a model."""
    hidden = hidden_from(project.db, ()) if leaves else Hidden()
    with hiding(project.db, hidden):
        yield hidden


@operation("reads")
def suggestion_scope(
    project: ProjectHandle, run: str | None, source: str, split: str | None
) -> tuple[str, list[str], int]:
    """The run's name, its items in the seeded order, and how many are left out as restricted."""
    found, choice = find_run(project.db, run), Filter(split=split)
    check_split(project.db, split)
    ids = every = matching_ids(project.db, found, choice)
    if source == "llm":
        with sendable(project):
            ids = matching_ids(project.db, found, choice)
    return found.name, ids, len(every) - len(ids)


@operation("writes")
def begin_suggesting(project: ProjectHandle, run: str, source: str, ids: Sequence[str]) -> None:
    """Drops earlier predictions. After an interrupted job, the random sample would have newer ones than the rest."""
    if source == "llm":
        people.record(project.db, project.actor_name, "sending", run)
    suggestions.forget_predictions(project.db, find_run(project.db, run).id, source, ids)


@operation("reads")
def suggestion_work(
    project: ProjectHandle, run: str, source: str, ids: Sequence[str]
) -> tuple[list[Work], list[Suggestion]]:
    with sendable(project, source == "llm"):
        items = load_items(project.db, find_run(project.db, run), ids)
    stored = suggestions.current_suggestions(project.db, (item.question_key for item in items))
    return (
        [work for item in items for work in work_on(item, OFFERED[source])],
        [each for found in stored.values() for each in found.values() if each.source.startswith(source)],
    )


@operation("writes")
def keep_suggestions(
    project: ProjectHandle, run: str, made: Sequence[Suggestion], predictions: Sequence[Prediction]
) -> None:
    suggestions.add_suggestions(project.db, find_run(project.db, run).id, made, predictions)


@operation("reads")
def suggested(project: ProjectHandle, run: str) -> dict[str, int]:
    """How many of the run's items each suggester has been through."""
    return suggestions.suggested_counts(project.db, find_run(project.db, run).id)


def _telling(progress: Progress | None, places: dict[str, int], total: int) -> Callable[[str], None]:
    return lambda id_: progress(places[id_], total) if progress else None
