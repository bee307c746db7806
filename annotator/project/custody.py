"""Backup, restore and purge."""

import secrets
import tempfile
import zipfile
import zlib
from contextlib import nullcontext
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from annotator.metrics.refresh import prepare
from annotator.model.items import NO_RUN
from annotator.model.labels import OWNER
from annotator.model.messages import AnnotatorError, quoted
from annotator.project.base import ProjectBase, operation
from annotator.project.folder import check_writable, deliver
from annotator.project.intake.earlier_runs import keep_borrowed_text
from annotator.review.loading import load_reviews
from annotator.store import people, purging
from annotator.store.database import Database
from annotator.store.questions import labelled_question_ids
from annotator.store.restrictions import outlive_purge
from annotator.store.rewriting import ORIGINALS, copy_out, finish_rewrite, promise_rewrite
from annotator.store.runs import find_run, list_runs


class Custody(ProjectBase):
    @operation
    def backup(self, output: str | Path) -> None:
        """One file with everything that cannot be derived. People can go on labelling; imports wait."""
        check_writable(Path(output), self.path)
        with tempfile.TemporaryDirectory(dir=self.db.scratch) as folder:
            with self.db.import_lock:
                for name in ORIGINALS:
                    copy_out(self.db, name, Path(folder, f"{name}.duckdb"))
            (draft := Path(folder, "backup")).touch(mode=0o600)
            with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                for name in ORIGINALS:
                    archive.write(Path(folder, f"{name}.duckdb"), f"{name}.duckdb")
            deliver(draft, Path(output))

    def restore(self, backup: str | Path) -> None:
        """Into a folder that holds no project yet. The backup is checked before anything is put there."""
        self._check_vacant()
        is_new = not (self.path / "lock").exists()
        with self._storage_faults():
            self.folder.prepare(create=True)
            try:
                with self.folder.lock, tempfile.TemporaryDirectory(dir=self.path) as folder:
                    self._check_vacant()
                    _unpack(backup, Path(folder))
                    for name in reversed(ORIGINALS):  # The data file comes last, since it marks a project.
                        Path(folder, f"{name}.duckdb").replace(self.path / f"{name}.duckdb")
            finally:
                if is_new and not any(self.path.glob("*.duckdb")):
                    (self.path / "lock").unlink(missing_ok=True)  # It would pass for an empty project.

    def _check_vacant(self) -> None:
        """What is left of a damaged project may be newer than the backup."""
        if any(any(self.path.glob(f"{name}.duckdb*")) for name in (*ORIGINALS, "scores")):
            raise AnnotatorError(
                "{folder} already holds a project. Restore into a new folder, with --project.",
                folder=self.path,
            )

    @operation
    def purge(
        self,
        *,
        question: str | None = None,
        document: str | None = None,
        run: str | None = None,
        person: str | None = None,
        before: str | None = None,
        confirm: bool = False,
    ) -> dict[str, int]:
        """Counts what would go. With `confirm`, removes it from every file of the project, for good."""
        if sum(map(bool, (question, document, run, person, before))) != 1:
            raise AnnotatorError(
                "Name one thing to purge: a question, a document, a run, a person or a date."
            )
        if person == OWNER:
            raise AnnotatorError("The first owner has no name to remove, and cannot be removed.")
        with self._turns.alone() if confirm else nullcontext():
            plan = self._plan(run, before) if run or before else purging.Purge(person=person)
            plan.questions += [question] if question else []
            plan.documents += [document] if document else []
            counts = purging.count_doomed(self.db, plan)
            if not (any(counts.values()) or before or person in people.people(self.db)):
                raise AnnotatorError(
                    "The project holds nothing of {name}.", name=quoted(question or document or person)
                )
            if confirm:
                promise_rewrite(self.db)
                alias = f"removed-{secrets.token_hex(3)}"
                self._forget_person(person, alias) if person else self._delete(plan)
                people.record(
                    self.db,
                    alias if person == self.actor_name else self.actor_name,
                    "deletion",
                    ", ".join(f"{n} {c}" for n, c in counts.items() if c),
                )
                finish_rewrite(self.db)
                prepare(self.db)
        return counts

    def _plan(self, run: str | None, before: str | None) -> purging.Purge:
        if before:
            try:
                moment = datetime.fromisoformat(before).astimezone(UTC).replace(tzinfo=None)
            except ValueError as error:
                raise AnnotatorError(
                    "{date} is not a date such as 2026-01-31.", date=quoted(before)
                ) from error
            plan = purging.older_than(self.db, moment)
        elif (
            run
            and run not in (r.name for r in list_runs(self.db))
            and purging.has_labels_of_run(self.db, run)
        ):
            plan = purging.Purge(runs={run: NO_RUN.id})  # Deleting a run left its labels, which quote it.
        else:
            found = find_run(self.db, run)
            plan = purging.Purge(purging.only_logged_in(self.db, found.id), runs={found.name: found.id})
        ids = list(labelled_question_ids(self.db))
        for other in (NO_RUN, *(known for known in list_runs(self.db) if known.name not in plan.runs)):
            plan.kept_keys += [
                label.key for review in load_reviews(self.db, other, ids) for label, _, _ in review.applying()
            ]
        return plan

    def _delete(self, plan: purging.Purge) -> None:
        outlive_purge(self.db, plan.documents, plan.questions)
        # So that their rows are blanked like any others, and keep their labels' keys.
        with self.db.transaction():
            keep_borrowed_text(self.db, set(plan.documents))
        purging.delete_doomed(self.db, plan)
        people.let_go_of_runs(self.db, plan.runs)

    def _forget_person(self, name: str, alias: str) -> None:
        purging.rename_person(self.db, name, alias)
        people.put_people(
            self.db, (person for person in people.people(self.db).values() if person.name != name)
        )
        renamed = (
            replace(q, reviewers=[alias if r == name else r for r in q.reviewers])
            for q in people.queues(self.db).values()
        )
        people.put_queues(self.db, renamed)


def _unpack(backup: str | Path, folder: Path) -> None:
    try:
        with zipfile.ZipFile(backup) as archive:
            for name in ORIGINALS:
                archive.extract(f"{name}.duckdb", folder)
    except (zipfile.BadZipFile, KeyError, EOFError, RuntimeError, zlib.error) as error:
        raise AnnotatorError("{file} is not a whole backup.", file=backup) from error
    Database(folder).close()
