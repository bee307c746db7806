"""Who may read what.

A restriction is the value of an `access` field as JSON: one group, or a list of which any will do. A person must meet
every restriction on a text.
"""

import json
from collections.abc import Collection, Iterable, Mapping
from functools import cache, reduce
from typing import Any

type Restrictions = frozenset[str]


def restriction_of(access: Any) -> str:
    return json.dumps(access, ensure_ascii=False)


def access_in_metadata(chunk_fields: Mapping[str, Any]) -> str | list[str] | None:
    """LangChain and LlamaIndex keep a chunk's `access` under its `metadata`."""
    match chunk_fields.get("metadata"):
        case {"access": str(group)}:
            return group
        case {"access": list(groups)}:
            return [str(group) for group in groups]
    return None


@cache
def groups_of(restriction: str) -> frozenset[str]:
    access = json.loads(restriction)
    return frozenset(map(str, access if isinstance(access, list) else [access]))


def meets(groups: Collection[str], restrictions: Iterable[str]) -> bool:
    return not any(groups_of(each).isdisjoint(groups) for each in restrictions)


def strictest(restrictions: Collection[str]) -> Restrictions:
    """Without those that follow from another: whoever is in "hr" also meets ["hr", "board"]."""
    return frozenset(
        each for each in restrictions if not any(groups_of(other) < groups_of(each) for other in restrictions)
    )


@cache
def either(alternatives: frozenset[Restrictions]) -> Restrictions:
    """For text that several documents hold: whoever may read one of them may read it."""

    def joined(ones: Restrictions, others: Restrictions) -> Restrictions:
        return strictest(
            {
                one if one == other else restriction_of(sorted(groups_of(one) | groups_of(other)))
                for one in ones
                for other in others
            }
        )

    return reduce(joined, sorted(alternatives, key=sorted))
