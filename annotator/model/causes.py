"""The failure causes that every project starts with, in pipeline order."""

from typing import NamedTuple


class Cause(NamedTuple):
    id: str
    stage: str
    name: str


CAUSES = (
    Cause("not_in_kb", "knowledge", "Not in the knowledge base"),
    Cause("lost_in_cleaning", "knowledge", "Lost in cleaning (tables, headings)"),
    Cause("split_by_chunking", "knowledge", "Split by chunking"),
    Cause("stale_source", "knowledge", "Stale or conflicting source"),
    Cause("not_retrieved", "retrieval", "Not retrieved"),
    Cause("similar_not_supporting", "retrieval", "Similar but not supporting"),
    Cause("ranked_too_low", "retrieval", "Ranked too low"),
    Cause("removed_by_filter", "retrieval", "Removed by a filter"),
    Cause("rewrite_changed_meaning", "retrieval", "Query rewrite changed the meaning"),
    Cause("context_cut_off", "retrieval", "Context cut off or badly ordered"),
    Cause("evidence_ignored", "generation", "Evidence ignored"),
    Cause("beyond_evidence", "generation", "Went beyond the evidence"),
    Cause("incomplete", "generation", "Incomplete"),
    Cause("off_topic", "generation", "Off topic"),
    Cause("wrong_format", "generation", "Wrong format"),
    Cause("wrong_citation", "generation", "Wrong citation"),
    Cause("should_have_refused", "generation", "Should have refused"),
    Cause("should_have_answered", "generation", "Should have answered"),
    Cause("gold_wrong", "test set", "The gold is wrong"),
)
