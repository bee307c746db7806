"""Two texts with their differences marked."""

import html
import re
from difflib import SequenceMatcher

# Texts are compared word by word, or character by character in a language without spaces.
_TOKEN = re.compile(r"[A-Za-z0-9]+|\s+|.", re.DOTALL)
LONGEST = 4000
ALIKE = 0.5


def marked(before: str, after: str) -> tuple[str, str]:
    """Both texts as HTML, with what only one of them has marked."""
    old, new = _TOKEN.findall(before), _TOKEN.findall(after)
    matcher = SequenceMatcher(None, old, new, autojunk=len(old) + len(new) > LONGEST)
    # Very different texts get no marks: nearly everything would be marked, and hard to read.
    changes = matcher.get_opcodes() if matcher.ratio() >= ALIKE else [("equal", 0, len(old), 0, len(new))]
    left, right = [], []
    for change, a, b, c, d in changes:
        gone, added = html.escape("".join(old[a:b])), html.escape("".join(new[c:d]))
        left.append(gone if change == "equal" or not gone else f"<del>{gone}</del>")
        right.append(added if change == "equal" or not added else f"<ins>{added}</ins>")
    return f'<div class="answer">{"".join(left)}</div>', f'<div class="answer">{"".join(right)}</div>'
