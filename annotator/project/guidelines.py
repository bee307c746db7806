"""The team's guidelines, in numbered versions."""

from typing import TypedDict

from annotator.project.base import ProjectBase, operation
from annotator.store.settings import put_setting, setting


class Guidelines(TypedDict):
    version: int
    text: str


class Guiding(ProjectBase):
    @operation
    def guidelines(self) -> Guidelines:
        found: Guidelines = setting(self.db, "guidelines", [{"version": 0, "text": ""}])[-1]
        return found

    @operation
    def set_guidelines(self, text: str) -> int:
        """Returns the new version. Labels record the one that they were made under."""
        current = self.guidelines()
        if text.strip() == current["text"]:
            return current["version"]
        new = {"version": current["version"] + 1, "text": text.strip()}
        put_setting(self.db, "guidelines", [*setting(self.db, "guidelines", []), new])
        return current["version"] + 1
