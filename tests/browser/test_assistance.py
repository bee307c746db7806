import re

from playwright.sync_api import expect

from tests.browser.card import values
from tests.scripted_llm import Reply, ScriptedLLM
from tests.support import chunk, full_labels, response

FILLER = "\n".join(f"Line {n} is about printers and paper." for n in range(60))
CHUNKS = [
    chunk("a", FILLER),
    chunk("b", f"{FILLER}\n😀 **Note**. Backups last 35 days at most. Printers jam."),
    chunk("c", "| Backups | Days |\n|---|---|\n| Backups of laptops | 7 |"),
    chunk("d", "打印机在二楼。𠮷田负责备份，备份每晚两点运行。"),
]
ITEM = response(answer="Backups last 35 days [9]. 备份每晚两点运行。It costs 120 euros.", retrieved=CHUNKS)


def highlights(card, text):
    card.page.wait_for_function(
        "text => [...(CSS.highlights.get('likeliest') ?? [])].join('') === text", arg=text
    )
    return card.page.evaluate(
        """() => {
            const [range] = CSS.highlights.get('likeliest'), { left, top, height } = range.getClientRects()[0];
            return document.elementFromPoint(left + 2, top + height / 2).contains(range.startContainer);
        }"""
    )


def test_the_finder_shows_evidence_and_links_only_on_request(review, exported):
    card = review([ITEM])
    expect(card.item.locator(".unbacked")).to_have_text(["120"])
    card.press(".")
    assert highlights(card, "Backups last 35 days at most.")
    card.press("]")
    expect(card.item.get_by_role("button", name="link chunk 3")).to_be_visible()
    card.press("[", "Shift+Z", "ArrowDown")
    assert highlights(card, "𠮷田负责备份，备份每晚两点运行。")
    card.press("z", ".")
    assert highlights(card, "Backups last 35 days [9].")
    card.saved()
    support = [line for line in exported("labels") if line["kind"] == "support"]
    assert [(line["value"], line.get("links")) for line in support] == [
        ("supported", ["b#1"]),
        ("supported", None),
    ]


def test_a_button_suggests_and_labels_record_a_shown_verdict(project, review, exported):
    card = review([response()])
    card.press("1")
    card.saved()
    card.go_to_page("Assist")
    card.page.get_by_role("button", name="Start").first.click()
    expect(card.page.get_by_text("New suggestions")).to_be_visible()
    card.go_to_page("Review")
    expect(card.ready().item).not_to_contain_text("Suggested")

    card.go_to_page("Assist")
    card.page.get_by_text("Show suggested verdicts").click()
    while not project.shows_verdicts():
        card.page.wait_for_timeout(50)
    card.go_to_page("Review")
    expect(card.ready().row("refusal")).to_contain_text("Suggested: Answered")
    card.press("e")
    card.saved()
    assert {line["kind"]: line.get("suggestion_shown") for line in exported("labels")} == {
        "evidence": None,
        "refusal": True,
    }


def test_a_scorecard_opens_the_cases_that_differ(project, load, review, exported):
    load([response("q1"), response("q2")])
    load(full_labels("q2"), "labels")
    project.suggest("base")
    card = review()
    card.go_to_page("Assist")
    card.page.get_by_role("tab", name="Against your labels").click()
    card.page.get_by_role("combobox", name="Show where they differ").click()
    card.page.get_by_role("option", name="Claims").click()
    expect(card.page.get_by_text("They run nightly")).to_be_visible()
    card.page.get_by_role("button", name="Open them on the card").click()
    expect(card.question).to_have_text("What about q2?")
    card.press("r")
    card.saved()
    assert values([line for line in exported("labels") if line.get("suggestion_shown")]) == {
        ("refusal", None): "refused"
    }


def test_a_model_is_named_counted_and_its_drafts_accepted(review, exported):
    card = review([response(answer_points=[], ground_truth_answer="Backups last 35 days.")])
    page = card.page
    with ScriptedLLM() as server:
        card.go_to_page("Assist")
        page.get_by_role("tab", name="Models").click()
        page.get_by_label("Model", exact=True).fill("m")
        page.get_by_label("Address").fill(server.url)
        page.get_by_role("button", name="Add").click()
        expect(page.get_by_role("button", name="Remove")).to_be_visible()
        page.get_by_role("tab", name="Drafts").click()
        page.get_by_role("button", name="Count the calls").first.click()
        expect(page.get_by_role("dialog")).to_contain_text("calls")
        assert server.requests == []
        page.get_by_role("button", name="Send").click()
        expect(page.get_by_text("now wait in the Inbox")).to_be_visible()
    page.get_by_role("link", name="Open the inbox").click()
    page.get_by_role("button", name="Accept").click()
    expect(page.get_by_text("No candidates are waiting")).to_be_visible()
    card.go_to_page("Review")
    expect(card.ready().row("coverage")).to_contain_text("model-written")
    assert exported("gold")[0]["answer_points"][0]["generated"]


def test_a_job_is_stopped_and_keeps_what_it_finished(project, review):
    card = review([response(f"q{n}") for n in range(200)])
    page = card.page
    with ScriptedLLM() as server:
        server.rule = lambda _: Reply(delay=0.2)
        project.add_judge("m", server.url)
        at_first = project.suggest(using="llm", dry_run=True)["planned"]["calls"]
        card.go_to_page("Assist")
        page.get_by_role("button", name="Count the calls").click()
        page.get_by_role("button", name="Send").click()
        expect(page.get_by_text(re.compile(r"^[1-9]\d* / 200"))).to_be_visible()
        page.get_by_role("button", name="Stop").click()
        expect(page.get_by_text("What was finished is kept")).to_be_visible()
    assert 0 < project.suggest(using="llm", dry_run=True)["planned"]["calls"] < at_first
