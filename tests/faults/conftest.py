import shutil

import pytest

from tests.driver import Driver
from tests.faults.disks import mounted
from tests.support import full_labels, response


@pytest.fixture
def labelled(project, load):
    """The project, with a run and labels that must come through."""
    with project:
        load([response(f"q{n}") for n in range(3)])
        load(full_labels(), "first-labels")
    return project


@pytest.fixture
def disk(tmp_path):
    with mounted(tmp_path / "disk") as disk:
        yield disk


@pytest.fixture
def on_disk(labelled, disk):
    return Driver(shutil.copytree(labelled.path, disk.path / "project"))
