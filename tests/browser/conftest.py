import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.card import Card

expect.set_options(timeout=20_000)

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@pytest.fixture(scope="session")
def browser():
    found = (shutil.which(name) for name in ("chromium", "chromium-browser", "google-chrome"))
    path = os.environ.get("CHROMIUM") or next(filter(None, found), None)
    if not path:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("No Chromium. Install it (apt-get install chromium), or set CHROMIUM to Chrome's path.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def visit(browser):
    """Opens a link as a new person would. Any script error or request to elsewhere fails the test."""
    contexts, problems = [], []

    def visit(link, **options):
        contexts.append(
            browser.new_context(viewport={"width": 1366, "height": 768}, **{"locale": "en-US", **options})
        )
        page = contexts[-1].new_page()
        own = ("/".join(link.split("/")[:3]), "blob:", "data:")
        page.on("pageerror", lambda error: problems.append(error.stack))
        page.on("request", lambda request: request.url.startswith(own) or problems.append(request.url))
        page.goto(link)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert problems == []


@pytest.fixture
def review(load, serve, visit):
    """Imports rows, starts the app and opens the card."""

    def review(rows=None, **options):
        if rows:
            load(rows)
        server = serve()
        return Card(visit(server.link, **options), server).ready()

    return review
