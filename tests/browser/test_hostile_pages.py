from playwright.sync_api import expect

from tests.browser.card import Card
from tests.browser.walk import walk
from tests.faults.hostile import MARKUP, hostile
from tests.stored.filling import fill

# It watches all along, because a page may show something only for a moment.
WATCH = """() => {
    window.acted = [];
    const signs = 'img[src="x"], img[src$="tracker.png"], a[href$="/there"], [onerror], [onload], .katex';
    new MutationObserver(() => acted.push(
        ...[...document.querySelectorAll(signs)].map(node => location.pathname + node.outerHTML)
    )).observe(document.body, {childList: true, subtree: true});
}"""


def test_hostile_text_in_every_field_stays_text_on_every_page(project, tmp_path, serve, visit):
    fill(project, tmp_path, hostile)
    server, fetched = serve(), []
    page = visit(server.link, own_profile=True)
    page.on(
        "request", lambda request: request.url.endswith(("/x", "tracker.png")) and fetched.append(request.url)
    )
    card = Card(page, server).ready()
    expect(card.question).to_contain_text(MARKUP)
    assert page.locator(".card img, .card .text b, .card a[href$='/there']").count() == 0
    page.evaluate(WATCH)
    walk(page)
    assert (set(page.evaluate("acted")), fetched) == (set(), [])
