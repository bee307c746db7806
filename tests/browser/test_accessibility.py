import os

import pytest
from playwright.sync_api import expect

from tests.browser.card import Card
from tests.support import ROOT

DIALOGS = {"?": "help", "h": "filter", "g": "jump", "d": "causes", "p": "point", "/": "finder"}


@pytest.fixture(scope="session")
def axe():
    path = ROOT / "node_modules" / "axe-core" / "axe.min.js"
    if not path.exists():
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("No axe-core. Install it with npm install.")
    return path.read_text(encoding="utf-8")


def faults(page):
    report = page.evaluate("axe.run({resultTypes: ['violations']})")
    assert "color-contrast" in {rule["id"] for rule in report["passes"]}
    return [
        f"{rule['id']}: {node['target']} {node['failureSummary']}"
        for rule in report["violations"]
        for node in rule["nodes"]
        if node["impact"] in ("serious", "critical")
    ]


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("language", ["en-US", "zh-CN"])
def test_axe_finds_nothing_serious_on_the_card(axe, demo, serve, visit, language, scheme):
    server = serve(project=demo(language[:2]))
    page = visit(server.link, locale=language, color_scheme=scheme)
    card = Card(page, server).ready()
    page.evaluate(axe)
    # axe takes Streamlit's top bar to cover the whole card, and would then measure no contrast.
    page.add_style_tag(content="[data-testid=stHeader] { display: none !important }")
    expect(page.locator(".item.offstage")).to_be_attached()
    found = {"open": faults(page)}

    card.press("1", "Shift+2", "e", "a")
    card.row("support").locator('[data-value="unsupported"]').click()
    card.row("support").click(position={"x": 4, "y": 4})
    expect(card.item.locator('.row.focused[data-kind="support"]')).to_be_visible()
    card.saved()
    found["labelled, with a claim in focus"] = faults(page)

    for key, name in DIALOGS.items():
        card.press(key)
        expect(page.locator(f"dialog .panel.{name}")).to_be_visible()
        if name == "finder":
            expect(page.locator("dialog .reading mark").first).to_be_visible()
        found[name] = faults(page)
        card.press("Escape")
        expect(page.get_by_role("dialog")).to_be_hidden()
    assert {state: lines for state, lines in found.items() if lines} == {}
