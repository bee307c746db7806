"""The Runs page asks which chunking the gold's ids belong to."""

from playwright.sync_api import expect

from tests.browser.walk import settle
from tests.review.test_links import FIRST, SECOND, asked, reusing, scores


def test_an_owner_chooses_the_chunking_of_the_gold_and_takes_it_back(project, load, open_page):
    load([asked(1, relevant_chunk_ids=["c1"])], "gold")
    load(reusing(FIRST), "old")
    load(reusing(SECOND), "new")
    page = open_page("runs")
    page.get_by_role("combobox", name="The gold was made on").click()
    page.get_by_role("option", name="Run “old”").click()
    settle(page)
    page.get_by_role("button", name="Use its ids").dblclick()
    expect(page.get_by_text("The gold uses the chunk ids of: Run “old”")).to_be_visible()
    assert (scores(project, "old"), scores(project, "new")) == ([1], [0])
    page.reload()
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_text("Their scores are a range until you choose.")).to_be_visible()
    assert scores(project, "old") == [[0, 1]]
