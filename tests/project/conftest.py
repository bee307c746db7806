import pytest

from tests.driver import Driver
from tests.project.stored_text import note
from tests.support import full_labels, response


@pytest.fixture
def restored(project, tmp_path):
    def restored(name="restored"):
        project.backup(tmp_path / "backup.zip")
        copy = Driver(tmp_path / name)
        copy.restore(tmp_path / "backup.zip")
        return copy

    return restored


@pytest.fixture
def team(project, load):
    load([response("q1"), response("q2")])
    load(full_labels("q1"), "labels")
    project.add_user("r1", groups=["legal"])
    project.add_user("r2")
    project.set_guidelines("Read every chunk.")
    project.add_queue("first", "base", ["r1", "r2"])
    project.save("r1", "tab", [note(1, "q2", "before")])
    project.edit_question("q2", {"type": "one"})
    project.freeze("v1")
