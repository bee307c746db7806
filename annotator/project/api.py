"""The public face of a project. Each method is a function of this package, which holds its signature and docstring."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Concatenate, Self

from annotator.project import (
    access,
    agreement,
    auditing,
    backup,
    chunkings,
    comparing,
    drafting,
    editing,
    exploring,
    exporting,
    finding,
    guidelines,
    importing,
    inbox,
    judges,
    measuring,
    preferences,
    progress,
    purge,
    queues,
    recording,
    reporting,
    restricting,
    runs,
    scorecards,
    splitting,
    suggesting,
    triaging,
    versions,
)
from annotator.project.handle import ProjectHandle
from annotator.project.operations import OnProject


def _method[**P, R](function: OnProject[P, R]) -> Callable[Concatenate[Project, P], R]:
    @wraps(function)
    def method(self: Project, /, *args: P.args, **kwargs: P.kwargs) -> R:
        return function(self._handle, *args, **kwargs)

    return method


class Project:
    """A folder of questions, runs and labels: `path`, else ANNOTATOR_PROJECT, else ./annotator-project.

    Every method works whether or not the app is running. Bad input raises `AnnotatorError`.
    """

    def __init__(self, path: str | Path | None = None) -> None:
        self._handle = ProjectHandle.at(path)

    @property
    def path(self) -> Path:
        return self._handle.path

    def __enter__(self) -> Self:
        """Keeps the files open across calls, unless a server has them."""
        self._handle.__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        self._handle.__exit__()

    # Files in and out
    import_files = _method(importing.import_files)
    record = _method(recording.record)
    export = _method(exporting.export)
    report = _method(reporting.report)
    restore = _method(backup.restore)
    backup = _method(backup.backup)
    purge = _method(purge.purge)

    # Runs
    set_chunking = _method(chunkings.set_chunking)
    chunkings = _method(chunkings.chunkings)
    set_baseline = _method(runs.set_baseline)
    rename_run = _method(runs.rename_run)
    delete_run = _method(runs.delete_run)

    # Results
    status = _method(measuring.status)
    metrics = _method(measuring.metrics)
    scores = _method(measuring.scores)
    insights = _method(exploring.insights)
    cases = _method(exploring.cases)
    trend = _method(exploring.trend)
    compare = _method(comparing.compare)
    check = _method(comparing.check)
    preference = _method(preferences.preference)

    # Causes of failures
    triage = _method(triaging.triage)
    relabel = _method(triaging.relabel)
    add_cause = _method(triaging.add_cause)
    rename_cause = _method(triaging.rename_cause)
    merge_causes = _method(triaging.merge_causes)

    # The question set
    add_question = _method(editing.add_question)
    edit_question = _method(editing.edit_question)
    add_gold = _method(editing.add_gold)
    remove_gold = _method(editing.remove_gold)
    search = _method(finding.search)
    audit = _method(auditing.audit)
    split = _method(splitting.split)
    freeze = _method(versions.freeze)
    diff = _method(versions.diff)
    versions = _method(versions.versions)
    decide = _method(inbox.decide)
    decide_batch = _method(inbox.decide_batch)
    spot_check = _method(inbox.spot_check)

    # Models that assist
    suggest = _method(suggesting.suggest)
    scorecards = _method(scorecards.scorecards)
    add_judge = _method(judges.add_judge)
    remove_judge = _method(judges.remove_judge)
    rubric = _method(judges.rubric)
    set_rubric = _method(judges.set_rubric)
    show_verdicts = _method(judges.show_verdicts)
    judges = _method(judges.judges)
    draft_points = _method(drafting.draft_points)
    draft_questions = _method(drafting.draft_questions)
    decide_points = _method(drafting.decide_points)

    # The team
    users = _method(access.users)
    add_user = _method(access.add_user)
    change_user = _method(access.change_user)
    new_link = _method(access.new_link)
    revoke = _method(access.revoke)
    set_access = _method(restricting.set_access)
    audit_log = _method(access.audit_log)
    set_guidelines = _method(guidelines.set_guidelines)
    add_queue = _method(queues.add_queue)
    close_queue = _method(queues.close_queue)
    progress = _method(progress.progress)
    agreement_cases = _method(agreement.agreement_cases)
    agreement = _method(agreement.agreement)
