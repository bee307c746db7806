import numpy as np
import pytest
from scipy.stats import binomtest

from annotator.metrics.intervals import share_interval
from annotator.metrics.paired import difference_interval, holm, quantile_difference, sign_flip_p
from annotator.metrics.sampling import choose_sample

RATES = np.linspace(0.1, 0.9, 9)


def paired(generator, count, rate, gain, parts):
    """Two systems that share each question's luck seven times in ten."""
    luck = generator.random((2, count, parts))
    luck[1] = np.where(generator.random((count, 1)) < 0.7, luck[0], luck[1])
    return (luck[1] < rate + gain).mean(axis=1) - (luck[0] < rate).mean(axis=1)


@pytest.mark.parametrize(("count", "parts"), [(50, 1), (50, 4), (300, 1)])
def test_a_difference_is_covered_95_times_in_100(count, parts):
    generator = np.random.default_rng(count)
    intervals = [
        difference_interval(paired(generator, count, rate, 0.05, parts)) for rate in RATES for _ in range(400)
    ]
    assert 0.93 <= np.mean([low <= 0.05 <= high for low, high in intervals]) <= 0.97


def test_no_difference_does_not_collapse():
    low, high = difference_interval(np.zeros(50))
    assert (low < -0.02, high > 0.02, sign_flip_p(np.zeros(50))) == (True, True, 1)


@pytest.mark.parametrize("parts", [1, 4])
def test_equal_systems_are_rarely_called_different(parts):
    generator = np.random.default_rng(parts)
    assert (
        np.mean(
            [sign_flip_p(paired(generator, 100, rate, 0, parts)) < 0.05 for rate in RATES for _ in range(100)]
        )
        <= 0.06
    )


def test_p_values_against_known_ones():
    assert sign_flip_p(np.array([1.0] * 15 + [-1.0] * 5 + [0.0] * 30)) == pytest.approx(
        binomtest(15, 20).pvalue, abs=0.007
    )
    assert holm([0.01, 0.04, 0.03]) == pytest.approx([0.03, 0.06, 0.06])


def test_labelling_failures_first_does_not_bias_the_estimate():
    generator, estimates, plain = np.random.default_rng(0), [], []
    for _ in range(600):
        scores = (generator.random(300) < 0.7).astype(float)
        labelled = (scores == 0) | (np.arange(300) < 60)
        kind, usable = choose_sample(~labelled, np.zeros(300, dtype=bool))
        assert kind == "random"
        estimates.append(share_interval(scores[usable])[0])
        plain.append(scores[labelled].mean())
    assert np.mean(estimates) == pytest.approx(0.7, abs=0.01)
    assert np.mean(plain) < 0.4


def test_a_quantiles_interval_holds_on_more_questions_than_are_resampled():
    generator, truth, covered = np.random.default_rng(0), np.log(2) * 0.1, 0
    for _ in range(100):
        base, new = generator.exponential(1, 4000), generator.exponential(1.1, 4000)
        low, high, _ = quantile_difference(base, new, 0.5)
        covered += low <= truth <= high
        assert high - low < 0.13
    assert covered >= 90
