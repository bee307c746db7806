import time

from playwright.sync_api import expect

from tests.browser.card import Card
from tests.support import label, response


def choose(page, field, option):
    page.get_by_role("combobox", name=field).click()
    page.get_by_role("option", name=option, exact=True).click()
    page.keyboard.press("Escape")


def test_two_reviewers_label_blind_and_the_owner_adjudicates(project, load, serve, visit, exported):
    load([response()], "secret-run")
    server = serve()
    owner, links = visit(server.link), []
    Card(owner, server).ready().go_to_page("Team")
    for name in ("r1", "r2"):
        owner.get_by_role("textbox", name="Name").fill(name)
        owner.get_by_role("button", name="Add").click()
        expect(owner.get_by_text(f"Send this link to {name}")).to_be_visible()
        expect(owner.get_by_role("cell", name=name)).to_be_visible()
        links.append(owner.get_by_test_id("stCode").inner_text())
    owner.get_by_text("Queues").click()
    for name in ("r1", "r2"):
        choose(owner, "Reviewers", name)
    owner.get_by_role("textbox", name="Name").fill("first")
    owner.get_by_role("button", name="Start the queue").click()
    expect(owner.get_by_text("Items queued")).to_be_visible()

    one, other = (Card(visit(link), server).ready() for link in links)
    one.press("1", "a", "m")
    one.type("Stated in the first chunk.")
    one.press("Escape")
    one.saved()
    other.reload().shows("evidence", 0, "")
    assert not any(word in other.page.content() for word in ("secret-run", "Stated in the first"))
    other.press("1")
    other.row("support", 1).locator('[data-value="unsupported"]').click()
    other.press("a", "Enter")
    expect(other.page.get_by_test_id("ending")).to_be_visible()
    other.saved()
    assert project.metrics()["metrics"]["faithfulness"]["n"] == 0

    card = Card(owner, server)
    card.go_to_page("Agreement")
    owner.get_by_role("button", name="Adjudicate: 1").click()
    expect(card.ready().item.locator(".choices")).to_have_count(1)
    expect(card.row("support", 1).locator(".votes")).to_have_count(2)
    expect(card.item).to_contain_text("Stated in the first chunk.")
    expect(card.item).not_to_contain_text("r1")
    card.press("c", "Enter")
    expect(owner.get_by_test_id("ending")).to_be_visible()
    card.saved()
    assert project.metrics()["metrics"]["faithfulness"]["value"] == 0.5
    lines = [line for line in exported("labels") if line.get("target") == "They run nightly."]
    assert {line["reviewer"]: line["value"] for line in lines} == {
        "r1": "supported",
        "r2": "unsupported",
        "owner": "unsupported",
    }


def test_revoking_clears_an_open_tab(project, load, serve, visit):
    load([response()])
    server = serve()
    card = Card(visit(project.add_user("r1")), server).ready()
    project.revoke("r1")
    expect(card.page.get_by_text("Open your sign-in link")).to_be_visible()
    expect(card.page.locator("body")).not_to_contain_text("What about")


def test_an_idle_tab_overwrites_nothing(project, load, serve, visit, exported):
    """Field fault 4."""
    load([response()])
    server = serve()
    project.set_guidelines("A date alone is no evidence.")
    link = project.add_user("r1")
    idle, busy, colleague = (
        Card(visit(each), server).ready() for each in (link, link, project.add_user("r2"))
    )
    for card, value in ((idle, "supported"), (busy, "unsupported"), (colleague, "contradicted")):
        card.row("support").locator(f'[data-value="{value}"]').click()
        card.saved()
    idle.press("?")
    expect(idle.page.get_by_text("A date alone is no evidence.")).to_be_visible()
    idle.page.goto("about:blank")
    found = {(line["reviewer"], line["value"], line["guideline"]) for line in exported("labels")}
    assert found == {("r1", "unsupported", 1), ("r2", "contradicted", 1)}


def test_guidelines_saved_on_the_page_reach_the_card(project, review):
    card = review([response()])
    card.go_to_page("Team")
    card.page.get_by_role("radio", name="Guidelines").click()
    card.page.get_by_role("textbox", name="Guidelines").fill("A date alone is no evidence.")
    card.page.get_by_role("button", name="Save").click()
    expect(card.page.get_by_text("Guidelines, version 1")).to_be_visible()
    card.go_to_page("Review")
    card.ready().press("?")
    expect(card.page.get_by_role("dialog")).to_contain_text("A date alone is no evidence.")


def test_a_confusion_cell_opens_its_cases(load, serve, visit):
    load([response(f"q{n}") for n in range(3)])
    load(
        [
            label("refusal", "refused" if (name, n) == ("r2", 1) else "answered", id_=f"q{n}", reviewer=name)
            for name in ("r1", "r2")
            for n in range(3)
        ],
        "labels",
    )
    server = serve()
    page = visit(server.link.replace("/?", "/agreement?"))
    page.get_by_role("button", name="1", exact=True).click()
    card = Card(page, server).ready()
    expect(card.question).to_have_text("What about q1?")
    expect(page.get_by_text("of 1 reviewed")).to_be_visible()


def test_a_page_outside_a_role_says_so_and_leads_back(project, load, serve, visit):
    load([response()])
    server = serve()
    page = visit(project.add_user("r1").replace("/?", "/team?"))
    expect(page.get_by_text("Your role does not include this page")).to_be_visible()
    expect(page.get_by_test_id("stTopNavLink")).to_have_text(["Review", "Progress"])
    page.get_by_test_id("stPageLink").click()
    Card(page, server).ready()


def test_an_active_reviewer_renews_their_hold(project, load, serve, visit):
    load([response()])
    for name in ("r1", "r2"):
        project.add_user(name)
    project.add_queue("first", "base", ["r1", "r2"], share=0)
    server = serve()
    card = Card(visit(project.new_link("r1"), own_profile=True), server).ready()
    card.page.clock.set_system_time(time.time() + 120)
    with card.page.expect_response("**/hold") as held:
        card.press("ArrowDown")
    assert held.value.json()["result"] == ["q1"]
    assert project.hold("queue:first", "r2", ["q1"]) == []
