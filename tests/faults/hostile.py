"""Text that would act if anything took it for more than text."""

ESCAPES = "\x1b]0;title\x07\x1b[2J\x9b31m\x08\u202e"
MARKUP = (
    '<b>bold</b><img src=x onerror=alert(1)><script>alert(2)</script>"\' onload="x '
    "![pic](/tracker.png) [link](/there) `code` | $a$ [/red] {0} {{7*7}} %s"
)
SQL = "'); DROP TABLE labels.label_history; -- $1 ?"


def hostile(text):
    """A formula starts a cell, so it comes first. The text stays, to keep names apart."""
    return f"{'=+@'[len(text) % 3]}1+cmd|calc!A1 {MARKUP} {SQL} {ESCAPES} {text}"
