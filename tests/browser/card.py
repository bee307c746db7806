from urllib.parse import urlencode

from playwright.sync_api import expect


class Card:
    def __init__(self, page, server):
        self.page, self.server = page, server
        self.item = page.locator(".item:not(.offstage)")
        self.question = page.get_by_test_id("question")
        self.state = page.get_by_test_id("save-state")
        self.unsaved = page.get_by_test_id("unsaved")

    def ready(self):
        expect(self.question).to_be_visible()
        return self

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def type(self, text, delay=0):
        self.page.keyboard.type(text, delay=delay)

    def saved(self):
        expect(self.state).to_have_attribute("data-pending", "0")

    def row(self, kind, index=0):
        return self.item.locator(f'.row[data-kind="{kind}"][data-index="{index}"]')

    def choose(self, kind, index, name):
        self.row(kind, index).get_by_role("button", name=name, exact=True).click()

    def shows(self, kind, index, value):
        expect(self.row(kind, index)).to_have_attribute("data-value", value)

    def open(self, **query):
        self.page.goto(f"{self.server.url}/?{urlencode(query)}")
        return self.ready()

    def reload(self):
        self.page.reload()
        return self.ready()

    def go_to_page(self, name):
        self.page.get_by_role("link", name=name, exact=True).click()


def values(labels, kind=None):
    """Exported labels by kind and target, or those of one kind by target."""
    if kind:
        return {line.get("target"): line["value"] for line in labels if line["kind"] == kind}
    return {(line["kind"], line.get("target")): line["value"] for line in labels}
