"""Keeping the stored facts current."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple

from annotator.metrics.facts import COLUMNS, HEALTH_COLUMNS, facts_of
from annotator.metrics.registry import all_metrics
from annotator.model.passages import Doubt
from annotator.model.runs import Run
from annotator.review.loading import load_reviews
from annotator.review.reviews import Review
from annotator.store.database import Database, Row
from annotator.store.questions import ids_with_gold
from annotator.store.scores import drop_outdated, prepare_scores, unscored
from annotator.store.spool import Spool
from annotator.text.hashes import digest

PORTION = 10_000
SAMPLE = 100


class Derivation(NamedTuple):
    """One row for each response of a run or, with no run, for each question."""

    run: Run
    only_labelled: bool = False
    table: str = "facts"
    row_of: Callable[[Review], Row] = facts_of


def prepare(db: Database) -> None:
    view = {name: metric.expression for name, metric in all_metrics().items()}
    prepare_scores(db, {"facts": COLUMNS, "health": HEALTH_COLUMNS}, view, _rules())


@cache
def _rules() -> str:
    """A hash of the code behind the facts, so that no release reads rows that another one derived."""
    package = Path(__file__).parents[1]
    files = sorted(
        file for part in ("text", "model", "review", "metrics") for file in (package / part).glob("*.py")
    )
    return digest(*(file.read_text(encoding="utf-8") for file in files))


@contextmanager
def current_facts(db: Database, *runs: Run, only_labelled: bool = False) -> Iterator[None]:
    """Inside, the runs' facts reflect every label committed before."""
    with current(db, *(Derivation(run, only_labelled) for run in runs)):
        yield


@contextmanager
def current(db: Database, *wanted: Derivation) -> Iterator[None]:
    while True:
        # The lock is let go between portions, so that a large run does not hold up the reviewers' queues.
        with db.score_lock:
            if derive_some(db, wanted, PORTION):
                yield
                return
        time.sleep(0.001)


def derive_some(db: Database, wanted: tuple[Derivation, ...], most: int) -> bool:
    """Returns whether nothing is left. The caller holds the score lock."""
    whole = drop_outdated(db)
    for run, only_labelled, table, row_of in wanted:
        if whole.isdisjoint({(run.id, only_labelled), (run.id, False)}):
            missing, spool = unscored(db, table, run.id, only_labelled, most), Spool(db, f"scores.{table}")
            for review in load_reviews(db, run, missing, all_texts=False):
                spool.add(row_of(review))
            spool.load()
            if len(missing) == most:
                return False
            whole.add((run.id, only_labelled))
    return True


def sampled_doubts(db: Database, run: Run) -> set[Doubt]:
    """Why gold is open in the run's first responses, without storing anything."""
    doubts: set[Doubt] = set()
    for review in load_reviews(db, run, ids_with_gold(db, run.id, SAMPLE), all_texts=False):
        if review.answerable != "no":
            doubts |= review.retrieval.documents.doubts | review.retrieval.chunks.doubts
    return doubts
