"""From several people's labels to one value."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from annotator.model.items import Item
from annotator.model.labels import Label, Verdict

OPEN = Verdict()


def applies(label: Label, item: Item) -> bool:
    """A cleared label is gone, and "not answerable" lapses when the knowledge base changes."""
    if label.kind != "answerable" or label.value != "no":
        return label.value is not None
    same_corpus = label.corpus_version in (None, item.catalog.corpus_version)
    return same_corpus and label.index_version not in item.run.outdated_indexes


def latest_of_each(labels: Iterable[Label], item: Item) -> list[Label]:
    """A passage's label may be stored under several keys, one for each style of ids. A reviewer's last stands.

    If they gave the same value on this very response, that label stands for it here.
    """
    latest: dict[tuple[str, str, bool], Label] = {}
    for label in labels:
        identity = item.shared_key_of(label), label.reviewer, label.adjudication
        known = latest.get(identity)
        if not (known and known.value == label.value and known.run == item.run.key):
            latest.pop(identity, None)  # Keeps them in the order of time.
            latest[identity] = label
    return list(latest.values())


def verdicts_by_key(labels: Iterable[Label], item: Item, viewer: str | None = None) -> dict[str, Verdict]:
    grouped: dict[str, list[Label]] = defaultdict(list)
    for label in labels:
        grouped[item.shared_key_of(label)].append(label)
    return {key: decide(group, viewer) for key, group in grouped.items()}


def decide(labels: list[Label], viewer: str | None = None) -> Verdict:
    """An adjudication, else the majority of the people, else that of the models. A viewer sees their own."""
    if len(labels) == 1:
        return Verdict(labels[0].value, (labels[0],))
    decisive = [label for label in labels if label.adjudication] or [
        label for label in labels if label.reviewer == viewer
    ]
    if decisive:
        last = max(decisive, key=lambda label: label.time)
        return Verdict(last.value, (last,))
    voters = [label for label in labels if label.labelled_by == "human"] or labels
    [(value, votes)] = Counter(label.value for label in voters).most_common(1)
    if votes * 2 > len(voters):
        return Verdict(value, tuple(label for label in voters if label.value == value))
    return Verdict(None, tuple(voters))
