"""Failure causes: those that every project starts with, in pipeline order, and a team's changes to them."""

from dataclasses import dataclass, field
from typing import NamedTuple

# A team's own cause carries its first name in its id, so its labels can be read in any project.
CUSTOM = "custom:"


class Cause(NamedTuple):
    id: str
    stage: str
    name: str
    remedy: str = ""


CAUSES = (
    Cause(
        "not_in_kb",
        "knowledge",
        "Not in the knowledge base",
        "Add the missing document, or tell users that it is out of scope.",
    ),
    Cause(
        "lost_in_cleaning",
        "knowledge",
        "Lost in cleaning (tables, headings)",
        "Compare the parsed text with the original. Keep tables and headings.",
    ),
    Cause(
        "split_by_chunking",
        "knowledge",
        "Split by chunking",
        "Cut at headings, add overlap, or return a chunk with its neighbours.",
    ),
    Cause(
        "stale_source",
        "knowledge",
        "Stale or conflicting source",
        "Remove old versions from the index, or prefer the newest.",
    ),
    Cause(
        "not_retrieved",
        "retrieval",
        "Not retrieved",
        "Add keyword search beside embeddings, expand abbreviations, or raise K.",
    ),
    Cause(
        "similar_not_supporting",
        "retrieval",
        "Similar but not supporting",
        "Add a reranker, and put each document's title in its chunks.",
    ),
    Cause(
        "ranked_too_low",
        "retrieval",
        "Ranked too low",
        "Check the reranker on these cases, or pass on more chunks.",
    ),
    Cause(
        "removed_by_filter",
        "retrieval",
        "Removed by a filter",
        "Check the metadata filters and the score threshold.",
    ),
    Cause(
        "rewrite_changed_meaning",
        "retrieval",
        "Query rewrite changed the meaning",
        "Search with the original question as well as the rewrite.",
    ),
    Cause(
        "context_cut_off",
        "retrieval",
        "Context cut off or badly ordered",
        "Raise the context budget, and put the best chunks first.",
    ),
    Cause(
        "evidence_ignored",
        "generation",
        "Evidence ignored",
        "Send fewer chunks, and have the model quote before it answers.",
    ),
    Cause(
        "beyond_evidence",
        "generation",
        "Went beyond the evidence",
        "Tell the model to use the chunks alone, and to cite each sentence.",
    ),
    Cause(
        "incomplete",
        "generation",
        "Incomplete",
        "Ask for every part of the question, and check the length limit.",
    ),
    Cause(
        "off_topic", "generation", "Off topic", "Repeat the question after the context, and send less of it."
    ),
    Cause(
        "wrong_format",
        "generation",
        "Wrong format",
        "Show the format in an example, or use structured output.",
    ),
    Cause(
        "wrong_citation",
        "generation",
        "Wrong citation",
        "Number the chunks plainly, and check citations before showing them.",
    ),
    Cause(
        "should_have_refused",
        "generation",
        "Should have refused",
        "Allow “I don't know” in the prompt, and set a score threshold.",
    ),
    Cause(
        "should_have_answered",
        "generation",
        "Should have answered",
        "Soften the instruction to refuse, and allow partial answers.",
    ),
    Cause(
        "gold_wrong",
        "test set",
        "The gold is wrong",
        "Correct the question's points or gold on the Questions page.",
    ),
)


@dataclass
class CauseBook:
    """Labels keep the id that they were made with, so a rename or a merge loses none."""

    stages: dict[str, str] = field(default_factory=dict)
    names: dict[str, str] = field(default_factory=dict)
    merged: dict[str, str] = field(default_factory=dict)

    def knows(self, id_: str) -> bool:
        return id_.startswith(CUSTOM) or any(cause.id == id_ for cause in CAUSES)

    def standing(self, id_: str) -> str:
        while id_ in self.merged:
            id_ = self.merged[id_]
        return id_

    def with_merged(self, id_: str) -> list[str]:
        return [id_, *(other for other in self.merged if self.standing(other) == id_)]

    def cause(self, id_: str) -> Cause:
        own = Cause(id_, self.stages.get(id_, "generation"), id_.removeprefix(CUSTOM))
        found = next((cause for cause in CAUSES if cause.id == id_), own)
        return found._replace(name=self.names.get(id_, found.name))

    def listed(self) -> list[Cause]:
        ids = [*(cause.id for cause in CAUSES), *self.stages]
        return [self.cause(id_) for id_ in ids if id_ not in self.merged]
