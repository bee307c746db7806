"""Named, frozen versions of the question set."""

from collections.abc import Iterator
from typing import Any, TypedDict

from annotator.formats.rows import Fields
from annotator.formats.writers.shapes import gold_line
from annotator.model.items import NO_RUN
from annotator.model.messages import AnnotatorError
from annotator.project.base import ProjectBase, operation
from annotator.review.loading import load_reviews
from annotator.store import versions
from annotator.store.questions import question_ids
from annotator.store.versions import Version


class Difference(TypedDict):
    # Each by the question's id: its text, or for each changed field the value before and after.
    added: dict[str, str]
    removed: dict[str, str]
    changed: dict[str, dict[str, list[Any]]]


class Versions(ProjectBase):
    @operation
    def versions(self) -> list[Version]:
        return versions.list_versions(self.db)

    @operation
    def freeze(self, name: str) -> Version:
        """Keeps the accepted questions and their gold as they are now."""
        if not name.strip():
            raise AnnotatorError("A version's name cannot be empty.")
        with self.db.import_lock:
            versions.store_version(self.db, name, self._set_lines(None))
        return next(version for version in self.versions() if version["name"] == name)

    @operation
    def diff(self, old: str, new: str | None = None) -> Difference:
        """From one version to another, or to the set as it is now."""
        before = {line["id"]: line for line in self._set_lines(old)}
        found: Difference = {"added": {}, "removed": {}, "changed": {}}
        for line in self._set_lines(new):
            earlier = before.pop(line["id"], None)
            if earlier is None:
                found["added"][line["id"]] = line["question"]
            elif earlier != line:
                names = (name for name in earlier | line if earlier.get(name) != line.get(name))
                found["changed"][line["id"]] = {name: [earlier.get(name), line.get(name)] for name in names}
        found["removed"] = {id_: line["question"] for id_, line in before.items()}
        return found

    def _set_lines(self, version: str | None) -> Iterator[Fields]:
        if version:
            return versions.version_lines(self.db, version)
        return map(gold_line, load_reviews(self.db, NO_RUN, question_ids(self.db)))
