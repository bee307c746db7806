"""Every English sentence that a page can show."""

import ast
import json
import re

from annotator.metrics.registry import all_metrics
from annotator.model.causes import CAUSES
from annotator.review.health import CHECKS
from annotator.ui import titles, vocabulary
from annotator.ui.cause_guides import CAUSE_GUIDES
from tests.support import ROOT

PACKAGE = ROOT / "annotator"


def sentences():
    found = set()
    for path in PACKAGE.rglob("*.py"):
        if path.parent.name != "cli":
            for call in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
                name = isinstance(call, ast.Call) and getattr(call.func, "id", None)
                if name in ("t", "translate", "Message", "AnnotatorError") and isinstance(
                    call.args[0], ast.Constant
                ):
                    found.add(call.args[0].value)
    for path in PACKAGE.rglob("*.js"):
        found |= set(
            map(json.loads, re.findall(r'\bt\(\s*("(?:[^"\\]|\\.)*")', path.read_text(encoding="utf-8")))
        )
    for kind in vocabulary.KINDS.values():
        found |= {kind.name, kind.ask, *(text for value in kind.values for text in value[2:])}
    found |= {name for name, _ in vocabulary.OUTCOMES.values()}
    found |= {*vocabulary.STAGES.values(), *vocabulary.GROUPS.values()}
    found |= {text for cause in CAUSES for text in (cause.name, cause.remedy)} | {
        metric.definition for metric in all_metrics().values()
    }
    found |= {text for texts in CAUSE_GUIDES.values() for text in texts}
    found |= set(vocabulary.FIELD_NAMES.values())
    found |= {*titles.METRICS.values(), *titles.COUNTS.values(), *titles.SUGGESTERS.values()}
    return found | set(CHECKS.values())
