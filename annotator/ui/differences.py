"""Two texts with their differences marked."""

import html
import re
from difflib import SequenceMatcher

# Words where a language has spaces, and characters where it has none.
_TOKEN = re.compile(r"[A-Za-z0-9]+|\s+|.", re.DOTALL)
LONGEST = 4000


def marked(before: str, after: str) -> tuple[str, str]:
    """As HTML."""
    old, new = _TOKEN.findall(before), _TOKEN.findall(after)
    left, right = [], []
    for change, a, b, c, d in SequenceMatcher(
        None, old, new, autojunk=len(old) + len(new) > LONGEST
    ).get_opcodes():
        gone, added = html.escape("".join(old[a:b])), html.escape("".join(new[c:d]))
        left.append(gone if change == "equal" or not gone else f"<del>{gone}</del>")
        right.append(added if change == "equal" or not added else f"<ins>{added}</ins>")
    return f'<div class="answer">{"".join(left)}</div>', f'<div class="answer">{"".join(right)}</div>'
