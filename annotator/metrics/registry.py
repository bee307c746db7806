"""Every metric, in the order shown: retrieval first, then answers."""

from collections.abc import Collection, Sequence

from annotator.metrics.definitions import Metric
from annotator.metrics.ranking import judged_metrics, ranking_metrics
from annotator.metrics.responses import RESPONSE_METRICS
from annotator.model.messages import AnnotatorError, quoted

DEFAULT_KS = (1, 3, 5, 10)
# What a comparison leads with, and what the gate watches unless told otherwise.
HEADLINES = (
    "recall@5",
    "mrr",
    "chunk_recall@5",
    "accuracy",
    "faithfulness",
    "point_coverage",
    "refusal_accuracy",
)


def all_metrics(ks: Sequence[int] = DEFAULT_KS) -> dict[str, Metric]:
    if not ks or not all(isinstance(k, int) and 1 <= k <= 10_000 for k in ks):
        raise AnnotatorError("K must be whole numbers from 1 to 10000, such as 1,3,5,10.")
    ks = sorted(set(ks))
    metrics = (*ranking_metrics(ks, "documents"), *ranking_metrics(ks, "chunks"), *judged_metrics(ks))
    return {metric.name: metric for metric in (*metrics, *RESPONSE_METRICS)}


def named_metrics(names: Collection[str]) -> dict[str, Metric]:
    """In the usual order, each at the K that its name says."""
    known = all_metrics([5, *(int(k) for name in names if (k := name.partition("@")[2]).isdecimal())])
    for name in names:
        if name not in known:
            raise AnnotatorError(
                "There is no metric {name}. The metrics are: {names}.",
                name=quoted(name),
                names=", ".join(all_metrics([5])),
            )
    return {name: metric for name, metric in known.items() if name in names}
