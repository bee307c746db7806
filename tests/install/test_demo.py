"""The demo as a new user meets it: installed in a clean environment, and started in another folder."""

import os
import signal
import tomllib

import pytest
from playwright.sync_api import expect

from tests.browser.card import Card
from tests.browser.conftest import browser, chromium, profiles, visit  # noqa: F401
from tests.browser.walk import walk
from tests.support import ROOT, Server, read_lines

INSTALLED = os.environ.get("ANNOTATOR_INSTALLED")
pytestmark = pytest.mark.skipif(not INSTALLED, reason=".ci/install makes the environments and runs these.")


def background(scheme):
    theme = tomllib.loads((ROOT / ".streamlit" / "config.toml").read_text(encoding="utf-8"))["theme"]
    return f"rgb{tuple(bytes.fromhex(theme[scheme]['backgroundColor'][1:]))}"


@pytest.mark.parametrize(
    ("language", "locale", "review"), [("en", "en-US", "Review"), ("zh", "zh-CN", "审核")]
)
def test_the_demo_has_its_theme_card_and_data(tmp_path, visit, language, locale, review):  # noqa: F811
    """Field fault 28."""
    home, elsewhere = tmp_path / "张三's home [1]", tmp_path / "elsewhere"
    elsewhere.mkdir()
    env = {"HOME": str(home), "XDG_CONFIG_HOME": str(home), "ANNOTATOR_PROJECT": str(elsewhere / "mine")}
    with Server("demo", "--lang", language, program=[INSTALLED], env=env, cwd=elsewhere) as demo:
        # Streamlit's own light theme is white too.
        page = visit(demo.link, locale=locale, color_scheme="dark")
        card = Card(page, demo).ready()
        expect(page.get_by_test_id("stApp")).to_have_css("background-color", background("dark"))
        expect(page.get_by_role("link", name=review, exact=True)).to_be_visible()
        questions = {
            line["id"]: line["question"] for line in read_lines(ROOT / "data" / language / "questions.jsonl")
        }
        expect(card.question).to_have_text(questions[card.item.locator(".question .id").inner_text()])
        gold = page.request.get(demo.url + "/api/export/gold")
        assert len(gold.body().splitlines()) == len(questions)

        def labels():
            return page.request.get(demo.url + "/api/export/labels").body()

        before = labels()
        card.press("1")
        card.saved()
        assert labels() != before
        if language == "zh":
            walk(page)  # Pages import their libraries late, so only opening them shows that none is missing.
        demo.process.send_signal(signal.SIGINT)
        assert demo.process.wait(30) == 0
    assert not any(elsewhere.iterdir())
