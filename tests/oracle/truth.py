"""The true scores, from the world alone, by the definitions in the manual."""

import math
from functools import cache

import numpy as np

KS = (1, 3, 5)
_MEASURES = (
    *(f"{name}@{k}" for name in ("recall", "hit", "precision", "ndcg", "recall_pooled") for k in KS),
    *("mrr", "map"),
)
METRICS = {"documents": _MEASURES, "chunks": tuple(f"chunk_{name}" for name in _MEASURES)}
_SIGNS = np.random.default_rng(1).choice((-1.0, 1.0), (20_000, 32))


def level_of(metric):
    return "chunks" if metric.startswith("chunk_") else "documents"


class Truth:
    def __init__(self, files):
        self.files = files
        self.gold, self._places = cache(self._gold), cache(self._find_places)

    def is_imported(self, level):
        """Whether the questions come with all of their gold at this level. If not, labels reveal some of it."""
        form, files = self.files.mix.gold, self.files
        if form == "misnamed" and level == "chunks":
            return any(source.meets(files.gold) for source in files.sources)
        return form != "labels" and (form, level) != ("documents", "chunks")

    def _gold(self, id_, level):
        """Its units: the answering sentences, or their whole documents."""
        units = self.files.world.answers[id_]
        marked = [row for run in self.files.runs for row in run.rows[id_] if row.label == "relevant"]
        if level == "documents":
            units = list(dict.fromkeys(answer.document.whole() for answer in units))
        else:
            marked = [row for row in marked if not row.is_document_only]
        if self.is_imported(level):
            return units
        return [unit for unit in units if any(row.passage.overlaps(unit) for row in marked)]

    def _find_places(self, run, id_, level):
        """For each unit of gold, the ranks of the rows that find it. A judged miss has one unit, not found."""
        rows = list(enumerate(run.rows[id_], 1))
        units = self.gold(id_, level)
        return [[rank for rank, row in rows if row.passage.overlaps(unit)] for unit in units] or [[]]

    def score(self, run, id_, metric):
        places = self._places(run, id_, level_of(metric))
        name, _, k = metric.removeprefix("chunk_").partition("@")
        k = int(k) if k else math.inf
        found = sorted(ranks[0] for ranks in places if ranks and ranks[0] <= k)
        match name:
            case "recall" | "recall_pooled":
                return len(found) / len(places)
            case "hit":
                return float(bool(found))
            case "precision":
                return len({rank for ranks in places for rank in ranks if rank <= k}) / k
            case "ndcg":
                return _gain(found) / _gain(range(1, min(k, len(places)) + 1))
            case "mrr":
                return 1 / found[0] if found else 0.0
            case "map":
                return sum(n / rank for n, rank in enumerate(found, 1)) / len(places)

    def scores(self, run, ids, metric):
        """Weighted so that their mean is the metric."""
        scores = np.array([self.score(run, id_, metric) for id_ in ids])
        if "pooled" not in metric:
            return scores
        units = np.array([len(self._places(run, id_, level_of(metric))) for id_ in ids])
        return scores * units / units.mean()

    def value(self, run, ids, metric):
        return float(self.scores(run, ids, metric).mean())

    def change(self, base, new, ids, metric):
        """The mean difference, and the p-value of a sign-flip test."""
        differences = self.scores(new, ids, metric) - self.scores(base, ids, metric)
        flipped = np.abs(_SIGNS[:, : len(ids)] @ differences)
        return float(differences.mean()), float((flipped >= abs(differences.sum()) - 1e-6).mean())


def _gain(ranks):
    return sum(1 / math.log2(rank + 1) for rank in ranks)
