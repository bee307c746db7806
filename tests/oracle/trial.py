"""One seed's trial: simulate a world, write it down, import it, and hold the project against the truth."""

import shutil
import tempfile
import traceback
from contextlib import contextmanager
from pathlib import Path
from random import Random

from annotator import Project
from tests.oracle import importing
from tests.oracle.chunkings import Chunkings
from tests.oracle.estimates import Failure, Reading, check_estimates, check_questions, check_same
from tests.oracle.mix import draw
from tests.oracle.settled import Reader
from tests.oracle.sources import Files
from tests.oracle.truth import Truth
from tests.oracle.verdicts import Verdicts
from tests.oracle.world import simulate


class Trial:
    def __init__(self, seed, **fixed):
        self.seed, self._random = seed, Random(seed)
        self.mix = draw(self._random, numbered_documents=seed % 7 == 0, **fixed)
        self.files = Files(self._random, simulate(self._random, self.mix), self.mix)
        self.commands = importing.plan(self._random, self.files)
        self.chunkings, self.truth = Chunkings(self.files), Truth(self.files)
        self.reader = Reader(self.files, self.chunkings)
        self.why_left_out = self.chunkings.why_misleading()

    def failures(self, folder):
        found = []
        try:
            found.extend(self._check(folder))
        except Exception as error:  # noqa: BLE001 (a crash is one more kind of failure to count)
            found.append(Failure(f"raises {type(error).__name__}", traceback.format_exc(limit=-3)))
        return found

    def report(self, failures):
        lines = [f"seed {self.seed}: {self.mix} order={_order(self.commands)}"]
        return "\n".join(lines + [f"* {failure.kind}: {failure.details}" for failure in failures])

    def _check(self, folder):
        with self._imported(self.commands, folder) as project:
            readings = self._readings(project)
            for reading in readings:
                yield from check_estimates(reading, self.truth, self.reader)
            yield from check_questions(self._random.choice(readings), self.truth, self.reader)
            verdicts = Verdicts(*self._random.sample(readings, 2), self.truth, self.reader)
            yield from verdicts.check_compare(self._random)
            yield from verdicts.check_default_gate()
            yield from verdicts.check_limits(self._random)
            if self.mix.extra == "exports":
                yield from self._check_exports(project, readings, folder / "exports")
            if self.mix.extra == "rebuild":
                readings = self._with_first_run_imported_again(project, folder)
        if self.mix.extra == "rebuild":
            (folder / "project" / "scores.duckdb").unlink()
            with Project(folder / "project") as project:
                yield from check_same("cached scores differ from rebuilt", readings, self._readings(project))
        if self.mix.extra == "order":
            commands = importing.plan(self._random, self.files)
            with self._imported(commands, folder / "reordered") as project:
                for kind, details in check_same("order of import matters", readings, self._readings(project)):
                    yield Failure(kind, f"{details} with order={_order(commands)}")

    def _with_first_run_imported_again(self, project, folder):
        first, *others = self.files.runs
        project.delete_run(first.name)
        for run in others:
            project.metrics(run.name, only=["mrr"])
        project.import_files(folder / f"{first.name}.jsonl", config={"git_commit": None})
        return self._readings(project)

    def _check_exports(self, project, readings, folder):
        folder.mkdir()
        with Project(folder / "project") as copy:
            importing.copy_by_exports(self.files, project, copy, folder)
            copied = self._readings(copy)
            for reading in copied:
                for kind, details in check_estimates(reading, self.truth):
                    yield Failure(f"exports: {kind}", details)
        if not self.chunkings.rivals(self.files.gold):
            yield from check_same("exports give other metrics", readings, copied, only_exact=True)

    @contextmanager
    def _imported(self, commands, folder):
        folder.mkdir(parents=True, exist_ok=True)
        with Project(folder / "project") as project:
            importing.carry_out(commands, self.files, project, folder)
            if self.chunkings.named_by_owner:
                importing.set_chunking(self.chunkings.named_by_owner, self.files, project)
            yield project

    def _readings(self, project):
        return [Reading(project, run, self.truth) for run in self.files.runs]


def _order(commands):
    return ",".join("+".join(command) for command in commands)


def try_seed(seed, keep=None, **fixed):
    """Why its mix is left out, the kinds of its failures, and their report."""
    trial = Trial(seed, **fixed)
    if trial.why_left_out:
        return trial.why_left_out, set(), ""
    with tempfile.TemporaryDirectory() as folder:
        failures = trial.failures(Path(folder))
        if failures and keep:
            shutil.rmtree(keep / str(seed), ignore_errors=True)
            shutil.copytree(folder, keep / str(seed))
    return None, {failure.kind for failure in failures}, trial.report(failures)
