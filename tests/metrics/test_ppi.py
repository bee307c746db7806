import numpy as np
import pytest
from ppi_py import ppi_mean_ci, ppi_mean_pointestimate

from annotator.metrics.intervals import share_interval
from annotator.metrics.paired import difference_interval
from annotator.metrics.ppi import correction, items_to_add

SUGGESTERS = {
    "good": lambda truth, rng: np.clip(truth * 0.7 + rng.normal(0.15, 0.2, len(truth)), 0, 1),
    "biased": lambda truth, rng: np.clip(truth * 0.5 + rng.normal(0.5, 0.1, len(truth)), 0, 1),
    "useless": lambda truth, rng: rng.random(len(truth)),
    "constant": lambda truth, rng: np.ones(len(truth)),
    "hostile": lambda truth, rng: 1 - truth,
    "spiky": lambda truth, rng: (rng.random(len(truth)) < 0.01).astype(float),
}


def draw(name, rng, sampled=100, total=1000, rate=0.7):
    truth = (rng.random(total) < rate).astype(float)
    predictions = SUGGESTERS[name](truth, rng)
    return truth[:sampled], predictions[:sampled], predictions[sampled:]


def assisted(labels, *predictions):
    return share_interval(labels[~np.isnan(labels)], None, *correction(labels, *predictions))


@pytest.mark.parametrize("name", ["good", "biased", "useless", "hostile"])
def test_it_agrees_with_ppi_python(name):
    rng = np.random.default_rng(1)
    for _ in range(20):
        sample = draw(name, rng, 300, 3000)
        value, low, high = assisted(*sample)
        their_low, their_high = (float(np.ravel(end)[0]) for end in ppi_mean_ci(*sample, alpha=0.05))
        assert value == pytest.approx(ppi_mean_pointestimate(*sample)[0])
        assert (low, high) == pytest.approx((their_low, their_high), abs=0.005)


@pytest.mark.parametrize("sampled", [20, 100])
@pytest.mark.parametrize("name", SUGGESTERS)
def test_no_suggester_biases_or_widens_it(name, sampled):
    rng = np.random.default_rng(2)
    samples = [draw(name, rng, sampled) for _ in range(1500)]
    values, lows, highs = np.array([assisted(*sample) for sample in samples]).T
    alone = np.array([share_interval(labels) for labels, *_ in samples])
    assert values.mean() == pytest.approx(0.7, abs=0.01)
    assert ((lows <= 0.7) & (highs >= 0.7)).mean() >= 0.93
    assert ((highs - lows) / (alone[:, 2] - alone[:, 1])).max() < 1.05


def test_questions_that_a_metric_skips_do_not_bias_it():
    rng, values = np.random.default_rng(3), []
    for _ in range(1000):
        truth = (rng.random(1000) < 0.7).astype(float)
        predictions = SUGGESTERS["good"](truth, rng)
        # The suggester scores refusals too, and low; people leave them out.
        refused = rng.random(1000) < 0.3
        truth[refused], predictions[refused] = np.nan, 0.1
        predictions[rng.random(1000) < 0.1] = np.nan
        values.append(assisted(truth[:80], predictions[:80], predictions[80:]))
    values, lows, highs = np.array(values).T
    assert values.mean() == pytest.approx(0.7, abs=0.005)
    assert ((lows <= 0.7) & (highs >= 0.7)).mean() >= 0.93


def test_a_difference_is_covered_and_narrower():
    rng, found = np.random.default_rng(4), []
    for _ in range(1000):
        before, after = draw("good", rng, rate=0.6), draw("good", rng, rate=0.7)
        labels, *predictions = (new - base for base, new in zip(before, after, strict=True))
        found.append(
            [*difference_interval(labels, *correction(labels, *predictions)), *difference_interval(labels)]
        )
    low, high, alone_low, alone_high = np.array(found).T
    assert ((low <= 0.1) & (high >= 0.1)).mean() >= 0.93
    assert (high - low).mean() < 0.7 * (alone_high - alone_low).mean()


def test_the_items_to_add_reach_the_precision():
    rng = np.random.default_rng(5)
    sample = draw("good", rng, 200, 5000)
    _, low, high = assisted(*sample)
    more = items_to_add((high - low) / 2, 0.025, 200, 5000, correction(*sample).variance_left)
    _, lows, highs = np.array([assisted(*draw("good", rng, 200 + more, 5000)) for _ in range(50)]).T
    assert (highs - lows).mean() / 2 == pytest.approx(0.025, rel=0.12)


def test_items_to_add_by_hand():
    assert items_to_add(0.1, 0.05, 100, 1000) == 300
    assert items_to_add(0.04, 0.05, 100, 1000) == 0
    assert items_to_add(0.1, 0.01, 100, 1000) is None
