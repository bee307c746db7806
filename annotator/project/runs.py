"""Naming, describing and deleting runs."""

from dataclasses import replace
from typing import Any

from annotator.metrics.reports import RunStatus
from annotator.model.runs import check_run_name
from annotator.project.handle import ProjectHandle
from annotator.project.operations import AuditEntry, operation
from annotator.store import runs as stored
from annotator.store.imports import importing
from annotator.store.labels import rename_run_in_labels
from annotator.store.people import let_go_of_runs, put_queues, queues
from annotator.store.settings import put_setting, setting
from annotator.store.versions import versions_answered


@operation("reads", roles=["viewer"])
def runs(project: ProjectHandle) -> list[RunStatus]:
    """Oldest first."""
    counts, answered = stored.response_counts(project.db), versions_answered(project.db)
    return [
        {
            "name": run.name,
            "responses": counts.get(run.id, 0),
            "config": run.config,
            "is_log": run.is_log,
            "git_commit": run.git_commit,
            "question_set": answered[run.id],
        }
        for run in stored.list_runs(project.db)
    ]


@operation("reads", roles=["viewer"])
def baseline(project: ProjectHandle) -> str | None:
    name = setting(project.db, "baseline")
    return next((run.name for run in stored.list_runs(project.db) if run.name == name), None)


@operation("writes")
def set_baseline(project: ProjectHandle, run: str) -> None:
    put_setting(project.db, "baseline", stored.find_run(project.db, run).name)


@operation("writes")
def configure_run(project: ProjectHandle, run: str, config: dict[str, Any]) -> None:
    """Replaces its configuration."""
    with importing(project.db, [], dry_run=False) as current:
        stored.set_config(project.db, stored.find_run(project.db, run).id, config)
        current.changed = current.affects_all = True


@operation("writes")
def rename_run(project: ProjectHandle, run: str, name: str) -> None:
    check_run_name(name, [known.name for known in stored.list_runs(project.db)])
    was_baseline = baseline(project) == run
    with importing(project.db, [], dry_run=False) as current:
        stored.rename_run(project.db, stored.find_run(project.db, run).id, name)
        rename_run_in_labels(project.db, run, name)
        current.changed = current.affects_all = True
    with project.db.label_lock:
        put_queues(
            project.db, (replace(q, run=name) if q.run == run else q for q in queues(project.db).values())
        )
    if was_baseline:
        set_baseline(project, name)


@operation("writes", audit=AuditEntry("deletion", ["run"]))
def delete_run(project: ProjectHandle, run: str) -> None:
    """Its labels stay, and apply wherever the same text appears again."""
    found = stored.find_run(project.db, run)
    let_go_of_runs(project.db, [found.name])
    with importing(project.db, [], dry_run=False) as current:
        stored.delete_run(project.db, found.id)
        current.changed = current.affects_all = True
