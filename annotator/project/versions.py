"""Named, frozen versions of the question set."""

from collections.abc import Iterator
from typing import Any, TypedDict

from annotator.formats.rows import Fields
from annotator.formats.writers.shapes import gold_line
from annotator.model.items import NO_RUN
from annotator.model.messages import AnnotatorError
from annotator.project.handle import ProjectHandle
from annotator.project.operations import operation
from annotator.review.loading import load_reviews
from annotator.store.questions import question_ids
from annotator.store.versions import Version, list_versions, store_version, version_lines


class Difference(TypedDict):
    # Each by the question's id: its text, or for each changed field the value before and after.
    added: dict[str, str]
    removed: dict[str, str]
    changed: dict[str, dict[str, list[Any]]]


@operation("reads")
def versions(project: ProjectHandle) -> list[Version]:
    """The frozen versions of the question set, oldest first."""
    return list_versions(project.db)


@operation("writes")
def freeze(project: ProjectHandle, name: str) -> Version:
    """Keeps the accepted questions and their gold as they are now."""
    if not name.strip():
        raise AnnotatorError("A version's name cannot be empty.")
    with project.db.import_lock:
        store_version(project.db, name, set_lines(project, None))
    return next(version for version in versions(project) if version["name"] == name)


@operation("reads")
def diff(project: ProjectHandle, old: str, new: str | None = None) -> Difference:
    """What changed from one version of the question set to another, or to the set as it is now."""
    before = {line["id"]: line for line in set_lines(project, old)}
    found: Difference = {"added": {}, "removed": {}, "changed": {}}
    for line in set_lines(project, new):
        earlier = before.pop(line["id"], None)
        if earlier is None:
            found["added"][line["id"]] = line["question"]
        elif earlier != line:
            names = (name for name in earlier | line if earlier.get(name) != line.get(name))
            found["changed"][line["id"]] = {name: [earlier.get(name), line.get(name)] for name in names}
    found["removed"] = {id_: line["question"] for id_, line in before.items()}
    return found


def set_lines(project: ProjectHandle, version: str | None) -> Iterator[Fields]:
    if version:
        return version_lines(project.db, version)
    return map(gold_line, load_reviews(project.db, NO_RUN, question_ids(project.db)))
