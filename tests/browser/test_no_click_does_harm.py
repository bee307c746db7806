"""A button acts once, and only on what the page showed when it was pressed."""

import pytest
from playwright.sync_api import expect

from tests.browser.walk import settle
from tests.support import full_labels, response


def click_twice(button, how):
    """The second click lands on whatever is under the pointer by then."""
    page = button.page
    button.hover()
    page.mouse.down(), page.mouse.up()
    if how != "fast double click":
        settle(page)
    count = 1 if how == "two clicks" else 2
    page.mouse.down(click_count=count), page.mouse.up(click_count=count)
    settle(page)


def ask_to_delete(page):
    page.get_by_text("Change a run").click()
    settle(page)
    page.wait_for_function("() => document.getAnimations().length === 0")  # The section slides open.
    page.get_by_role("button", name="Delete").click()
    return page.get_by_role("button", name="Delete this run")


@pytest.mark.parametrize("how", ["two clicks", "fast double click"])
def test_only_the_run_that_was_named_is_deleted(project, load, open_page, how):
    for name in ("one", "two", "three"):
        load([response(answer=f"Answer {name}.")], name)
    click_twice(ask_to_delete(open_page("runs")), how)
    assert [run["name"] for run in project.runs()] == ["one", "two"]


def test_deleting_a_run_that_is_gone_already_says_so(project, load, open_page):
    for name in ("one", "two"):
        load([response(answer=f"Answer {name}.")], name)
    page = open_page("runs")
    confirm = ask_to_delete(page)
    project.delete_run("two")
    confirm.click()
    expect(page.get_by_role("alert").filter(has_text="There is no run named")).to_be_visible()
    settle(page)
    assert [run["name"] for run in project.runs()] == ["one"]


def test_a_double_click_spares_the_row_that_moves_under_the_pointer(project, load, open_page):
    load([response()])
    project.add_user("r1")
    for name in ("first", "second"):
        project.add_queue(name, "base", ["r1"], share=0)
    page = open_page("team", part="queues")
    click_twice(page.get_by_role("button", name="Close the queue").first, "slow double click")
    assert [task["task"] for task in project.progress(only_queues=True)] == ["queue:second"]


def test_a_second_click_relabels_no_other_case(load, open_page, exported):
    load([response(f"q{n}") for n in range(3)])
    load([line for n in range(3) for line in full_labels(f"q{n}", supported=False)], "labels")
    page = open_page("triage")
    page.get_by_test_id("stCheckbox").first.click()
    page.get_by_role("combobox", name="Their cause is").fill("Not in")
    page.get_by_role("option").first.click()
    page.get_by_role("button", name="Relabel these 1").click()
    again = page.get_by_role("button", name="these 2")
    again.click(force=True)
    settle(page)
    assert len({line["id"] for line in exported("labels") if line["kind"] == "cause"}) == 1


def test_a_bulk_tag_needs_a_value_says_how_many_and_can_be_undone(load, open_page, exported):
    given = ["billing", "backups", None]
    load([{"id": f"q{n}", "question": f"Is {n} enough?", "category": c} for n, c in enumerate(given)], "set")
    page = open_page("questions")

    def categories():
        settle(page)
        return [line.get("category") for line in exported("gold")]

    def press(name):
        page.get_by_role("button", name=name).click()

    press("Tag all 3")
    press("Apply")
    assert categories() == given
    page.get_by_role("textbox", name="Value").fill("billing")
    press("Apply")
    expect(page.get_by_text("Questions changed: 2")).to_be_visible()
    assert categories() == ["billing"] * 3
    press("Tag all 3")
    page.get_by_text("Clear this field").click()
    press("Apply")
    assert categories() == [None] * 3
    for earlier in (["billing"] * 3, given):
        press("Undo")
        assert categories() == earlier
