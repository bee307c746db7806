"""The dev and holdout split."""

from collections import Counter
from collections.abc import Iterable

from annotator.text.hashes import number_of

DEV, HOLDOUT = "dev", "holdout"


def assign_splits(
    questions: Iterable[tuple[str, str, str | None]], share: float, seed: int
) -> dict[str, str]:
    """From each question's id, stratum and split: a split for those that have none.

    Nothing moves. A newcomer goes to whichever side keeps its stratum nearest the share.
    """
    sizes: Counter[str] = Counter()
    held: Counter[str] = Counter()
    waiting = []
    for id_, stratum, split in questions:
        if split is None:
            waiting.append((number_of(f"split:{seed}:{id_}"), id_, stratum))
        else:
            sizes[stratum] += 1
            held[stratum] += split == HOLDOUT
    assigned = {}
    for _, id_, stratum in sorted(waiting):
        sizes[stratum] += 1
        # Each stratum rounds at a point of its own, so that many small ones do not all round down.
        rounding = number_of(f"round:{seed}:{stratum}") / 2**63
        is_held = held[stratum] + 1 <= sizes[stratum] * share + rounding
        held[stratum] += is_held
        assigned[id_] = HOLDOUT if is_held else DEV
    return assigned
