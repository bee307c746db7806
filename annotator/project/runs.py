"""Naming, describing and deleting runs."""

from typing import Any

from annotator.metrics.reports import RunStatus
from annotator.model.runs import check_run_name
from annotator.project.handle import ProjectHandle
from annotator.project.operations import AuditEntry, operation
from annotator.store import runs as stored
from annotator.store.imports import importing
from annotator.store.kept_restrictions import outlive_run
from annotator.store.linking import relink
from annotator.store.settings import put_setting, setting
from annotator.store.versions import versions_answered


@operation("reads", roles=["viewer"])
def runs(project: ProjectHandle) -> list[RunStatus]:
    """The runs, oldest first."""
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
    key = setting(project.db, "baseline")
    return next((run.name for run in stored.list_runs(project.db) if run.key == key), None)


@operation("reads", roles=["reviewer"])
def permanent_name(project: ProjectHandle, run: str) -> str:
    """A name for the run that every operation accepts, even after the run is renamed."""
    return stored.find_run(project.db, run).permanent_name


@operation("writes")
def set_baseline(project: ProjectHandle, run: str) -> None:
    """Makes this the run that others are compared with."""
    put_setting(project.db, "baseline", stored.find_run(project.db, run).key)


@operation("writes")
def configure_run(project: ProjectHandle, run: str, config: dict[str, Any]) -> None:
    """Replaces a run's configuration."""
    with importing(project.db, [], dry_run=False) as current:
        stored.set_config(project.db, stored.find_run(project.db, run).id, config)
        relink(project.db)
        current.changed = current.affects_all = True


@operation("writes")
def rename_run(project: ProjectHandle, run: str, name: str) -> None:
    """Gives a run another name. Its labels, queues and open cards follow it."""
    with importing(project.db, [], dry_run=False) as current:
        check_run_name(name, [known.name for known in stored.list_runs(project.db)])
        stored.rename_run(project.db, stored.find_run(project.db, run).id, name)
        current.changed = current.affects_all = True


@operation("writes", audit=AuditEntry("deletion", ["run"]))
def delete_run(project: ProjectHandle, run: str) -> None:
    """Deletes a run's responses. Its labels stay, and apply wherever the same text appears again."""
    with importing(project.db, [], dry_run=False) as current:
        run_id = stored.find_run(project.db, run).id
        outlive_run(project.db, run_id)
        stored.delete_run(project.db, run_id)
        relink(project.db)
        current.changed = current.affects_all = True
