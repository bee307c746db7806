"""What the server refuses stays in view until the reviewer has saved or discarded it."""

import pytest
from playwright.sync_api import expect

from tests.browser.card import values
from tests.support import response


@pytest.fixture
def card(project, load, review):
    """A label and a note were made on a run that had been deleted meanwhile."""
    load([response("q2")], "other")
    card = review([response()])
    project.delete_run("base")
    card.press("1", "m")
    card.type("Ask the 运维 team.")
    card.press("Escape")
    expect(card.unsaved).to_contain_text("Ask the 运维 team.")
    return card


def test_refused_work_outlives_a_reload_and_is_saved_on_a_retry(card, load, exported):
    for _ in range(2):
        expect(card.state).to_have_attribute("data-pending", "2")
        expect(card.state).to_contain_text("Not saved")
        for words in ("What about q1?", "Ask the 运维 team.", "run or queue is gone"):
            expect(card.unsaved).to_contain_text(words)
        card.reload()
    assert exported("labels") == []
    load([response()])
    card.unsaved.get_by_role("button", name="Try again").click()
    card.saved()
    assert values(exported("labels")) == {
        ("evidence", "a#1"): "relevant",
        ("note", None): "Ask the 运维 team.",
    }
    expect(card.unsaved).to_be_hidden()


def test_refused_work_is_discarded_only_on_request(card, exported):
    card.unsaved.get_by_role("button", name="Discard").click()
    card.saved()
    card.unsaved.get_by_role("button", name="Undo").click()
    expect(card.unsaved).to_contain_text("Ask the 运维 team.")
    card.unsaved.get_by_role("button", name="Discard").click()
    card.reload().saved()
    assert exported("labels") == []
