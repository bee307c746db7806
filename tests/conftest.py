import itertools
import os
from contextlib import ExitStack
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.driver import OpenDriver
from tests.support import Server, read_lines, write_lines

settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=60,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture
def project(tmp_path):
    project = OpenDriver(tmp_path / "project")
    yield project
    project.let_go()


@pytest.fixture
def load(project, tmp_path):
    """Imports rows as a file of that name."""

    def load(rows, name="base", into=project, **options):
        return into.import_files(write_lines(tmp_path / f"{name}.jsonl", rows), **options)

    return load


@pytest.fixture
def exported(project, tmp_path):
    numbers = itertools.count()

    def exported(what, source=project, **options):
        path = tmp_path / f"export-{next(numbers)}.jsonl"
        source.export(what, path, **options)
        return read_lines(path)

    return exported


@pytest.fixture
def serve(project):
    with ExitStack() as servers:
        yield lambda *more, folder=None: servers.enter_context(
            Server("serve", "--project", folder or project.path, *more)
        )


@pytest.fixture(scope="session")
def public_data():
    if not os.environ.get("ANNOTATOR_PUBLIC_DATA"):
        pytest.skip("Set ANNOTATOR_PUBLIC_DATA to the folder of public data sets.")
    return Path(os.environ["ANNOTATOR_PUBLIC_DATA"])
