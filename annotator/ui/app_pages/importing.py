"""Upload, check the mapping on a preview, import."""

import re
from collections import Counter
from dataclasses import replace
from itertools import islice
from pathlib import Path

import streamlit as st
from streamlit.typing import UploadedFile

from annotator.formats.inputs import InputFile
from annotator.formats.mapping import ImportOptions
from annotator.formats.paths import nested_paths
from annotator.formats.rows import KINDS, Notes
from annotator.formats.sources import Source, read_sources, with_masking
from annotator.model.messages import shortened
from annotator.project import importing
from annotator.project.previews import first_cards
from annotator.project.summaries import KIND_NAMES, FileSummary, ImportSummary, summary_lines
from annotator.ui.buttons import once
from annotator.ui.card_component import show_preview
from annotator.ui.markup import literal, show_table
from annotator.ui.next_steps import offer_page
from annotator.ui.titles import field_title
from annotator.ui.visit import Visit, page, t

_OF_A_QUESTION = (
    "id",
    "ground_truth_answer",
    "answer_points",
    "evidence",
    "relevant_doc_ids",
    "type",
    "category",
)
MAPPED = {
    "questions": ("question", *_OF_A_QUESTION),
    "run": ("question", "answer", "retrieved", "retrieved.doc_id", "feedback", "latency_ms", *_OF_A_QUESTION),
    "corpus": ("text", "doc_id", "chunk_id", "title"),
    "labels": (),
}


def show(visit: Visit) -> None:
    st.title(t("Import"))
    if summary := st.session_state.get("imported"):
        return _show_summary(summary)
    st.caption(
        t(
            "Questions, a RAG system's outputs, documents or labels: Excel, CSV, JSON, Parquet, Markdown, or an "
            "export from RAGAS, DeepEval, LlamaIndex, Phoenix and others. Files stay on this server."
        )
    )
    uploads = _choose_files()
    if not uploads:
        st.caption(
            t(
                "A spreadsheet needs one row for each question, with columns for the question, "
                "the system's answer and the retrieved chunks. You will see a preview first."
            )
        )
        return None
    files = [InputFile(Path(re.split(r"[/\\]", upload.name)[-1]), upload.getvalue()) for upload in uploads]
    options = _choose_mapping(files, uploads[0].file_id) if len(files) == 1 else ImportOptions()
    sources = with_masking(read_sources(files, options, Notes()), Counter())
    if problem := next((source.problem for source in sources if source.problem), None):
        st.warning(
            (
                t("Choose above what this file and its columns hold.")
                if len(files) == 1
                else t("Upload this file alone, to say what it holds.")
            )
            + "  \n"
            + literal(t(problem.message))
        )
        return None
    if len(sources) == 1 and (others := ", ".join(sources[0].other_columns[:30])):
        st.caption(literal(t("Columns with no role above, kept as extra fields: {columns}.", columns=others)))
    _offer_import(visit, files, options, sources)
    _show_first(visit, next((source for source in sources if source.kind == "run"), sources[-1]))
    return None


def _choose_files() -> list[UploadedFile]:
    # Streamlit's own words in the box are English only, so `pages.css` shows these in their place.
    st.html(f'<style>:root {{ --choose: "{t("Choose files")}"; --drop: "{t("or drop them here")}" }}</style>')
    return st.file_uploader(t("Files"), accept_multiple_files=True, label_visibility="collapsed")


def _choose_mapping(files: list[InputFile], key: str) -> ImportOptions:
    """Only what differs from the guess is passed on, so that the rest is read as on the command line."""
    guess = read_sources(files, ImportOptions(), Notes())[0]
    if not (guess.columns or guess.problem):
        return ImportOptions()
    is_unsure = guess.problem is not None and "question" in guess.columns
    kind = st.radio(
        t("This file holds"),
        KINDS,
        index=None if is_unsure else KINDS.index(guess.kind),
        format_func=lambda kind: t(KIND_NAMES[kind]),
        horizontal=True,
        key=f"kind {key}",
    )
    if kind is None:
        return ImportOptions()
    options = ImportOptions(kind if guess.problem or kind != guess.kind else None)
    source = read_sources(files, options, Notes())[0] if options.kind else guess
    headers = list(
        dict.fromkeys(["", *source.table.columns, *source.columns.values(), *nested_paths(source.table)])
    )
    changes, boxes = {}, st.columns(7)
    for place, name in enumerate(MAPPED[kind]):
        guessed = source.columns.get(name, "")
        column = boxes[place % len(boxes)].selectbox(
            field_title(name),
            headers,
            headers.index(guessed),
            lambda column: column or "–",
            key=f"{name} {kind} {key}",
        )
        if column != guessed:
            changes[name] = column
    return replace(options, columns=changes)


def _choose_origin(is_log: bool) -> str:
    origins = {
        "set": t("Part of the test set"),
        "logs": t("Production logs: mask them, and send them to the inbox"),
        "generated": t("Written by a model: send them to the inbox"),
    }
    return st.selectbox(t("The questions are"), list(origins), int(is_log), origins.__getitem__, width=400)


def _offer_import(
    visit: Visit, files: list[InputFile], options: ImportOptions, sources: list[Source]
) -> None:
    runs = list({source.table.file.stem for source in sources if source.kind == "run"})
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input(t("Name of the run"), runs[0], width=320) if len(runs) == 1 else None
        has_questions = any(source.kind in ("questions", "run") for source in sources)
        origin = _choose_origin(any(source.is_log for source in sources)) if has_questions else "set"
        if not st.button(t("Import"), type="primary"):
            return
    bar = st.progress(0.0)
    # The number of lines estimates the number of records without parsing the file twice.
    expected = max(1, sum((file.data or b"").count(b"\n") for file in files))

    def advance(count: int) -> None:
        bar.progress(min(0.95, count / expected), t("Records read: {count}", count=count))

    run = None if name in runs else name
    try:
        summary = importing.import_files(
            visit.project,
            files,
            run=run,
            kind="logs" if origin == "logs" else "run" if any(s.is_log for s in sources) else options.kind,
            candidates=origin != "set",
            generated=origin == "generated",
            columns=dict(options.columns),
            progress=advance,
        )
    finally:
        bar.empty()
    st.session_state["imported"] = summary
    st.rerun()


def _show_first(visit: Visit, source: Source) -> None:
    if source.kind in ("corpus", "labels"):
        rows = [row.fields for row in islice(source.rows(), 5)]
        names = list(dict.fromkeys(name for row in rows for name in row))
        st.caption(literal(t("The first records of {file}", file=source.table.file.name)))
        show_table([{field_title(name): shortened(row.get(name, ""), 120) for name in names} for row in rows])
    elif cards := first_cards(source):
        numbers = range(1, len(cards) + 1)
        number = st.segmented_control(
            t("The first items, as the card will show them"), numbers, default=1, required=True
        )
        show_preview(visit, cards[number - 1])


def _in_words(file: FileSummary) -> FileSummary:
    columns = {field_title(name): column for name, column in file["columns"].items() if column != name}
    return {**file, "columns": columns}


def _show_summary(summary: ImportSummary) -> None:
    worded: ImportSummary = {**summary, "files": [_in_words(file) for file in summary["files"]]}
    st.success("  \n".join(literal(t(line).strip()) for line in summary_lines(worded)))
    if summary["notes"]:
        st.warning("  \n".join(literal(t(note)) for note in summary["notes"]))
    with st.container(horizontal=True):
        runs = summary["new_runs"] + summary["unchanged_runs"]
        if summary["new_candidates"]:
            runs = []
            offer_page("inbox", t("Open the inbox"))
        elif summary["new_questions"] and not runs:
            offer_page("questions", t("Open the questions"))
        if runs and st.button(t("Start reviewing"), type="primary"):
            del st.session_state["imported"]
            st.switch_page(page("review"), query_params={"run": runs[0]})
        st.button(t("Import more"), on_click=once(st.session_state.pop, "imported"))
