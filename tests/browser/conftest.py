"""The tests share a few browser tabs and one port, so that Streamlit's scripts are fetched and compiled once."""

import itertools
import os
import shutil
from contextlib import ExitStack
from functools import cache
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright

from annotator.project.demo import demo_project
from tests.browser.card import Card
from tests.browser.servers import ForkedServer
from tests.driver import Driver
from tests.support import free_port

expect.set_options(timeout=20_000)

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
VIEWPORT = {"width": 1366, "height": 768}


@pytest.fixture(scope="session")
def chromium():
    """Playwright's launcher, and the options that start the installed Chromium."""
    found = (shutil.which(name) for name in ("chromium", "chromium-browser", "google-chrome"))
    path = os.environ.get("CHROMIUM") or next(filter(None, found), None)
    if not path:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("No Chromium. Install it (apt-get install chromium), or set CHROMIUM to Chrome's path.")
    with sync_playwright() as playwright:
        yield playwright.chromium, {"executable_path": path, "args": QUIET}


@pytest.fixture(scope="session")
def profiles(chromium, tmp_path_factory):
    """`profiles(number, locale)` is a browser profile. They are on disk, since only those keep compiled scripts."""
    launcher, options = chromium
    with ExitStack() as running:

        @cache
        def profile(number, locale):
            folder = tmp_path_factory.mktemp(f"profile-{number}-")
            return running.enter_context(
                launcher.launch_persistent_context(folder, **options, viewport=VIEWPORT, locale=locale)
            )

        yield profile


@pytest.fixture(scope="session")
def browser(profiles):
    return profiles(0, "en-US").browser


@pytest.fixture(scope="session")
def port():
    return free_port()


@pytest.fixture(scope="session")
def demos(tmp_path_factory):
    return cache(lambda language: demo_project(language, tmp_path_factory.mktemp("demo")).path)


@pytest.fixture
def demo(demos, tmp_path):
    """A copy of the demo in that language, for this test to change."""
    return lambda language: Driver(shutil.copytree(demos(language), tmp_path / "demo"))


@pytest.fixture
def serve(project, port):
    with ExitStack() as servers:
        yield lambda *more, project=project: servers.enter_context(ForkedServer(project, port, *more))


def forget_visit(tab, origin):
    tab.goto("about:blank")
    tab.unroute_all()
    tools = tab.context.new_cdp_session(tab)
    tools.send("Storage.clearDataForOrigin", {"origin": origin, "storageTypes": "cookies,local_storage"})
    tools.detach()


@pytest.fixture
def visit(browser, profiles):
    """Opens a link as a new person would. Any script error or request to elsewhere fails the test.

    Ask for `own_profile` to close the tab, go offline, set its clock or add a script. Other options imply it.
    """
    people, problems, cleanup = itertools.count(), [], ExitStack()

    def visit(link, locale="en-US", color_scheme="light", own_profile=False, **options):
        origin = "/".join(link.split("/")[:3])
        if own_profile or options:
            context = browser.new_context(viewport=VIEWPORT, locale=locale, **options)
            page = cleanup.enter_context(context).new_page()
        else:
            [page] = profiles(next(people), locale).pages
            cleanup.callback(forget_visit, page, origin)
        page.emulate_media(color_scheme=color_scheme)
        own = (origin, "blob:", "data:")
        for event, listener in {
            "pageerror": lambda error: problems.append(error.stack),
            "request": lambda request: request.url.startswith(own) or problems.append(request.url),
        }.items():
            page.on(event, listener)
            cleanup.callback(page.remove_listener, event, listener)
        page.goto(link)
        return page

    with cleanup:
        yield visit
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


@pytest.fixture
def open_page(serve, visit):
    """Starts the app and opens one of its pages, such as `runs`."""

    def open_page(path, **query):
        return visit(serve().link.replace("/?", f"/{path}?") + (f"&{urlencode(query)}" if query else ""))

    return open_page
