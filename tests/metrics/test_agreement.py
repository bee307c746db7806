import json
import random

import krippendorff
import pytest

from annotator.metrics.agreement import Pattern, agreement
from tests.support import command, full_labels, label, response


def units_of(ratings):
    """From each reviewer's row of values, with None where they gave none."""
    columns = (zip(ratings, column, strict=True) for column in zip(*ratings.values(), strict=True))
    return [
        Pattern({name: str(value) for name, value in votes if value is not None}, [n])
        for n, votes in enumerate(columns)
    ]


@pytest.fixture
def published(public_data):
    return json.loads((public_data / "agreement" / "worked_examples.json").read_text(encoding="utf-8"))


def test_alpha_equals_the_published_values(published):
    example = published["krippendorff_2011"]
    found = agreement(units_of(example["ratings_by_observer"]), "12345")
    for scale in ("nominal", "ordinal"):
        assert found[f"alpha_{scale}"] == pytest.approx(example["published"][scale], abs=5e-4)
        low, high = found["intervals"][f"alpha_{scale}"]
        assert low < found[f"alpha_{scale}"] < high


@pytest.mark.parametrize("name", ["cohen_wikipedia", "cohen_sas_unused_category"])
def test_kappa_equals_the_published_values(published, name):
    rows = published[name]["confusion"]
    pairs = [(a, b) for a, row in enumerate(rows) for b, count in enumerate(row) for _ in range(count)]
    [pair] = agreement(units_of(dict(zip("ab", zip(*pairs, strict=True), strict=True))), "012")["pairs"]
    assert pair["kappa"] == pytest.approx(published[name]["published"], abs=5e-5)


@pytest.mark.parametrize("seed", range(5))
def test_alpha_with_missing_ratings_matches_a_reference_library(seed):
    """Field fault 17."""
    draw = random.Random(seed)
    ratings = {name: [draw.choice([0, 0, 1, 3, None]) for _ in range(30)] for name in "abc"}
    found = agreement(units_of(ratings), "0123")
    table = [[float("nan") if value is None else value for value in row] for row in ratings.values()]
    for scale in ("nominal", "ordinal"):
        assert found[f"alpha_{scale}"] == pytest.approx(krippendorff.alpha(table, level_of_measurement=scale))


def test_no_claim_is_outside_the_ordinal_order():
    ratings = {"a": ["good", "bad", "no_claim"], "b": ["good", "bad", "good"]}
    found = agreement(units_of(ratings), ["good", "bad", "no_claim"])
    assert found["alpha_nominal"] < found["alpha_ordinal"] == 1


def test_one_value_in_use_is_undefined_with_the_reason(project, load):
    """Field fault 17."""
    load([response()])
    load(full_labels() + full_labels(reviewer="r2"), "labels")
    found = project.agreement()["kinds"]["support"]
    assert (found["items"], found["raw"], found["alpha_nominal"]) == (2, 1, None)
    assert found["pairs"][0]["kappa"] is None
    assert "undefined: only one value was used" in command("agreement", project=project).stdout


def test_a_carried_label_counts_once_and_bulk_is_set_apart(project, load):
    load([response()])
    load([response()], "next")
    votes = [("r1", "relevant", "a#1", False), ("r2", "irrelevant", "a#1", False)]
    votes += [(reviewer, "irrelevant", "b#1", True) for reviewer in ("r1", "r2")]
    load([label("evidence", v, target, reviewer=r, bulk=bulk) for r, v, target, bulk in votes], "labels")
    found = project.agreement()["kinds"]["evidence"]
    assert (found["items"], found["raw"]) == (2, 0.5)
    assert (found["without_bulk"]["items"], found["without_bulk"]["raw"]) == (1, 0)
