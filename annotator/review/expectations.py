"""The rules that the card follows: whether a question is answerable, what an item needs, what the bulk key sets.

The card must follow them while the server is out of reach, so it gets every case of each rule as a table.
"""

from collections.abc import Iterable
from functools import cache
from itertools import product
from typing import Any, NamedTuple

from annotator.model.labels import VALUES

# In the order that the bulk key fills them: later kinds depend on earlier ones.
ASKED = ("evidence", "answerable", "refusal", "support", "citation", "coverage", "relevancy")


# Stands for a judgement's value when its reviewers disagree.
DISPUTED = "disputed"


def decide_answerable(
    has_relevant: bool, may_have_relevant: bool, label: str | None, given: str | None
) -> str | None:
    """A relevant chunk settles it. Otherwise the reviewers' `label` decides, and failing that the test set's value.

    `may_have_relevant` says that someone marked a chunk relevant and others dispute it. "No" waits for that dispute.
    """
    if has_relevant:
        return "yes"
    value = label or given
    return None if value == DISPUTED or (value == "no" and may_have_relevant) else value


class Expectation(NamedTuple):
    needed: bool
    plain: str | None = None


@cache
def expect(kind: str, refusal: str | None, answerable: str | None, support: str | None) -> Expectation:
    """`support` is that of the claim, for a citation. What depends on an open refusal has no plain value."""
    answered, refused = refusal == "answered", refusal == "refused"
    match kind:
        case "evidence":
            return Expectation(True, "irrelevant")
        case "refusal":
            return Expectation(True, None if answerable == "no" else "answered")
        case "support":
            return Expectation(True, "supported" if answered else "no_claim" if refused else None)
        case "citation" if refused or support == "no_claim":
            return Expectation(False)
        case "citation" if answered:
            return Expectation(True, "wrong" if support in ("unsupported", "contradicted") else "right")
        case "coverage" if answerable == "no":
            return Expectation(False)
        case "coverage":
            return Expectation(True, "covered" if answered else "missing" if refused and answerable else None)
        case "relevancy":
            return Expectation(not refused, "on_topic" if answered else None)
    return Expectation(True)


def rule_tables() -> dict[str, dict[str, Any]]:
    """Each rule's result for every combination of its arguments. `card/rules.js` looks them up."""
    refusal, answerable, support = ((None, *VALUES[kind]) for kind in ("refusal", "answerable", "support"))
    either = (False, True)
    return {
        "answerable": {
            _case_name(case): decide_answerable(*case)
            for case in product(either, either, (*answerable, DISPUTED), answerable)
        },
        "expectations": {
            _case_name(case): expect(*case)._asdict() for case in product(ASKED, refusal, answerable, support)
        },
    }


def _case_name(arguments: Iterable[str | bool | None]) -> str:
    """As JavaScript's `join("|")` writes them."""
    return "|".join("" if argument is None else str(argument).lower() for argument in arguments)
