"""Times every page, a change of filter and the card in a real browser."""

import statistics
from itertools import pairwise

import card
import harness
from inputs import gold_rows

from annotator.model.runs import review_position

PAGES = ("results", "triage", "compare", "runs", "questions", "inbox", "health", "assist")
PAGES += ("team", "progress", "agreement", "import", "export")
CARD_ITEMS = 40
# From a click to the page's last change, once its script has ended and nothing is still loading.
SETTLE_TIMER = """() => {
  let start = 0, last = 0;
  addEventListener("click", (event) => { start = last = event.timeStamp }, true);
  new MutationObserver(() => { last = performance.now() }).observe(document.body, { childList: true, subtree: true });
  window.settled = () => performance.now() - last > 500
    && document.querySelector('[data-test-script-state="notRunning"]')
    && !document.querySelector('[data-testid="stSkeleton"]') && [last - start];
}"""


def seconds_after(page, control):
    control.click()
    [elapsed] = page.wait_for_function("() => settled()", polling=100, timeout=600_000).json_value()
    if page.get_by_test_id("stException").count():
        raise SystemExit(f"{page.url} failed.")
    return round(elapsed / 1000, 2)


def time_card(bench, page, ordered, labelled):
    bench.wait_text(page, f"[q{ordered[labelled]}]")
    page.evaluate(card.SAVE_TIMER)
    painted = [
        card.label_and_move_on(bench, page, f"[q{following}]", gold_rows(number) or (0, 2))
        for number, following in pairwise(ordered[labelled:][: CARD_ITEMS + 1])
    ]
    page.wait_for_timeout(300)
    page.keyboard.press("h")
    page.get_by_role("dialog").get_by_role("combobox").nth(1).select_option("all")
    return {
        "next item, median ms": round(statistics.median(painted), 1),
        "next item, p95 ms": bench.summary(painted)["p95"],
        "key to saved, p95 ms": bench.summary(page.evaluate("saves"))["p95"],
        "card filter": round(bench.time_submit(page, "Enter", f"[q{ordered[0]}]") / 1000, 2),
    }


def time_pages(page):
    page.evaluate(SETTLE_TIMER)
    found = {}
    for visit in ("first", "again"):
        for path in PAGES:
            found[f"{path}, {visit}"] = seconds_after(page, page.locator(f'a[href$="/{path}"]').first)
            for place, tab in enumerate(page.get_by_role("tab").all()[1:] if visit == "again" else (), 2):
                found[f"{path}, tab {place}"] = seconds_after(page, tab)
            for place, part in enumerate(page.get_by_role("radio").all()[1:] if path == "team" else (), 2):
                found[f"team, part {place}"] = seconds_after(page, part)
            if (path, visit) == ("questions", "again"):
                page.get_by_role("combobox", name="Filter by").click()
                found["questions filter"] = seconds_after(page, page.get_by_role("option", name="type"))
                found["question editor"] = seconds_after(page, page.get_by_role("button", name="[q").first)
    # A click on a chart opens the cases in the same tab.
    seconds_after(page, page.locator('a[href$="/runs"]').first)
    found["cases"] = seconds_after(page, page.locator('[aria-roledescription="point"]').first)
    return found


def time_app(bench, shape, folder):
    ordered = sorted(range(shape.items), key=lambda number: review_position(f"q{number}"))
    with (
        bench.browser() as page,
        harness.served("--project", folder, "--port", bench.free_port()) as (process, link),
    ):
        page.add_init_script(card.KEY_CLOCK)
        page.goto(f"{link}&run=run-0")
        found = time_card(bench, page, ordered, shape.labelled)
        found["reviewing MB"] = bench.rss_mb(process)
        return found | time_pages(page) | {"after every page MB": bench.rss_mb(process)}
