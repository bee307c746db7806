import numpy as np
import pytest
from scipy.stats import binomtest, ttest_1samp

from annotator.metrics.intervals import mean_interval, quantile_interval, share_interval


@pytest.mark.parametrize("hits", [0, 1, 20, 50])
def test_all_or_nothing_scores_get_wilsons_interval(hits):
    _, low, high = share_interval((np.arange(50) < hits).astype(float))
    assert (low, high) == pytest.approx(binomtest(hits, 50).proportion_ci(method="wilson"))
    assert high - low > 0.05


@pytest.mark.parametrize("count", [50, 200])
@pytest.mark.parametrize("parts", [1, 2, 5])
def test_shares_are_covered_95_times_in_100(count, parts):
    generator = np.random.default_rng(count + parts)
    covered = [
        low <= rate <= high
        for rate in np.linspace(0.1, 0.9, 9)
        for _, low, high in map(share_interval, generator.binomial(parts, rate, (400, count)) / parts)
    ]
    assert 0.93 <= np.mean(covered) <= 0.97


def test_amounts_are_covered_95_times_in_100():
    samples = np.random.default_rng(1).gamma(4, size=(1500, 100))
    assert 0.93 <= np.mean([low <= 4 <= high for _, low, high in map(mean_interval, samples)]) <= 0.97
    medians = [quantile_interval(sample, 0.5) for sample in samples]
    assert 0.93 <= np.mean([low <= 3.672 <= high for _, low, high in medians]) <= 0.98


@pytest.mark.parametrize("count", [2, 3, 5, 30, 502, 100_000])
def test_a_means_interval_is_students(count):
    values = np.random.default_rng(0).normal(50, 10, count)
    expected = ttest_1samp(values, 0).confidence_interval()
    assert mean_interval(values)[1:] == pytest.approx(tuple(expected), abs=1e-4)
