"""The team's guidelines, in numbered versions."""

from typing import TypedDict

from annotator.project.handle import ProjectHandle
from annotator.project.operations import operation
from annotator.store.settings import put_setting, setting


class Guidelines(TypedDict):
    version: int
    text: str


@operation("reads", roles=["reviewer", "viewer"])
def guidelines(project: ProjectHandle) -> Guidelines:
    found: Guidelines = setting(project.db, "guidelines", [{"version": 0, "text": ""}])[-1]
    return found


@operation("writes")
def set_guidelines(project: ProjectHandle, text: str) -> int:
    """Returns the new version. Labels record the one that they were made under."""
    current = guidelines(project)
    if text.strip() == current["text"]:
        return current["version"]
    new = {"version": current["version"] + 1, "text": text.strip()}
    put_setting(project.db, "guidelines", [*setting(project.db, "guidelines", []), new])
    return current["version"] + 1
