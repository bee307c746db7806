import pytest
from playwright.sync_api import expect

from tests.browser.card import Card, values
from tests.browser.walk import walk
from tests.support import full_labels, label, response


def test_from_a_bar_to_its_cases_and_confirming_on_the_card(load, serve, visit, exported):
    load([response(f"q{n}") for n in range(3)])
    labels = [*full_labels("q0", False), *full_labels("q1", False), *full_labels("q2")]
    load(
        [*labels, label("coverage", "partial", "35 days", "q2"), label("note", "too short", id_="q2")],
        "labels",
    )
    server = serve()
    page = visit(server.link.replace("/?", "/triage?"))
    expect(page.get_by_role("heading", name="Went beyond the evidence")).to_be_visible()
    page.locator('[aria-roledescription="bar"][aria-label*="Incomplete"][aria-label*="derived"]').click()
    expect(page.get_by_text("too short")).to_be_visible()
    page.get_by_role("button", name="Open them on the card").click()
    card = Card(page, server).ready()
    expect(card.question).to_have_text("What about q2?")
    expect(page.get_by_test_id("diagnosis")).to_contain_text("a point is missing")
    card.press(";")
    card.saved()
    assert values(exported("labels"), "cause") == {"incomplete": "yes"}


def test_a_blind_comparison(project, load, serve, visit):
    load([response(f"q{n}", answer=f"Poor {n}.") for n in range(8)], "oldrun")
    load([response(f"q{n}", answer=f"Good {n}.") for n in range(8)], "newrun")
    page = visit(serve().link.replace("/?", "/compare?"))
    page.get_by_role("button", name="Compare blind").click()
    answers, sides, last = page.get_by_test_id("stText").filter(visible=True), set(), "never"
    for _ in range(8):
        expect(answers).to_have_count(2)
        expect(answers.first).not_to_have_text(last)
        expect(page.locator("body")).not_to_contain_text("newrun")
        page.wait_for_timeout(300)
        last = answers.first.inner_text()
        sides.add(key := "1" if last.startswith("Good") else "3")
        page.keyboard.press(key)
    expect(page.get_by_text("better 8, as good 0, worse 0")).to_be_visible()
    assert sides == {"1", "3"}
    assert project.preference("newrun", "oldrun")["share"]["value"] == 0


@pytest.mark.parametrize("state", ["empty", "demo"])
def test_every_page_opens(project, demo, serve, visit, state):
    server = serve(project=demo("zh") if state == "demo" else project)
    page = visit(server.link.replace("/?", "/export?"), locale="zh-CN" if state == "demo" else "en-US")
    walk(page)
    expect(page.get_by_role("link", name="gold.jsonl")).to_be_visible()
    if state == "demo":
        page.locator('a[href$="/agreement"]').first.click()
        expect(page.get_by_text("这些标注由模型给出")).to_be_visible()
        expect(page.get_by_role("cell", name="second")).to_be_visible()
