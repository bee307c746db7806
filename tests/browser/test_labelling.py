import json

from playwright.sync_api import expect

from tests.browser.card import values
from tests.support import chunk, full_labels, read_lines, response

TEN = "abcdefghij"


def test_the_standard_item_takes_six_keys(review, exported):
    fields = {"docs": TEN, "answer": "One. Two. Three. Four. Five.", "answer_points": ["P1", "P2", "P3"]}
    card = review([response(**fields)])
    card.press("1", "3", "a", "d", "m", "Enter")
    expect(card.page.get_by_test_id("ending")).to_be_visible()
    card.saved()
    [done] = exported("reviews")
    assert [row["label"] for row in done["retrieved"]] == [
        "relevant",
        "irrelevant",
        "relevant",
        *["irrelevant"] * 7,
    ]
    assert {claim["support"] for claim in done["claims"]} == {"supported"}
    assert (done["finished"], done["causes"], done["correctness"]) == (True, ["incomplete"], "correct")
    assert [line["kind"] for line in done["labels"] if not line.get("bulk")] == [
        "evidence",
        "evidence",
        "cause",
    ]


def test_northwind_from_keyboard_to_export(project, public_data, review):
    project.import_files([public_data / "northwind" / name for name in ("questions.jsonl", "baseline.jsonl")])
    card = review()
    made = {}
    for _ in range(20):
        id_ = card.item.locator(".question .id").inner_text()
        card.press("1", "e", "a")
        while card.item.locator(".row.wanted").count():
            card.press("x")
        rows = card.item.locator('.row:not([data-value=""], [data-kind="answerable"])')
        made[id_] = sorted(
            rows.evaluate_all("rows => rows.map(row => [row.dataset.kind, row.dataset.value])")
        )
        card.press("Enter")
    card.saved()
    card.go_to_page("Results")
    expect(card.page.get_by_text("20 of 198 reviewed")).to_be_visible()
    expect(card.page.get_by_test_id("stMetric").filter(has_text="Claims supported")).to_contain_text("1.000")
    assert project.metrics()["metrics"]["faithfulness"]["sample"] == "random"
    card.go_to_page("Export")
    with card.page.expect_download() as download:
        card.page.get_by_role("link", name="labels.jsonl").click()
    labels = read_lines(download.value.path())
    assert len(made) == 20
    assert {id_: sorted([x["kind"], x["value"]] for x in labels if x["id"] == id_) for id_ in made} == made


def test_the_bulk_key_leaves_alone_what_needs_a_person(review, exported):
    card = review([response(answer="Yes [1]. No [7].", relevant_doc_ids=["b", "z"])])
    expect(card.row("support", 1)).to_contain_text("not retrieved")
    expect(card.row("evidence", 1)).to_contain_text("Gold document")
    expect(card.item.locator(".missed")).to_contain_text("z")
    card.press("Shift+Digit3", "a", "Enter")
    expect(card.page.get_by_test_id("message")).to_contain_text("Still open: 2")
    card.saved()
    assert values(exported("labels"), "evidence") == {"a#1": "irrelevant", "c#1": "partial"}
    assert values(exported("labels"), "citation") == {"Yes [1].": "right"}
    assert not exported("reviews")[0]["finished"]


def test_refusals_and_their_outcome_in_plain_words(review, exported):
    card = review([response(answer="I don't know.", answerable=False)])
    outcome = card.page.get_by_test_id("outcome")
    card.press("a")
    card.shows("refusal", 0, "")
    card.press("e")
    expect(outcome).to_have_text("Should have refused")
    card.press("r")
    expect(outcome).to_have_text("Rightly refused")
    card.press("1", "a")
    expect(outcome).to_have_text("Should have answered")
    labels = values(exported("labels"))
    assert (labels["support", "I don't know."], labels["coverage", "35 days"]) == ("no_claim", "missing")


def test_the_mouse_does_what_the_keys_do(review, exported):
    card = review(
        [response(answer="Yes [3].", retrieved=[chunk(doc, "Long. " * 200 + doc) for doc in "abc"])]
    )
    card.item.locator(".cite").click()
    expect(card.row("evidence", 2).locator("header")).to_be_in_viewport()
    card.row("evidence", 2).get_by_role("button", name="Relevant", exact=True).click()
    card.row("support").hover()
    card.row("support").get_by_role("button", name="Link").click()
    card.row("evidence", 2).locator(".text").click()
    card.row("correctness").get_by_role(
        "button", name="Wrong"
    ).dblclick()  # It must not clear the value again.
    card.page.get_by_role("button", name="The rest is fine").click()
    card.press("Enter")
    expect(card.page.get_by_test_id("ending")).to_be_visible()
    card.saved()
    [done] = exported("reviews")
    assert (done["claims"][0]["links"], done["correctness"], done["finished"]) == (["c#1"], "wrong", True)


def test_points_are_added_edited_and_made_from_the_reference(review, exported):
    """Field fault 26: points of equal length keep their own controls."""
    card = review([response(answer_points=[], ground_truth_answer="保留三十天。保留六十天。")])
    card.press("q", "z", "c", "p")
    card.type("每晚运行")
    card.press("Enter", "x", "ArrowUp", "w")
    card.type("一次")
    card.press("Enter")
    card.shows("coverage", 2, "")
    card.press("v")
    card.saved()
    expected = {"保留三十天。": "covered", "保留六十天。": "missing", "每晚运行一次": "contradicted"}
    assert values(exported("labels"), "coverage") == expected
    card.press("u", "u")
    card.shows("coverage", 2, "partial")
    assert [point["text"] for point in exported("gold")[0]["answer_points"]][2] == "每晚运行"


def test_undo_back_skip_flag_jump_and_filter(review, exported):
    card = review([response(f"q{n}", type="odd" if n % 2 else "even") for n in range(4)])
    first = card.question.inner_text()
    card.press("1", "a", "Enter")
    second = card.question.inner_text()
    card.press("u", "u")
    expect(card.question).to_have_text(first)
    card.shows("evidence", 1, "")
    card.shows("evidence", 0, "relevant")
    card.press("a", "Enter", "f", "s", "ArrowLeft")
    expect(card.question).to_have_text(second)
    card.press("s")
    for _ in range(2):  # These two may still be on their way, and keys do nothing without an item.
        card.ready().press("1", "a", "Enter")
    expect(card.question).to_have_text(second)
    expect(card.page.get_by_test_id("progress")).to_have_text("3 of 4 reviewed")
    card.press("g")
    card.type(first[-6:])
    card.press("Enter")
    expect(card.question).to_have_text(first)
    card.press("h")
    card.page.get_by_label("Show", exact=False).last.select_option("flagged")
    card.press("Enter")
    expect(card.question).to_have_text(second)
    card.press("h")
    card.page.locator("select").nth(1).select_option("all")
    card.page.locator("select").nth(2).select_option(json.dumps(["type", "odd"], separators=(",", ":")))
    card.page.get_by_role("button", name="Apply").click()
    expect(card.page.get_by_test_id("progress")).to_contain_text("of 2 reviewed")
    assert all(line["seconds"] > 0 for line in exported("reviews"))


def test_carried_labels_are_filled_in_and_marked(load, review):
    load([response()])
    load(full_labels(), "labels")
    load([response(docs="ad")], "next")
    card = review()
    card.shows("evidence", 0, "relevant")
    expect(card.row("evidence", 0)).to_contain_text("carried from base")
    card.shows("evidence", 1, "")


def test_two_hundred_items_in_a_row(project, review):
    """Field fault 28."""
    card = review([response(f"q{n}") for n in range(200)])
    for _ in range(200):
        card.question.wait_for()
        card.press("1", "a", "Enter")
    expect(card.page.get_by_test_id("ending")).to_contain_text("All reviewed")
    assert project.status()["items"] == {"total": 200, "finished": 200}
