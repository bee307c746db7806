"""Which judgements an item needs, and the plain value that the bulk key gives each."""

from functools import cache
from itertools import product
from typing import NamedTuple

from annotator.model.labels import VALUES

# In the order that the bulk key fills them: later kinds depend on earlier ones.
ASKED = ("evidence", "answerable", "refusal", "support", "citation", "coverage", "relevancy")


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


def expectation_table() -> dict[str, Expectation]:
    """Every case of `expect`, so that the card follows the rule while the server is out of reach."""
    states = ((None, *VALUES[kind]) for kind in ("refusal", "answerable", "support"))
    return {"|".join(part or "" for part in case): expect(*case) for case in product(ASKED, *states)}
