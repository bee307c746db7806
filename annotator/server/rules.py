"""Who may use each route. A path with no rule is closed to everyone."""

import re
from typing import Literal

# entry: what a page needs to load, which strangers get too where there is a company sign-in to offer.
Rule = Literal["entry", "labelling", "owner", "command", "nobody"]

RULES: dict[str, Rule] = {
    r"/api/call": "command",
    r"/api/card/[^/]+": "labelling",
    r"/api/export/[^/]+": "owner",
    r"/card(/.*)?": "labelling",
    r"/_stcore/(health|host-config|stream)": "entry",
    r"/_stcore/upload_file/.*": "owner",
    r"/_stcore/(metrics|script-health-check|agent/.*|bidi-components/.*)": "nobody",
    r"/(media|component)/.*": "nobody",
    r"/(auth/(login|logout)|oauth2callback)": "entry",
    r"/(static/.*|[\w.-]*)": "entry",
    # From a page's own address, Streamlit first looks for the server there, and needs a plain "not found".
    r"/[\w-]+/_stcore/(health|host-config)": "entry",
}
ROLES: dict[Rule, tuple[str, ...]] = {
    "entry": ("owner", "reviewer", "viewer"),
    "labelling": ("owner", "reviewer"),
    "owner": ("owner",),
}
_PATTERNS = [(re.compile(pattern), rule) for pattern, rule in RULES.items()]


def rule_for(path: str) -> Rule | None:
    return next((rule for pattern, rule in _PATTERNS if pattern.fullmatch(path)), None)
