"""Questions that are the same but for spelling, order or a word."""

import re
from collections.abc import Mapping

from rapidfuzz.fuzz import ratio

from annotator.text.forms import plain

NEIGHBOURS = 6
ALIKE = 88


def near_duplicates(texts: Mapping[str, str]) -> list[list[str]]:
    """Groups of ids, each in the order given.

    Each text is compared with its neighbours in three sorted orders, which keeps the cost near linear. Every
    member is like its group's first, and has the same numbers: "error 501" is not "error 502".
    """
    spellings: dict[str, list[str]] = {}
    for id_, text in texts.items():
        spellings.setdefault(plain(text) or text, []).append(id_)
    leader: dict[str, str] = {}
    has_followers: set[str] = set()
    for order in (str, lambda text: text[::-1], lambda text: "".join(sorted(text))):
        ordered = sorted((text for text in spellings if text not in leader), key=order)
        for place, text in enumerate(ordered):
            for other in () if text in has_followers else ordered[max(0, place - NEIGHBOURS) : place]:
                if ratio(text, other := leader.get(other, other), score_cutoff=ALIKE) and _numbers(
                    text
                ) == _numbers(other):
                    leader[text] = other
                    has_followers.add(other)
                    break
    groups: dict[str, list[str]] = {}
    for text, ids in spellings.items():
        groups.setdefault(leader.get(text, text), []).extend(ids)
    places = {id_: place for place, id_ in enumerate(texts)}
    return [sorted(ids, key=places.__getitem__) for ids in groups.values() if len(ids) > 1]


def _numbers(text: str) -> list[str]:
    return re.findall(r"\d+", text)
