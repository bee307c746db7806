"""Naming, describing and deleting runs."""

from dataclasses import replace
from typing import Any

from annotator.metrics.reports import RunStatus
from annotator.model.runs import check_run_name
from annotator.project.base import ProjectBase, operation
from annotator.store import runs
from annotator.store.imports import importing
from annotator.store.labels import rename_run_in_labels
from annotator.store.people import let_go_of_runs, put_queues, queues
from annotator.store.settings import put_setting, setting
from annotator.store.versions import versions_answered


class Runs(ProjectBase):
    @operation
    def runs(self) -> list[RunStatus]:
        """Oldest first."""
        counts, answered = runs.response_counts(self.db), versions_answered(self.db)
        return [
            {
                "name": run.name,
                "responses": counts.get(run.id, 0),
                "config": run.config,
                "is_log": run.is_log,
                "git_commit": run.git_commit,
                "question_set": answered[run.id],
            }
            for run in runs.list_runs(self.db)
        ]

    @operation
    def baseline(self) -> str | None:
        name = setting(self.db, "baseline")
        return next((run.name for run in runs.list_runs(self.db) if run.name == name), None)

    @operation
    def set_baseline(self, run: str) -> None:
        put_setting(self.db, "baseline", runs.find_run(self.db, run).name)

    @operation
    def configure_run(self, run: str, config: dict[str, Any]) -> None:
        """Replaces its configuration."""
        with importing(self.db, [], dry_run=False) as current:
            runs.set_config(self.db, runs.find_run(self.db, run).id, config)
            current.changed = current.affects_all = True

    @operation
    def rename_run(self, run: str, name: str) -> None:
        check_run_name(name, [known.name for known in runs.list_runs(self.db)])
        was_baseline = self.baseline() == run
        with importing(self.db, [], dry_run=False) as current:
            runs.rename_run(self.db, runs.find_run(self.db, run).id, name)
            rename_run_in_labels(self.db, run, name)
            current.changed = current.affects_all = True
        with self.db.label_lock:
            put_queues(
                self.db, (replace(q, run=name) if q.run == run else q for q in queues(self.db).values())
            )
        if was_baseline:
            self.set_baseline(name)

    @operation
    def delete_run(self, run: str) -> None:
        """Its labels stay, and apply wherever the same text appears again."""
        found = runs.find_run(self.db, run)
        let_go_of_runs(self.db, [found.name])
        with importing(self.db, [], dry_run=False) as current:
            runs.delete_run(self.db, found.id)
            current.changed = current.affects_all = True
