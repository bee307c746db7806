import itertools

import pytest

from tests.driver import Driver


@pytest.fixture
def read(tmp_path, exported):
    """Imports one file into a project of its own, and returns what came of it."""
    numbers = itertools.count()

    def read(name, content, **options):
        folder = tmp_path / f"read-{next(numbers)}"
        folder.mkdir()
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        with Driver(folder / "project") as project:
            summary = project.import_files(folder / name, **options)
            runs = {run["name"]: exported("run", project, run=run["name"]) for run in project.runs()}
            return {
                "gold": exported("gold", project),
                "run": next(iter(runs.values()), None),
                "runs": runs,
                **summary,
            }

    return read
