"""import-linter sees Streamlit as one module, so this test tells its public names from its internals."""

import re

import pytest

from tests.support import ROOT

INTERNALS = re.compile(
    r"""\bstreamlit\.(?!typing\b)\w  # A module other than its public types, or a file of the package
    | \bfrom\ streamlit\ import
    | \bst\.(_|(runtime|web|config|elements|proto)\b)
    | /_stcore""",
    re.VERBOSE,
)


def test_one_file_uses_streamlits_internals():
    sources = [path for pattern in ("*.py", "*.js") for path in (ROOT / "annotator").rglob(pattern)]
    users = [path.name for path in sources if INTERNALS.search(path.read_text(encoding="utf-8"))]
    assert users == ["streamlit_internals.py"]


@pytest.mark.parametrize(
    "line",
    ["from streamlit.runtime import Runtime", "from streamlit import web", "st._config", '"/_stcore/health"'],
)
def test_each_way_in_is_noticed(line):
    assert INTERNALS.search(line)
