from playwright.sync_api import expect

from tests.browser.card import Card, values
from tests.project.test_inbox import log
from tests.support import chunk, response

DOCUMENT = "# 值班\r\n😀 👨‍👩‍👧 𠮷野家的**备份**保留三十五天。\r\n| 项目 | 天数 |\r\n|---|---|\r\n| 日志😀 | 九十天 |"
SELECT = """(box, [first, last]) => {
  const walker = document.createTreeWalker(box, NodeFilter.SHOW_TEXT), nodes = [];
  while (walker.nextNode()) nodes.push(walker.currentNode);
  const [start, end] = [first, last].map((word) => nodes.find((node) => node.data.includes(word)));
  getSelection().setBaseAndExtent(start, start.data.indexOf(first), end, end.data.indexOf(last) + last.length);
}"""


def test_writing_a_question_and_quoting_evidence_that_no_run_retrieved(load, serve, visit, exported):
    """Field fault 8 too."""
    load([{"doc_id": "ops", "text": DOCUMENT}, {"doc_id": "hr", "text": "年假五天。"}], "corpus")
    load([response()])
    server = serve()
    page = visit(server.link)
    card = Card(page, server).ready()
    card.go_to_page("Questions")
    page.get_by_role("button", name="Write a question").click()
    page.get_by_label("Question", exact=True).fill("备份保留多久？")
    page.get_by_label("Answer point 1").fill("三十五天")
    page.get_by_role("button", name="Save").click()
    expect(page.locator(".hit").first).to_contain_text("备份")
    page.get_by_label("Search the knowledge base").fill("野家")
    expect(page.get_by_text("Search results")).to_be_visible()
    for words in (["野家", "五天"], ["九十", "九十天"]):
        page.locator(".reading .text").evaluate(SELECT, words)
        page.get_by_role("button", name="Mark as gold quote").click()
    page.get_by_label("The point that it proves").first.select_option("三十五天")
    card.saved()
    evidence = exported("gold")[1]["evidence"]
    assert [(each["quote"], each.get("point")) for each in evidence] == [
        ("九十天", None),
        ("野家的**备份**保留三十五天", "三十五天"),
    ]
    assert all(DOCUMENT[each["start"] : each["end"]] == each["quote"] for each in evidence)


def test_gold_from_the_card(load, review, exported):
    load([{"doc_id": "ops", "text": "Backups are kept for 35 days.", "updated_at": "2026-03-01"}], "corpus")
    card = review([response(retrieved=[chunk("a", "😀 Nightly at one.")])])
    card.press("/")
    card.type("backups")
    expect(card.page.get_by_text("Search results")).to_be_visible()
    card.press("Enter", "n")
    card.saved()
    assert (exported("gold")[0]["searched_in_vain"], values(exported("labels"), "answerable")) == (
        "backups",
        {None: "no"},
    )
    card.press("/")
    card.type("ops")
    expect(card.page.locator(".reading mark")).to_contain_text("35 days")
    card.press("Enter", "g")
    expect(card.page.locator(".golds .chunk")).to_have_count(1)
    card.press("Escape", "=")
    expect(card.item.locator(".missed")).to_contain_text("Gold, not retrievedops · 2026-03-01")
    card.row("evidence").locator(".text").evaluate(SELECT, ["Nightly", "Nightly"])
    card.press("Space")
    card.shows("evidence", 0, "relevant")
    card.saved()
    [line] = exported("gold")
    assert (line["answerable"], line["regression"], line["relevant_doc_ids"]) == (True, True, ["ops", "a"])
    assert (line["evidence"][1]["start"], line["evidence"][1]["end"]) == (2, 9)


def test_undo_in_the_finder(load, review, exported):
    load([{"doc_id": "ops", "text": "Backups are kept for 35 days."}], "corpus")
    card = review([response()])
    golds = card.page.locator(".golds .chunk")
    card.press("/")
    card.type("backups")
    expect(card.page.locator(".reading mark")).to_contain_text("35 days")
    card.press("Enter", "g")
    golds.get_by_role("button", name="Remove").click()
    for count in (1, 0):
        card.press("u")
        expect(golds).to_have_count(count)
        card.saved()
        assert len(exported("gold")[0]["evidence"]) == count


def test_the_inbox_by_keyboard(load, serve, visit, exported):
    load([log("Fine?"), log("Broken?", "thumbs_down"), log("Spam?")], "logs")
    page = visit(serve().link.replace("/?", "/inbox?"))
    for question, key in (("Broken?", "a"), ("Fine?", "x"), ("Spam?", "u"), ("Fine?", "a"), ("Spam?", "e")):
        expect(page.get_by_test_id("question")).to_have_text(question)
        page.wait_for_timeout(200)
        page.keyboard.press(key)
    expect(page.get_by_label("Question", exact=True)).to_have_value("Spam?")
    assert [line["question"] for line in exported("gold")] == ["Fine?", "Broken?"]
