"""Mounting the card. It draws and sends; the rules that it follows come from here as data."""

from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st
from pydantic_core import to_json

from annotator.model.people import DISPUTES, QUEUE
from annotator.model.questions import TAGS
from annotator.project import guidelines, queues, reviewing, runs, splitting, suggesting, triaging
from annotator.review.cards import Card
from annotator.review.expectations import rule_tables
from annotator.ui.cause_guides import CAUSE_GUIDES
from annotator.ui.language import translations
from annotator.ui.titles import field_title
from annotator.ui.visit import Visit, language, t, task_name
from annotator.ui.vocabulary import KINDS, ORDERS, OUTCOMES, STAGES

CARD_FOLDER = Path(__file__).parent / "card"

# The card's modules are served as files. The loader requests them all at once, not one import after another.
_LOADER = """
export default function (component) {
  const [given] = component.data;
  const load = (name) => import(new URL(`${given.base}card/${name}`, location.origin).href);
  MODULES.forEach(load);
  const mounted = load(`${given.module}.js`).then((module) => module.mount(component.parentElement, given));
  return () => mounted.then((unmount) => unmount());
}
"""


def card_modules() -> list[str]:
    return sorted(path.relative_to(CARD_FOLDER).as_posix() for path in CARD_FOLDER.rglob("*.js"))


@cache
def _component() -> Any:
    styles = "\n".join(path.read_text(encoding="utf-8") for path in sorted(CARD_FOLDER.glob("styles/*.css")))
    # The styles are nested under one class. A shadow root would not do: browsers disagree on selected text in one.
    return st.components.v2.component(
        "review_card",
        js=_LOADER.replace("MODULES", to_json(card_modules()).decode()),
        css=f".annotator {{\n{styles}}}",
        isolate_styles=False,
    )


def show_card(
    visit: Visit, run: str, question_id: str | None, asked: dict[str, Any] | None, saw_suggestions: bool
) -> None:
    is_queue, is_run = run.startswith(QUEUE), not run.startswith((QUEUE, DISPUTES))
    # The card's calls and unsent events must still find the run if it is renamed meanwhile.
    name = run.removeprefix(DISPUTES)
    permanent = run if is_queue else run.removesuffix(name) + runs.permanent_name(visit.project, name)
    _mount(
        visit,
        "main",
        {
            "run": permanent,
            "runName": name,
            "runs": [
                [permanent if task == run else task, task_name(task)]
                for task in dict.fromkeys([*queues.work(visit.project, visit.reviewer), run])
            ],
            "isQueue": is_queue,
            "isBlind": is_queue or not visit.project.is_owner,
            "isAdjudication": run.startswith(DISPUTES),
            "splits": list(splitting.splits(visit.project)) if is_run else [],
            "hasSuggestions": is_run
            and visit.project.is_owner
            and bool(suggesting.suggested(visit.project, run)),
            "sawSuggestions": saw_suggestions,
            "startAt": question_id,
            "asked": asked,
        },
    )


def show_preview(visit: Visit, card: Card) -> None:
    """The card as it will look, without its controls."""
    _mount(visit, "preview", {"card": card})


def show_finder(visit: Visit, question_id: str) -> None:
    """The card's evidence finder, for a question with no run."""
    [card] = reviewing.cards(visit.project, "", [question_id], visit.reviewer)
    _mount(visit, "editor", {"run": "", "card": card})


def _mount(visit: Visit, module: str, module_settings: dict[str, Any]) -> None:
    kinds = {
        kind: {
            "name": t(words.name),
            "ask": t(words.ask),
            "values": [
                {"id": v.id, "tone": v.tone, "name": t(v.name), "guide": t(v.guide), "example": t(v.example)}
                for v in words.values
            ],
        }
        for kind, words in KINDS.items()
    }
    settings = {
        "base": "/" + "".join(f"{part}/" for part in st.get_option("server.baseUrlPath").split("/") if part),
        "guidelines": guidelines.guidelines(visit.project),
        "scope": f"{visit.project.id}/{visit.reviewer}",
        "module": module,
        "splits": [],
        "language": language(),
        "translations": translations(language()),
        "kinds": kinds,
        "causes": [
            {"id": cause["id"], "name": t(cause["name"]), "stage": t(STAGES[cause["stage"]])}
            | dict(zip(("guide", "example"), map(t, CAUSE_GUIDES.get(cause["id"], ())), strict=False))
            for cause in triaging.causes(visit.project)
        ],
        "orders": {order: t(name) for order, name in ORDERS.items()},
        "tags": {name: field_title(name) for name in TAGS},
        "outcomes": {id_: {"name": t(name), "tone": tone} for id_, (name, tone) in OUTCOMES.items()},
        "rules": rule_tables(),
    }
    # Given a dict, Streamlit would load pandas to look for a DataFrame in it. A list is passed on as it is.
    _component()(key=module, data=[settings | module_settings])
