"""Running suggesters and drafts, scoring them, and naming the models."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import streamlit as st

from annotator.model.messages import Message
from annotator.project import drafting, runs, suggesting
from annotator.project.judges import (
    add_judge,
    judges,
    remove_judge,
    rubric,
    set_rubric,
    show_verdicts,
    shows_verdicts,
)
from annotator.project.spending import draft_lines, suggestion_lines
from annotator.ui.buttons import once
from annotator.ui.jobs import is_busy, show_job, start_job
from annotator.ui.markup import literal
from annotator.ui.next_steps import offer_page, show_no_run
from annotator.ui.scorecards import show_scorecards
from annotator.ui.titles import suggester_title
from annotator.ui.visit import Visit, choose_run, choose_split, t
from annotator.ui.vocabulary import KINDS


def show(visit: Visit) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.title(t("Assist"), width="stretch")
        run, split = choose_run(visit), choose_split(visit)
    suggest, scores, drafts, models = st.tabs(
        [t("Suggest"), t("Against your labels"), t("Drafts"), t("Models")],
        on_change="rerun",
        key="assist tab",
    )
    if suggest.open:
        with suggest:
            _show_suggesters(visit, run) if run else show_no_run()
    elif scores.open:
        with scores:
            show_scorecards(visit, run, split) if run else show_no_run()
    elif drafts.open:
        with drafts:
            _show_drafts(visit, split)
    else:
        with models:
            _show_models(visit)


def _offer_job(
    key: str, work: Callable[..., Any], lines: Callable[[Any], Iterable[Message]], sends: bool
) -> None:
    """What is sent to a model is counted first, and starts only on a second click."""
    if st.button(t("Count the calls") if sends else t("Start"), key, disabled=is_busy(), width=150):
        _confirm(work, lines) if sends else start_job(lambda progress: lines(work(progress=progress)))


def _confirm(work: Callable[..., Any], lines: Callable[[Any], Iterable[Message]]) -> None:
    plan = list(lines(work(dry_run=True)))

    @st.dialog(t("Send to the model?"))
    def ask() -> None:
        st.markdown("  \n".join(literal(t(line)) for line in plan))
        if st.button(t("Send"), type="primary"):
            start_job(lambda progress: lines(work(progress=progress)))

    ask()


def _offer_models() -> None:
    st.button(
        t("Name a model"), on_click=st.session_state.update, args=[{"assist tab": t("Models")}], width=150
    )


def _row(title: str, about: str) -> Any:
    row = st.container(border=True, horizontal=True, vertical_alignment="center")
    row.markdown(f"**{title}**  \n{about}", width="stretch")
    return row


def _show_suggesters(visit: Visit, run: str) -> None:
    project = visit.project
    st.caption(
        t(
            "A suggester guesses the labels. Its guesses never count as labels, "
            "but they can narrow the intervals and put likely failures first."
        )
    )
    show_job()
    done, models = suggesting.suggested(project, run), [str(judge["model"]) for judge in judges(project)]
    total = next(each["responses"] for each in runs.runs(project) if each["name"] == run)
    about = {
        "lexical": t("Built-in rules on words. Fast, and nothing leaves this machine."),
        "nli": t("A local language model, downloaded once. Slower, and no text leaves this machine."),
        "llm": literal(t("Asks {models}.", models=", ".join(models)))
        if models
        else t("Name a model under Models first."),
    }
    for source, text in about.items():
        with _row(suggester_title(source), text):
            st.caption(
                t("Items done: {done} of {total}", done=done.get(source, 0), total=total), width="content"
            )
            named = source == "nli" and st.text_input(
                t("Model"),
                placeholder=t("Another model, or a folder"),
                label_visibility="collapsed",
                width=220,
            )
            if source == "llm" and not models:
                _offer_models()
            else:
                work = partial(
                    suggesting.suggest, project, run, using=source, model=(named or "").strip() or None
                )
                _offer_job(source, work, suggestion_lines, sends=source == "llm")
    is_shown = shows_verdicts(project)
    st.toggle(
        t("Show suggested verdicts on the card"),
        is_shown,
        on_change=once(show_verdicts, project, not is_shown),
    )
    st.caption(
        t(
            "Best left off: people who see a verdict are no faster, and drift toward it. "
            "Each label records whether one was shown."
        )
    )


def _show_drafts(visit: Visit, split: str | None) -> None:
    project = visit.project
    if not judges(project):
        st.info(t("Name a model under Models first."))
        _offer_models()
        return
    show_job()
    with _row(
        t("Answer points"), t("For questions that have none, from the reference answer or the gold evidence.")
    ):
        _offer_job("points", partial(drafting.draft_points, project, split=split), draft_lines, sends=True)
    with _row(t("Questions"), t("From passages of the corpus, each with its passage as gold.")):
        count = st.number_input(t("How many"), 1, 5000, 20, 10, label_visibility="collapsed", width=130)
        _offer_job("questions", partial(drafting.draft_questions, project, count), draft_lines, sends=True)
    st.caption(t("Drafts wait in the Inbox until a person accepts them, and stay marked as model-written."))
    offer_page("inbox", t("Open the inbox"), part="points")


def _show_models(visit: Visit) -> None:
    project = visit.project
    st.caption(
        t(
            "Questions, chunks and answers are sent to these addresses when you ask for it, except restricted text. "
            "The key is read from the app's environment, and is never stored."
        )
    )
    for judge in judges(project):
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            st.text(" · ".join(filter(None, judge.values())), width="stretch")
            st.button(
                t("Remove"),
                f"remove {judge['model']}",
                on_click=once(remove_judge, project, str(judge["model"])),
            )
    with st.form("judge"), st.container(horizontal=True, vertical_alignment="bottom"):
        model = st.text_input(t("Model"), placeholder="qwen3:8b")
        url = st.text_input(t("Address"), placeholder="http://localhost:11434/v1")
        variable = st.text_input(t("Variable that holds the key"), placeholder="DEEPSEEK_API_KEY")
        if st.form_submit_button(t("Add"), type="primary"):
            add_judge(project, model, url, key_variable=variable)
            st.rerun()
    st.subheader(t("Rubric"))
    wording = rubric(project)
    kind = st.segmented_control(
        t("Label"),
        list(wording),
        default=next(iter(wording)),
        required=True,
        format_func=lambda kind: t(KINDS[kind].name),
        label_visibility="collapsed",
    )
    with st.form(f"rubric {kind}", border=False):
        text = st.text_area(t("Rubric"), wording[kind], height=190, label_visibility="collapsed")
        with st.container(horizontal=True, vertical_alignment="center"):
            if st.form_submit_button(t("Save")):
                set_rubric(project, kind, text)
                st.rerun()
            st.caption(t("Empty it to bring back the built-in wording. A changed rubric is judged again."))
