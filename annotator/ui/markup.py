"""Users' text in Streamlit's Markdown, and tables made of it."""

import math
import re

import streamlit as st

# A joiner breaks up what Streamlit replaces after reading the Markdown: links, :emoji: and arrows. It is invisible
# but gets copied, so numbers and names such as recall@5 go without.
_MARKS = re.compile(r"(?P<replaced>[:<>=]|-(?=[->])|@(?!\d+(?![\w.-]))|\.(?!(?<=\d\.)\d))|[!-/:-@\[-`{-~]")


def literal(text: str) -> str:
    """Escapes users' text for the many Streamlit elements that read Markdown."""
    return _MARKS.sub(lambda mark: f"\\{mark[0]}" + "\u2060" * bool(mark["replaced"]), text)


class Markdown(str):
    """Markup of our own, which `show_table` leaves as it is."""


def show_table(rows: list[dict[str, object]]) -> None:
    def cell(value: object) -> str:
        return value if isinstance(value, Markdown) else literal(" ".join(str(value).split()))

    if rows:
        filled = [name for name in rows[0] if any(row[name] != "" for row in rows)]
        lines = [
            map(cell, filled),
            ["---"] * len(filled),
            *([cell(row[name]) for name in filled] for row in rows),
        ]
        # One piece of Markdown. Streamlit's own tables load pandas, and take the browser 0.3 s to draw.
        st.markdown("\n".join(f"| {' | '.join(line)} |" for line in lines))


def choose_page(count: int, size: int, of: object) -> slice:
    """Shows a pager if there is more than one page. It returns to the first page when `of` changes."""
    number = st.pagination(math.ceil(count / size), key=f"page {hash(str(of))}") if count > size else 1
    return slice((number - 1) * size, number * size)
