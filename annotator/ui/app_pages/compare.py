"""Whether a change helped."""

import streamlit as st

from annotator.metrics.registry import HEADLINES, all_metrics
from annotator.metrics.reports import Change, Comparison
from annotator.metrics.wording import VERDICTS, change_cells
from annotator.project import comparing, measuring, preferences
from annotator.project.runs import baseline, runs
from annotator.ui.assistance import assistance_cells, explain_assistance, wanted_precision
from annotator.ui.blind import show_blind, show_preference, show_question
from annotator.ui.differences import marked
from annotator.ui.links import open_on_card, to_cases
from annotator.ui.markup import Markdown, choose_page, literal, show_table
from annotator.ui.next_steps import offer_import, show_no_fields, show_too_little
from annotator.ui.titles import field_title, metric_cell, metric_option
from annotator.ui.visit import Visit, choose_split, page, t

K = 5
PAGE = 5
_BADGES = {"better": ":green-badge[▲ {}]", "worse": ":red-badge[▼ {}]"}


def show(visit: Visit) -> None:
    if "blind" in st.session_state:
        return show_blind(visit, *st.session_state["blind"])
    names = [run["name"] for run in sorted(runs(visit.project), key=lambda run: not run["is_log"])]
    if len(names) < 2:
        st.title(t("Compare"))
        st.info(
            t(
                "Comparing needs two runs. Change your RAG system, ask the same questions, and import its output."
            )
        )
        offer_import()
        return None
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.title(t("Compare"), width="stretch")
        base = st.selectbox(t("Before"), names, names.index(baseline(visit.project) or names[-2]), width=220)
        others = [run for run in names if run != base]
        new = st.selectbox(t("After"), others, len(others) - 1, width=220)
        split = choose_split(visit)
    _offer_review(visit, base, new, split)
    tabs = st.tabs([t("Metrics"), t("Fixed and broke"), t("By slice")], on_change="rerun")
    for tab, show_tab in zip(tabs, (_show_metrics, _show_questions, _show_slices), strict=True):
        if tab.open:
            with tab:
                show_tab(visit, base, new, split)
    return None


def _offer_review(visit: Visit, base: str, new: str, split: str | None) -> None:
    if not visit.project.is_owner:
        return
    counts = measuring.status(visit.project, new, split=split)["judgements"]
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button(t("Review what changed"), type="primary", disabled=counts["done"] == counts["needed"]):
            st.switch_page(page("review"), query_params={"run": new, "show": "open"})
        if st.button(t("Compare blind")):
            st.session_state["blind"] = base, new, split
            st.rerun()
        st.caption(
            t(
                "Judgements: {carried} carried over, {open} open.",
                carried=counts["carried"],
                open=counts["needed"] - counts["done"],
            )
        )


def _change_row(
    change: Change, link: dict[str, str | None], found: Comparison, metric: str
) -> dict[str, object]:
    before, after, *rest = change_cells(change)
    cells = [
        to_cases(before, found["base"], metric, **link),
        to_cases(after, found["new"], metric, **link),
        *rest,
    ]
    titles = (
        t("Before"),
        t("After"),
        t("Change"),
        t("Relative"),
        t("95% interval"),
        "p",
        t("Wins / ties / losses"),
    )
    verdict = Markdown(_BADGES.get(change["verdict"], "{}").format(t(VERDICTS[change["verdict"]])))
    return {**dict(zip(titles, cells, strict=True)), t("Verdict"): verdict}


def _show_metrics(visit: Visit, base: str, new: str, split: str | None) -> None:
    notes, every = st.container(), st.toggle(t("Every metric"))
    for only in [None] if every else [HEADLINES, None]:
        found = comparing.compare(
            visit.project, base, new, k=[K], split=split, precision=wanted_precision(), only=only
        )
        if shown := {name: change for name, change in found["metrics"].items() if change["n"]}:
            break
    if found["notes"]:
        notes.warning("  \n".join(literal(t(note)) for note in found["notes"]))
    if shown:
        show_table(
            [
                {
                    t("Metric"): metric_cell(name),
                    **_change_row(change, {"split": split}, found, name),
                    **assistance_cells(change, shown.values()),
                }
                for name, change in shown.items()
            ]
        )
        explain_assistance(shown.values(), has_suggestions=False)
    else:
        show_too_little(new)
    show_preference(visit, base, new)
    if found["config"]:
        st.subheader(t("What changed"))
        show_table(
            [
                {t("Setting"): name, t("Before"): a or "–", t("After"): b or "–"}
                for name, (a, b) in found["config"].items()
            ]
        )
    for run, side in ((base, "base"), (new, "new")):
        if given_up := [*found["skipped"][side], *found["failed"][side]]:
            with st.expander(literal(t("Questions that {run} skipped or failed on", run=run))):
                st.text(", ".join(given_up[:2000]))


def _show_questions(visit: Visit, base: str, new: str, split: str | None) -> None:
    found = comparing.compare(visit.project, base, new, split=split, only=[])
    estimates = measuring.metrics(visit.project, base, k=[K], split=split)["metrics"]
    names = [name for name, estimate in estimates.items() if estimate["n"] or name == found["listed_by"]]
    if not names:
        show_too_little(new)
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        metric = st.selectbox(
            t("Metric"), names, names.index(found["listed_by"] or names[0]), metric_option, width=340
        )
        if metric != found["listed_by"]:
            found = comparing.compare(visit.project, base, new, split=split, listed_by=metric, only=[])
        lists = {
            t("Broke: {count}", count=len(found["broke"])): found["broke"],
            t("Fixed: {count}", count=len(found["fixed"])): found["fixed"],
        }
        start = max(lists, key=lambda title: bool(lists[title]))
        ids = lists[st.segmented_control(t("Show"), list(lists), default=start, required=True)]
        if visit.project.is_owner and st.button(t("Open them on the card"), disabled=not ids):
            open_on_card(new, ids)
    for pair in preferences.side_by_side(visit.project, base, new, ids[choose_page(len(ids), PAGE, ids)]):
        with st.container(border=True):
            show_question(pair)
            for column, run, answer in zip(
                st.columns(2), (base, new), marked(*(s["answer"] for s in pair["sides"])), strict=True
            ):
                column.caption(literal(run))
                column.html(answer)


def _show_slices(visit: Visit, base: str, new: str, split: str | None) -> None:
    with st.container(horizontal=True):
        field = st.selectbox(
            t("Slice"), measuring.slice_fields(visit.project, base), format_func=field_title, width=200
        )
        metric = st.selectbox(t("Metric"), list(all_metrics([K])), format_func=metric_option, width=340)
    if field is None:
        show_no_fields()
        return
    found = comparing.compare(visit.project, base, new, by=field, split=split, only=[metric])
    changes = {value: each[metric] for value, each in found["slices"].items() if each[metric]["n"]}
    if not changes:
        show_too_little(new)
        return
    ordered = sorted(changes, key=lambda value: changes[value]["p"] or 1)[:40]
    show_table(
        [
            {
                t("Slice"): v or "–",
                **_change_row(changes[v], {"by": field, "value": v, "split": split}, found, metric),
            }
            for v in ordered
        ]
    )
    st.caption(t("The p-values are corrected for the number of slices."))
