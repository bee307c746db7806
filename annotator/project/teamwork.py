"""Queues, guidelines, progress and agreement."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypedDict

from annotator.metrics.refresh import current_facts
from annotator.model.labels import Label, now
from annotator.model.messages import AnnotatorError, quoted
from annotator.model.people import QUEUE, Queue
from annotator.model.text import number_of
from annotator.project.base import ProjectBase, operation
from annotator.review.loading import load_reviews
from annotator.store import labels, people, queue
from annotator.store.questions import count_questions
from annotator.store.runs import find_run, list_runs
from annotator.store.scores import vote_patterns
from annotator.store.settings import put_setting, setting

# Under this share of agreement with the settled answers, someone should read the guidelines again.
CHECK_PASS = 0.8


class Guidelines(TypedDict):
    version: int
    text: str


class ReviewerProgress(TypedDict):
    reviewer: str
    finished: int
    left: int
    seconds_per_item: float | None
    minutes_left: float | None
    bulk_share: float | None
    check_agreement: float | None
    needs_guidelines: bool


class Progress(TypedDict):
    task: str
    # Reviews, so an item that two people see counts twice.
    finished: int
    total: int
    minutes_left: float | None
    reviewers: list[ReviewerProgress]


class Teamwork(ProjectBase):
    @operation
    def guidelines(self) -> Guidelines:
        found: Guidelines = setting(self.db, "guidelines", [{"version": 0, "text": ""}])[-1]
        return found

    @operation
    def set_guidelines(self, text: str) -> int:
        """Returns the new version. Labels record the one that they were made under."""
        current = self.guidelines()
        if text.strip() == current["text"]:
            return current["version"]
        new = {"version": current["version"] + 1, "text": text.strip()}
        put_setting(self.db, "guidelines", [*setting(self.db, "guidelines", []), new])
        return current["version"] + 1

    @operation
    def add_queue(
        self,
        name: str,
        run: str,
        reviewers: Sequence[str],
        *,
        overlap: int = 2,
        share: float = 0.2,
        choice: queue.Filter | None = None,
        hide_run: bool = False,
        checks: int = 0,
        redo_old: bool = False,
    ) -> int:
        """`overlap` people see `share` of the items, and one sees each of the rest. Returns the number of items.

        Everyone gets `checks` items that are already settled. `redo_old` queues only what these people labelled
        under older guidelines.
        """
        choice = choice or queue.Filter()
        found, known, reviewers = (
            find_run(self.db, run),
            people.people(self.db),
            list(dict.fromkeys(reviewers)),
        )
        if not name.strip() or name in people.queues(self.db):
            raise AnnotatorError("A queue needs a name of its own, and {name} is not one.", name=quoted(name))
        for reviewer in reviewers or [""]:
            if reviewer not in known or known[reviewer].role == "viewer":
                raise AnnotatorError("There is no reviewer named {name}.", name=quoted(reviewer))
        if not (0 <= share <= 1 and overlap >= 1 and checks >= 0):
            raise AnnotatorError("The share lies between 0 and 1, and at least one person sees each item.")
        version = self.guidelines()["version"]
        with current_facts(self.db, found, only_labelled=True):
            ids = queue.matching_ids(self.db, found, choice)
            finished = queue.finished_by(self.db, found)
        if redo_old:
            quotas = {
                id_: sum(r in reviewers and v < version for r, v in finished.get(id_, {}).items())
                for id_ in ids
            }
            quotas = {id_: quota for id_, quota in quotas.items() if quota}
        else:
            shared = sorted(ids, key=lambda id_: number_of(f"overlap:{id_}"))[
                : math.ceil(round(share * len(ids), 6))
            ]
            quotas = dict.fromkeys(ids, 1) | dict.fromkeys(shared, min(overlap, len(reviewers)))
        if not quotas:
            raise AnnotatorError("No item matches.")
        settled = self._settle(
            found.name,
            [i for i in quotas if finished.get(i) and finished[i].keys().isdisjoint(reviewers)],
            checks,
        )
        checked = {label.question_id for label in settled}
        people.assign(self.db, name, quotas | dict.fromkeys(checked, len(reviewers)), checked)
        answers = {label.key: label.value or "" for label in settled}
        with self.db.label_lock:
            new = Queue(
                name, found.name, reviewers, hide_run, version if redo_old else 0, answers, order=choice.order
            )
            people.put_queues(self.db, [*people.queues(self.db).values(), new])
        return len(quotas)

    def _settle(self, run: str, ids: list[str], count: int) -> list[Label]:
        """Makes the verdicts of some finished items final, so that checking people on them disputes nothing."""
        settled: list[Label] = []
        found, time = 0, now()
        for review in load_reviews(self.db, find_run(self.db, run), ids if count else []):
            if found < count and not any(verdict.value is None for verdict in review.needed()):
                found += 1
                own = {"reviewer": self.actor_name, "adjudication": True, "time": time, "import_id": None}
                place = {"run": run, "question_id": review.item.question.id}
                settled += [verdict.labels[0]._replace(**own, **place) for verdict in review.needed()]  # type: ignore[arg-type]
        if found < count:
            raise AnnotatorError(
                "Check items must already be finished by someone outside the queue, and there are only {count}.",
                count=found,
            )
        labels.append(self.db, settled)
        return settled

    @operation
    def close_queue(self, name: str) -> None:
        with self.db.label_lock:
            known = people.queues(self.db)
            if name not in known:
                raise AnnotatorError("There is no queue named {name}.", name=quoted(name))
            people.put_queues(self.db, (known | {name: replace(known[name], is_closed=True)}).values())

    @operation
    def work(self, reviewer: str) -> list[str]:
        """What a person's card may open. A reviewer who has ever been given a queue works only in queues."""
        runs = [run.name for run in sorted(list_runs(self.db), key=lambda run: not run.is_log)]
        theirs = [each for each in people.queues(self.db).values() if reviewer in each.reviewers]
        queued = [QUEUE + each.name for each in theirs if not each.is_closed and each.run in runs]
        return queued if theirs and not self.is_owner else [*queued, *runs]

    @operation
    def progress(self, reviewer: str | None = None) -> list[Progress]:
        """Of each queue, and of each run outside one. A reviewer gets only their own."""
        reviewer = reviewer if self.is_owner else self.actor_name
        queues = {QUEUE + name: each for name, each in people.queues(self.db).items() if not each.is_closed}
        runs = [run.name for run in list_runs(self.db)]
        tasks = (
            self.work(reviewer)
            if reviewer
            else [*(t for t, each in queues.items() if each.run in runs), *runs]
        )
        return [self._progress(task, queues.get(task), reviewer) for task in tasks]

    def _progress(self, task: str, given: Queue | None, only: str | None) -> Progress:
        run = find_run(self.db, given.run if given else task)
        with current_facts(self.db, run, only_labelled=True):
            finished = queue.finished_by(self.db, run, given.since_guideline if given else 0)
            quotas = queue.quotas(self.db, run, given)
        names = (
            given.reviewers
            if given
            else sorted({name for each in finished.values() for name in each} | ({only} if only else set()))
        )
        done = {id_: finished.get(id_, {}).keys() & set(names) for id_ in quotas}
        open_ids = [id_ for id_, quota in quotas.items() if len(done[id_]) < quota]
        left = sum(quotas[id_] - len(done[id_]) for id_ in open_ids)
        spent, bulk = labels.seconds_by_reviewer(self.db, run.name), labels.bulk_shares(self.db, run.name)
        rows: list[ReviewerProgress] = []
        for name in [only] if only else names:
            own = [id_ for id_ in quotas if name in done[id_]]
            times = [seconds for id_ in own if (seconds := spent.get((name, id_)))]
            pace = statistics.median(times) if times else None
            # Each open item falls evenly on those who have not yet done it.
            shares = (
                (quotas[i] - len(done[i])) / (len(names) - len(done[i]))
                for i in open_ids
                if name not in done[i]
            )
            theirs = math.ceil(round(sum(shares), 6)) if given else len(quotas) - len(own)
            checked = labels.agreement_with(self.db, name, given.answers) if given and self.is_owner else None
            rows.append(
                {
                    "reviewer": name,
                    "finished": len(own),
                    "left": theirs,
                    "seconds_per_item": pace,
                    "minutes_left": pace and pace * theirs / 60,
                    "bulk_share": bulk.get(name),
                    "check_agreement": checked,
                    "needs_guidelines": checked is not None and checked < CHECK_PASS,
                }
            )
        paces = [row["seconds_per_item"] for row in rows if row["seconds_per_item"]]
        total = sum(quotas.values())
        minutes = left * statistics.fmean(paces) / 60 if paces else None
        return {
            "task": task,
            "finished": total - left,
            "total": total,
            "minutes_left": minutes,
            "reviewers": rows,
        }

    @operation
    def agreement(self, run: str | None = None, *, split: str | None = None) -> dict[str, Any]:
        """For each kind of label, with and without those set in bulk: of one run, or of all."""
        from annotator.metrics.agreement import by_kind

        count_questions(self.db, split)  # refuses a split that does not exist
        runs = [find_run(self.db, run)] if run else list_runs(self.db)
        with current_facts(self.db, *runs, only_labelled=True):
            patterns = vote_patterns(self.db, [each.id for each in runs], split)
        return {"kinds": by_kind(patterns)}

    @operation
    def disputes(self, run: str) -> int:
        """How many items wait for adjudication."""
        found = find_run(self.db, run)
        with current_facts(self.db, found, only_labelled=True):
            return queue.count_disputed(self.db, found)
