"""What suggesting and drafting did and cost, as data and in words."""

from collections.abc import Iterator
from typing import TypedDict

from annotator.model.messages import Message


class SuggestSummary(TypedDict):
    run: str
    source: str
    items: int
    # Items of an access group, which are never sent.
    restricted: int
    # Judgements, counted once for each judge.
    cached: int
    asked: int
    new: int
    disagreements: int
    # For `llm`: the calls and prompt tokens that were expected, and what the server counted.
    planned: dict[str, int]
    usage: dict[str, int]
    dry_run: bool


class DraftSummary(TypedDict):
    asked: int
    new: int
    restricted: int
    planned: dict[str, int]
    usage: dict[str, int]
    dry_run: bool


def plan_text(planned: dict[str, int]) -> Message:
    return Message(
        "To send: {calls} calls, with about {tokens} prompt tokens.",
        calls=f"{planned['calls']:,}",
        tokens=f"{planned['prompt_tokens']:,}",
    )


def _usage_text(usage: dict[str, int]) -> Message:
    return Message(
        "Sent: {calls} calls, {prompt_tokens} prompt tokens and {completion_tokens} reply tokens. "
        "Bad replies: {bad_replies}. Calls that failed: {failed_calls}.",
        **{name: f"{count:,}" for name, count in usage.items()},
    )


def _restricted_text(count: int) -> Message:
    return Message("Left out, since restricted text is never sent: {count}.", count=count)


def suggestion_lines(summary: SuggestSummary) -> Iterator[Message]:
    if summary["dry_run"]:
        yield Message(
            "Judgements to suggest: {asked}. Cached: {cached}.",
            asked=summary["asked"],
            cached=summary["cached"],
        )
        if summary["planned"]:
            yield plan_text(summary["planned"])
    else:
        yield Message(
            "New suggestions: {new}. Cached: {cached}.", new=summary["new"], cached=summary["cached"]
        )
        if left := summary["asked"] - summary["new"]:
            yield Message("Left without a suggestion, and tried again next time: {count}.", count=left)
        if summary["disagreements"]:
            yield Message(
                "Judgements on which the judges disagree, left to a person: {count}.",
                count=summary["disagreements"],
            )
        if summary["usage"]:
            yield _usage_text(summary["usage"])
    if summary["restricted"]:
        yield _restricted_text(summary["restricted"])


def draft_lines(summary: DraftSummary) -> Iterator[Message]:
    if summary["dry_run"]:
        yield plan_text(summary["planned"])
    else:
        yield Message(
            "Drafts that now wait in the Inbox: {new} of {asked}.", new=summary["new"], asked=summary["asked"]
        )
        yield _usage_text(summary["usage"])
    if summary["restricted"]:
        yield _restricted_text(summary["restricted"])
