import string

import pytest
from playwright.sync_api import expect

from tests.browser.card import Card, values
from tests.support import chunk, response

HOSTILE = (
    "It costs $5 or $10, 3~5 or 7~9 days, 2*3*4, <b>bold</b> <img src=x onerror=alert(1)> "
    "![pic](/tracker.png) **strong** `code` _x_ :smile:"
)


def test_typing_labels_nothing_and_the_off_switch_holds(review, exported):
    """Field fault 6."""
    card = review([response("q1"), response("q2")])
    card.press("m")
    card.type(string.digits + string.ascii_lowercase + "?,.\n")
    card.press("Escape", "?")
    card.page.get_by_label("Use single-key shortcuts").uncheck()
    card.press("Escape")
    card.page.get_by_role("button", name="Skip").click()
    card.press("1", "a", "r")
    card.saved()
    assert [line["kind"] for line in exported("labels")] == ["note"]


def test_keys_of_an_input_method_neither_label_nor_submit(review, exported):
    """Field fault 7."""
    card = review([response()])

    def compose(element):
        for key in ("Enter", " ", "1", "a"):
            for sign in ({"isComposing": True}, {"keyCode": 229}):
                element.dispatch_event("keydown", {"key": key, **sign})

    compose(card.page.locator("body"))
    card.press("p")
    card.type("bei")
    compose(card.page.get_by_label("Answer point", exact=True))
    expect(card.page.get_by_role("dialog")).to_be_visible()
    card.saved()
    assert (exported("labels"), len(exported("gold")[0]["answer_points"])) == ([], 1)


def test_spans_and_quotes_count_code_points(review, exported):
    """Field fault 8."""
    text = "😀 👨‍👩‍👧 𠮷\r\nkept"
    card = review([response(answer="😀 👨‍👩‍👧 𠮷 is so [1] here.", retrieved=[chunk("a", text)])])
    assert card.item.locator(".cite").text_content() == "[1]"
    card.press("1")
    card.saved()
    assert exported("gold")[0]["evidence"][0]["quote"] == text


def test_users_text_loses_no_character_and_loads_nothing(review):
    """Field fault 10."""
    markdown = "| A | B |\n|---|---|\n| 1 | 2 |\n- item\n```\nx = 1\n```"
    rows = [chunk("a", HOSTILE, title=HOSTILE), chunk("b", markdown)]
    fields = {"question": HOSTILE, "answer": HOSTILE, "claims": [HOSTILE], "answer_points": [HOSTILE]}
    card = review([response(**fields, ground_truth_answer=HOSTILE, retrieved=rows)])
    assert card.question.text_content() == HOSTILE
    for selector in (".aside", ".chunk", ".claim", ".point"):
        assert card.page.locator(f"{selector} .text").first.text_content() == HOSTILE
    assert card.page.locator(".card img, .card .text b, .katex").count() == 0
    expect(card.row("evidence", 1).locator("td")).to_have_text(["A", "B", "1", "2"])
    expect(card.row("evidence", 1).locator("pre")).to_contain_text("x = 1")


def test_chunks_and_claims_that_differ_slightly_keep_their_own_labels(review, exported):
    """Field fault 26."""
    rows = [chunk("a", text, chunk_id="same") for text in ("保留三十天", "保留六十天")]
    card = review([response(answer="是的。是的。", retrieved=rows)])
    card.press("z", "c", "z", "c")
    card.saved()
    [line] = exported("reviews")
    assert [row["label"] for row in line["retrieved"]] == ["relevant", "irrelevant"]
    assert [claim["support"] for claim in line["claims"]] == ["supported", "unsupported"]
    assert values(line["labels"], "refusal") == {}


@pytest.mark.parametrize(
    ("locale", "scheme", "finish"), [("en-US", "light", "Finish"), ("zh-CN", "dark", "完成")]
)
def test_the_card_follows_the_browser_and_fits_one_screen(demo, serve, visit, locale, scheme, finish):
    server = serve(project=demo(locale[:2]))
    card = Card(visit(server.link, locale=locale, color_scheme=scheme), server).ready()
    for part in (
        card.page.get_by_role("button", name=finish),
        card.row("correctness"),
        card.row("coverage", 2),
    ):
        expect(part).to_be_in_viewport(ratio=0.99)
    assert card.page.evaluate("document.scrollingElement.scrollHeight <= innerHeight")
    assert card.page.get_by_test_id("stMain").evaluate("main => main.scrollHeight <= main.clientHeight")
    colour = card.page.locator(".card").evaluate("card => getComputedStyle(card).color")
    assert (int(colour[4:].split(",")[0]) > 128) == (scheme == "dark")
