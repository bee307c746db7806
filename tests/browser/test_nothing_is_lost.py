import pytest
from playwright.sync_api import expect

from tests.browser.card import Card, values
from tests.support import response

THREE = [response(f"q{n}") for n in range(3)]


def test_thirty_fast_keys_give_thirty_right_labels(review, exported):
    card = review([response(retrieved=[{"doc_id": f"d{n}", "chunk_id": str(n)} for n in range(30)])])
    card.type("zxc" * 10, delay=20)
    card.saved()
    expected = {str(n): ("relevant", "partial", "irrelevant")[n % 3] for n in range(30)}
    assert values(exported("labels"), "evidence") == expected


def test_the_last_version_shows_and_a_failed_write_never_says_saved(review, exported):
    """Field fault 1."""
    card = review(THREE)
    card.press("1", "a", "Enter", "ArrowLeft", "2")
    card.saved()
    card.page.route(
        "**/api/card/save", lambda route: route.fulfill(status=400, json={"error": "The disk is full."})
    )
    card.press("3")
    expect(card.state).to_contain_text("The disk is full.")
    expect(card.state).not_to_contain_text("Saved")
    expect(card.state).to_have_attribute("data-pending", "1")
    card.page.unroute("**/api/card/save")
    card.reload().shows("evidence", 2, "relevant")
    assert set(values(exported("labels"), "evidence").values()) == {"relevant"}


def test_draft_and_position_return_after_reload_page_switch_and_kill(review, exported):
    """Field faults 2 and 25."""
    card = review(THREE)
    card.press("s", "2", "m")
    card.type("half a thou")
    question = card.question.inner_text()

    def is_back():
        expect(card.question).to_have_text(question)
        card.shows("evidence", 1, "relevant")
        expect(card.item.get_by_label("Note")).to_have_value("half a thou")

    card.reload()
    is_back()
    card.go_to_page("Export")
    expect(card.question).to_be_hidden()
    card.go_to_page("Review")
    is_back()
    card.saved()
    card.server.kill()
    assert len(exported("labels")) == 2
    card.server.start()
    card.page.evaluate("localStorage.clear()")
    card.reload()
    is_back()


def test_keys_work_while_the_server_is_down(project, review):
    card = review(THREE)
    card.page.wait_for_timeout(500)
    card.server.kill()
    card.press("1", "a", "Enter")
    card.page.wait_for_timeout(8000)  # By now Streamlit would have raised its blocking notice.
    card.row("evidence", 1).get_by_role("button", name="Relevant", exact=True).click()
    card.press("m")
    card.type("offline")
    expect(card.item.get_by_label("Note")).to_have_value("offline")
    card.press("Escape", "a", "Enter")
    expect(card.state).to_contain_text("17 waiting in this browser")
    card.server.start()
    card.saved()
    assert project.status()["items"]["finished"] == 2


def test_labels_made_offline_survive_closing_the_tab(review, exported):
    card = review(THREE, own_profile=True)
    context = card.page.context
    context.set_offline(True)
    card.press("1", "2")
    card.page.close()
    context.set_offline(False)
    page = context.new_page()
    page.goto(card.server.url)
    expect(page.get_by_test_id("question")).to_be_visible()
    assert values(exported("labels"), "evidence") == {"a#1": "relevant", "b#1": "relevant"}


@pytest.mark.parametrize("how", ["click", "tap", "shortcut"])
def test_a_note_submitted_at_once_lands_whole_on_its_item(review, exported, how):
    """Field faults 3 and 5."""
    card = review(THREE, has_touch=True)
    question = card.question.inner_text()
    card.press("1", "a", "m")
    card.type("the whole note")
    finish = card.page.get_by_role("button", name="Finish")
    {"click": finish.dblclick, "tap": finish.tap, "shortcut": lambda: card.press("Control+Enter")}[how]()
    expect(card.item.get_by_label("Note")).to_have_value("")
    card.saved()
    touched = {line["question"]: line["notes"] for line in exported("reviews") if line["labels"]}
    assert touched == {question: ["the whole note"]}


@pytest.mark.parametrize("role", ["owner", "reviewer"])
def test_a_run_can_be_renamed_while_its_card_is_open(project, load, serve, visit, exported, role):
    load([response(f"q{n}") for n in range(14)])
    server = serve()
    card = Card(visit(project.add_user("Ann", role=role)), server).ready()
    project.rename_run("base", "renamed")
    card.press("m")
    card.type("After the rename.")
    card.press("Escape")
    previous = ""
    for _ in range(14):  # more than the card had fetched ahead
        expect(card.question).not_to_have_text(previous)
        previous = card.question.inner_text()
        card.press("1", "a", "Enter")
    card.saved()
    labels = exported("labels")
    assert (values(labels, "note"), {line["run"] for line in labels}) == (
        {None: "After the rename."},
        {"renamed"},
    )
    assert project.status("renamed")["items"] == {"total": 14, "finished": 14}
