"""A walk through the whole app."""

from playwright.sync_api import expect

PAGES = (
    "results",
    "triage",
    "compare",
    "runs",
    "questions",
    "inbox",
    "health",
    "assist",
    "team",
    "progress",
    "agreement",
    "import",
    "export",
)


def settle(page):
    """Waits for Streamlit to finish drawing, which must not have failed."""
    page.wait_for_timeout(300)
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    assert page.get_by_test_id("stException").count() == 0, page.url


def walk(page):
    """Every page and tab, none of which may fail."""

    def check():
        settle(page)
        assert page.locator(".katex, [data-testid=stMain] img, [data-testid=stMain] b").count() == 0, page.url

    for path in PAGES:
        page.locator(f'a[href$="/{path}"]').first.click()
        check()
        for tab in page.get_by_role("tab").all()[1:]:
            tab.click()
            check()
