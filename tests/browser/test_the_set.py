import pytest
from playwright.sync_api import expect


@pytest.fixture
def opened(load, serve, visit):
    load([{"id": f"q{n}", "question": f"Is {n} *enough*?", "type": "ab"[n % 2]} for n in range(25)], "set")
    return lambda path: visit(serve().link.replace("/?", f"/{path}?"))


def test_questions_are_paged_ticked_tagged_and_opened(opened, exported):
    page = opened("questions")
    page.get_by_role("button", name="Next page").click()
    expect(page.get_by_role("checkbox")).to_have_count(5)
    for row in (1, 3):
        page.get_by_test_id("stCheckbox").nth(row).click()
    page.get_by_role("button", name="Tag the 2 selected").click()
    page.get_by_role("textbox", name="Value").fill("billing")
    page.get_by_role("button", name="Apply").click()
    expect(page.get_by_text("q23 · b · billing")).to_be_visible()
    assert [line["id"] for line in exported("gold") if line.get("category")] == ["q21", "q23"]
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Is 22 *enough*?").click()
    expect(page.get_by_role("textbox", name="Question", exact=True)).to_have_value("Is 22 *enough*?")


def test_a_target_is_set_and_removed(opened, project):
    page = opened("health")
    warning = page.get_by_text("and its target is 20%")
    for percent, count in (("20", 1), ("0", 0)):
        page.keyboard.press("Escape")
        expect(page.get_by_role("spinbutton")).to_have_count(0)
        page.get_by_role("button", name="Set a target").first.click()
        page.get_by_role("spinbutton").first.fill(percent)
        page.get_by_role("button", name="Save").first.click()
        expect(warning).to_have_count(count)
        assert project.audit()["mix"]["type"]["a"]["target"] == (int(percent) / 100 or None)
