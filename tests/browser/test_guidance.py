"""What the card shows and says, so that a reviewer needs no instruction."""

from playwright.sync_api import expect

from tests.support import chunk, full_labels, label, response


def test_a_click_on_a_citation_shows_its_chunk_and_not_the_likeliest(review):
    rows = [chunk(doc, "Filler words.\n" * 30) for doc in "ab"] + [chunk("c", "Backups last 35 days.")]
    table = chunk("d", "Plan | Price\n--- | ---\nBasic | 5\nNo table.")
    card = review([response(answer="Backups last 35 days [1].", retrieved=[*rows, table])])
    card.item.locator(".cite").click()
    card.page.wait_for_timeout(500)
    expect(card.row("evidence", 0)).to_be_in_viewport()
    expect(card.row("evidence", 3).locator("td")).to_have_text(["Plan", "Price", "Basic", "5"])


def test_a_half_typed_point_waits_and_the_reference_adds_no_repeat(review):
    card = review([response(ground_truth_answer="35 days.")])
    card.press("q", "p")
    card.type("In Frank")
    card.page.mouse.click(5, 400)
    card.reload().press("p")
    card.type("furt")
    card.press("Enter")
    expect(card.item.locator(".point .text")).to_have_text(["35 days", "In Frankfurt"])


def test_a_carried_note_is_marked_and_a_finished_slice_is_not_the_whole_run(load, review):
    rows = [response(type="one"), response("q2", type="two")]
    load(rows)
    load([*full_labels(), label("note", "Too short.", reviewer="owner")], "labels")
    load(rows, "next")
    card = review()
    card.press("h")
    card.page.locator("select").nth(1).select_option("all")
    card.page.locator("select").nth(2).select_option('["type","one"]')
    card.page.get_by_role("button", name="Apply").click()
    expect(card.item.locator(".note")).to_contain_text("carried from base")
    card.press("Enter")
    expect(card.page.get_by_test_id("ending")).to_contain_text("The run may have others")
