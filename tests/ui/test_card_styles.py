"""The card's styles are nested in one rule, where older browsers recover badly from a selector that they lack.

Chromium 122 to 130 read a nested `progress::-moz-progress-bar { … }` as a declaration, and dropped the rules after it.
"""

import re

from annotator.ui.card_component import CARD_FOLDER

# Add one only if Chromium 122, Firefox 124 and Safari 17.4 all know it.
KNOWN_EVERYWHERE = {
    *(":disabled", ":empty", ":first-child", ":focus", ":focus-visible", ":focus-within", ":has", ":hover"),
    *(":is", ":last-child", ":not", "::after", "::backdrop", "::before"),
}


def risky_selectors(styles):
    """Only a selector that starts with an element's name can be mistaken for a declaration."""
    selectors = re.findall(r"([^{};]+)\{", re.sub(r"/\*.*?\*/", "", styles, flags=re.DOTALL))
    return [
        selector
        for selector in map(str.strip, selectors)
        if "::-" in selector
        or (selector[0].isalpha() and set(re.findall(r"::?[\w-]+", selector)) - KNOWN_EVERYWHERE)
    ]


def test_no_rule_has_a_selector_that_some_browser_lacks():
    sheets = sorted(CARD_FOLDER.glob("styles/*.css"))
    assert sheets
    assert [found for sheet in sheets for found in risky_selectors(sheet.read_text(encoding="utf-8"))] == []


def test_the_check_finds_a_vendor_selector_and_a_new_one():
    styles = (
        "a:hover { top: 0; } progress::-moz-progress-bar { top: 0; } /* b:x {} */ select:open { top: 0; }"
    )
    assert risky_selectors(styles) == ["progress::-moz-progress-bar", "select:open"]
