"""Who may use each route. A path with no rule is closed to everyone."""

import re
from typing import Literal

from annotator.server.streamlit_internals import PAGE_ROUTES, UNUSED_ROUTES, UPLOAD_ROUTE

# "entry" is what a page needs in order to load. With a company sign-in, strangers get it too, to be able to sign in.
Rule = Literal["entry", "labelling", "owner", "command", "nobody"]

RULES: dict[str, Rule] = {
    r"/api/call": "command",
    r"/api/card/[^/]+": "labelling",
    r"/api/export/[^/]+": "owner",
    r"/card(/.*)?": "labelling",
    UPLOAD_ROUTE: "owner",
    **dict.fromkeys(UNUSED_ROUTES, "nobody"),
    **dict.fromkeys(PAGE_ROUTES, "entry"),
    # The pages themselves.
    r"/[\w.-]*": "entry",
}
ROLES: dict[Rule, tuple[str, ...]] = {
    "entry": ("owner", "reviewer", "viewer"),
    "labelling": ("owner", "reviewer"),
    "owner": ("owner",),
}
_PATTERNS = [(re.compile(pattern), rule) for pattern, rule in RULES.items()]


def rule_for(path: str) -> Rule | None:
    return next((rule for pattern, rule in _PATTERNS if pattern.fullmatch(path)), None)
