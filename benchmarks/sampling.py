"""Assisted intervals against those from labels alone, in repeated sampling from CiteCheck."""

import numpy as np
from ppi_py import ppi_mean_ci
from public_sets import citecheck

from annotator.assist.lexical import guesses
from annotator.metrics.intervals import share_interval
from annotator.metrics.ppi import correction
from annotator.model.suggestions import Subject

DRAWS = 2000
CLAIM = Subject("support")


def trial(labels, scores, sampled, rng):
    """Each draw is a new run of the set's size, so the truth is never in hand."""
    rows = rng.integers(len(labels), size=len(labels))
    sample = labels[rows[:sampled]], scores[rows[:sampled]], scores[rows[sampled:]]
    return {
        "assisted": share_interval(sample[0], None, *correction(*sample))[1:],
        "ppi-python": [float(np.ravel(end)[0]) for end in ppi_mean_ci(*sample, alpha=0.05)],
        "labels alone": share_interval(sample[0])[1:],
        "twice the labels": share_interval(labels[rows[: 2 * sampled]])[1:],
    }


def main():
    examples = citecheck()
    labels = np.array([example.supported for example in examples], dtype=float)
    lexical = np.array([guesses(example.case, [CLAIM])[CLAIM].score for example in examples])
    rng = np.random.default_rng(0)
    for name, scores in {
        "lexical": lexical,
        "useless": rng.permutation(lexical),
        "hostile": 1 - lexical,
    }.items():
        for sampled in (30, 50, 100, 200):
            trials = [trial(labels, scores, sampled, rng) for _ in range(DRAWS)]
            figures = []
            for method in trials[0]:
                low, high = np.array([each[method] for each in trials]).T
                covered = ((low <= labels.mean()) & (labels.mean() <= high)).mean()
                figures.append(f"{method} {(high - low).mean():.3f} wide, covers {covered:.1%}")
            print(f"{name}, {sampled} labels: " + "; ".join(figures))


if __name__ == "__main__":
    main()
