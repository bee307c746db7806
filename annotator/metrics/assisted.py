"""Figures that lean on suggestions. They stand beside those from labels alone, and never change them."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from annotator.metrics.comparison import Pairing
from annotator.metrics.intervals import Floats, share_interval
from annotator.metrics.paired import difference_interval
from annotator.metrics.ppi import Correction, correction, items_to_add
from annotator.metrics.predictions import PREDICTED
from annotator.metrics.reports import Assisted, Change, Estimate, Suggested
from annotator.metrics.sampling import FEWEST_RANDOM, Mask
from annotator.metrics.scoreboard import Scoreboard
from annotator.store.database import Database
from annotator.store.suggestions import read_predictions, suggested_counts

_SEEN = "seen"
# By source and metric. `_SEEN` says which questions the source has been through.
Predictions = dict[str, dict[str, Any]]


def load_predictions(db: Database, run_id: int, ids: list[str]) -> Predictions:
    """In the order of `ids`."""
    found: Predictions = {}
    for source in suggested_counts(db, run_id):
        columns = read_predictions(db, run_id, source, PREDICTED)
        places = {id_: place for place, id_ in enumerate(columns.pop("question_id").tolist())}
        rows = np.array([places.get(id_, -1) for id_ in ids], dtype=int)
        found[source] = {name: np.append(values, np.nan)[rows] for name, values in columns.items()}
        found[source][_SEEN] = rows >= 0
    return found


def suggested_means(predictions: Predictions) -> dict[str, dict[str, Suggested]]:
    return {
        source: {
            name: {"value": float(np.nanmean(columns[name])), "n": count}
            for name in PREDICTED
            if (count := int((~np.isnan(columns[name])).sum()))
        }
        for source, columns in predictions.items()
    }


def assist_estimates(
    estimates: Mapping[str, Estimate],
    board: Scoreboard,
    predictions: Predictions,
    precision: float | None,
    rows: Any = slice(None),
) -> None:
    for name, estimate in estimates.items():
        metric = board.metrics[name]
        if metric.from_labels:
            _assist(estimate, name, board.values(name), board.sample(metric)[1], predictions, precision, rows)


def assist_changes(
    changes: Mapping[str, Change],
    pairing: Pairing,
    base: Predictions,
    new: Predictions,
    precision: float | None,
    rows: Any = slice(None),
) -> None:
    """Both sets of predictions are in the base run's order."""
    differences = {
        source: {name: new[source][name] - base[source][name] for name in PREDICTED}
        | {_SEEN: base[source][_SEEN] & new[source][_SEEN]}
        for source in base
        if source in new
    }
    for name, change in changes.items():
        metric = pairing.base.metrics[name]
        if metric.from_labels:
            pairs = pairing.pairs(metric)
            _assist(
                change, name, pairs.new.values - pairs.base.values, pairs.usable, differences, precision, rows
            )


def _assist(
    figure: Estimate | Change,
    name: str,
    values: Floats,
    sample: Mask,
    predictions: Predictions,
    precision: float | None,
    rows: Any,
) -> None:
    if figure.get("sample") == "chosen" or figure["low"] is None or figure["high"] is None:
        return
    values, sample = values[rows], sample[rows]
    labels, corrections = values[sample], {}
    is_enough = figure["sample"] == "random" and figure["n"] >= FEWEST_RANDOM and name in PREDICTED
    for source, columns in predictions.items() if is_enough else ():
        predicted, rest = columns[name][rows], columns[_SEEN][rows] & ~sample
        if not np.isnan(predicted[rest]).all():
            corrections[source] = correction(labels, predicted[sample], predicted[rest])
    if precision:
        half_width = (figure["high"] - figure["low"]) / 2
        figure["more_items"] = items_to_add(half_width, precision, len(labels), len(values))
    if corrections:
        source = min(corrections, key=lambda each: corrections[each].variance_left)
        found = _corrected(labels[~np.isnan(labels)], corrections[source], source, "delta" in figure)
        if precision:
            half_width, left = (found["high"] - found["low"]) / 2, corrections[source].variance_left
            needed = (
                figure["more_items"],
                items_to_add(half_width, precision, len(labels), len(values), left),
            )
            found["more_items"] = min((count for count in needed if count is not None), default=None)
        figure["assisted"] = found


def _corrected(labels: Floats, by: Correction, source: str, is_change: bool) -> Assisted:
    if is_change:
        centre = float(labels.mean()) + by.shift
        value, low, high = np.clip([centre, *difference_interval(labels, *by)], -1, 1).tolist()
    else:
        value, low, high = share_interval(labels, None, *by)
    return {"value": value, "low": low, "high": high, "source": source}
