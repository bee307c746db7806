"""A label changes only when its reviewer changes that very label."""

import pytest
from playwright.sync_api import expect

from tests.browser.card import values
from tests.support import response

FIRST = response(answer="Backups last 35 days. They run nightly. They are encrypted.")
SECOND = response(answer="Backups last 35 days. They run nightly. They go to tape.")


def finish(card):
    card.page.get_by_role("button", name="The rest is fine").click()
    card.saved()


@pytest.fixture
def card(load, review):
    """The first run is finished in bulk. The card shows the second, which changed the answer's last sentence."""
    card = review([FIRST])
    card.press("1")
    finish(card)
    load([SECOND], "second")
    return card.open(run="second", id="q1")


def test_work_on_a_later_run_leaves_the_finished_run_as_it_was(project, card, exported):
    def first_run():
        return exported("labels", run="base"), project.metrics("base")["metrics"]

    before = first_run()
    card.choose("support", 2, "Unsupported")
    card.saved()
    assert first_run() == before
    assert list(values(exported("labels", run="second"), "support").values()).count("unsupported") == 1
    for key in ("r", "a", "u", "u", "u"):
        card.press(key)
        card.saved()
        assert first_run() == before, key


def test_a_correction_in_the_first_run_leaves_what_a_later_run_carried(card, exported):
    finish(card)
    before = exported("labels", run="second")
    card.open(run="base", id="q1").press("r")
    card.saved()
    assert exported("labels", run="second") == before
    assert values(exported("labels", run="base"), "support") == {
        "Backups last 35 days.": "supported",
        "They run nightly.": "supported",
        "They are encrypted.": "no_claim",
    }


def test_a_verdict_stays_when_a_point_is_added(review, exported):
    card = review([response(answer_points=[])])
    card.choose("correctness", 0, "Wrong")
    card.press("1", "p")
    card.type("Kept in Frankfurt")
    card.press("Enter")
    finish(card)
    [done] = exported("reviews")
    assert (done["finished"], done["correctness"]) == (True, "wrong")
    card.press("u", "u")
    card.saved()
    assert exported("reviews")[0]["correctness"] == "wrong"
    expect(card.item).not_to_contain_text("Frankfurt")
