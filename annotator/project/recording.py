"""Making a run by calling the team's own RAG function."""

import inspect
import json
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python
lazy from rich.console import Console
lazy from rich.progress import track

from annotator.formats.names import ITEM_NAMES
from annotator.formats.records import RESPONSE_FIELDS, response_in, response_of
from annotator.formats.rows import Fields
from annotator.formats.writers.shapes import gold_line
from annotator.model.items import NO_RUN
from annotator.model.messages import AnnotatorError
from annotator.model.runs import check_run_name
from annotator.project.handle import ProjectHandle
from annotator.project.importing import git_commit_of, import_files
from annotator.project.operations import operation
from annotator.project.runs import runs
from annotator.project.summaries import ImportSummary
from annotator.review.loading import load_reviews
from annotator.store import people
from annotator.store.questions import question_ids
from annotator.text.forms import encodable
from annotator.text.hashes import digest

Ask = Callable[..., Any]


def record(
    project: ProjectHandle,
    name: str,
    ask: Ask,
    *,
    config: dict[str, Any] | None = None,
    split: str | None = None,
    progress: bool = True,
) -> ImportSummary:
    """Calls `ask(question)` on each accepted question, with `history=` too if it takes that.

    It returns the answer, `(answer, chunks)`, or a dict shaped like a run's line. An exception is kept as that
    question's result. After an interruption, the same call goes on where it stopped.
    """
    check_run_name(name, [run["name"] for run in runs(project)])
    questions, config = questions_to_ask(project, split), to_jsonable_python(config or {})
    # Another configuration is another recording, so it never resumes this one.
    journal = project.path / f"recording-{digest(name, json.dumps(config, sort_keys=True))}.jsonl"
    done = _resume(journal)
    waiting = [question for question in questions if question["id"] not in done]
    with journal.open("a", encoding="utf-8") as file:
        for question in track(
            waiting,
            "Recording",
            len(questions),
            len(questions) - len(waiting),
            console=Console(stderr=True),
            disable=not progress,
        ):
            file.write(json.dumps(_result(ask, question), ensure_ascii=False) + "\n")
            file.flush()
    commit = git_commit_of(Path.cwd())
    summary = import_files(
        project,
        journal,
        run=name,
        kind="run",
        config={**({"git_commit": commit} if commit else {}), **config},
    )
    journal.unlink()
    return summary


@operation("writes")
def questions_to_ask(project: ProjectHandle, split: str | None) -> list[Fields]:
    """The questions go to the team's own code, so the audit log lists this among the exports."""
    lines = map(gold_line, load_reviews(project.db, NO_RUN, question_ids(project.db, split)))
    questions = [{name: line.get(name, []) for name in ("id", "question", "history")} for line in lines]
    if not questions:
        raise AnnotatorError("This project has no questions yet.")
    people.record(project.db, project.actor_name, "export", "gold")
    return questions


def _resume(journal: Path) -> set[str]:
    """The ids recorded so far. A line that an interruption cut short is dropped."""
    journal.touch(mode=0o600)
    *lines, cut_short = journal.read_bytes().split(b"\n")
    os.truncate(journal, journal.stat().st_size - len(cut_short))
    return {json.loads(line)["id"] for line in lines}


def _result(ask: Ask, question: Fields) -> Fields:
    options = {"history": question["history"]} if "history" in inspect.signature(ask).parameters else {}
    start = time.perf_counter()
    try:
        reply = ask(question["question"], **options)
        if inspect.iscoroutine(reply):
            import asyncio
            from concurrent.futures import ThreadPoolExecutor

            with ThreadPoolExecutor(1) as pool:  # A notebook's own thread already runs a loop.
                reply = pool.submit(asyncio.run, reply).result()
        latency = round(1000 * (time.perf_counter() - start), 1)
        fields = {"latency_ms": latency, **_as_line(reply)}
    except Exception as error:  # noqa: BLE001 (whatever the team's code raises is a result)
        fields = {"error": encodable(f"{type(error).__name__}: {error}")}
    return {"retrieved": [], **fields, "id": question["id"]}


def _as_line(reply: Any) -> Fields:
    if isinstance(reply, tuple) and len(reply) == 2:
        reply = {"answer": reply[0], "retrieved": reply[1]}
    given = to_jsonable_python({"answer": reply} if isinstance(reply, str) else reply, fallback=vars)
    if not isinstance(given, dict):
        raise TypeError("the function must return text, (answer, chunks) or a dict")
    known = ITEM_NAMES.assign(list(given))
    fields = {name: value for name, value in given.items() if name not in known.values()}
    fields |= {name: given[column] for name, column in known.items() if name in RESPONSE_FIELDS}
    line: Fields = json.loads(response_of(response_in(fields)).model_dump_json(exclude_none=True))
    return line
