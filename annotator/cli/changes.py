"""Commands about whether a change helped."""

import re
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from annotator.cli.options import (
    DEFAULT_KS,
    AsJson,
    By,
    Folder,
    Ks,
    LatestRun,
    Only,
    Precision,
    Split,
    cut_offs,
    metric_names,
    pairs,
    project_at,
)
from annotator.cli.printing import say, say_json, say_table, some, warn
from annotator.model.messages import AnnotatorError, quoted
lazy from annotator.metrics.reports import Change, Checked
lazy from annotator.metrics.wording import assistance_columns, change_cells, number_text

Baseline = Annotated[str | None, Option(metavar="BASE", help="Default: the run that was named the baseline.")]
WithText = Annotated[
    bool, Option("--with-text", help="Include questions and notes, not only numbers and ids.")
]
_MARKS = {
    "passed": "✅ passed",
    "failed": "❌ failed",
    "undecided": "❓ undecided",
    "not checked": "⚪ not checked",
}


def triage(
    run: LatestRun = None, split: Split = None, as_json: AsJson = False, folder: Folder = None
) -> None:
    """Rank the causes of a run's failures."""
    causes = project_at(folder).triage(run, split=split)
    if as_json:
        return say_json(causes)
    rows = [(c["name"], len(c["confirmed"]), len(c["derived"]), c["remedy"]) for c in causes]
    return (
        say_table(("cause", "confirmed", "derived", "what to try"), rows)
        if rows
        else say("No failure is labelled. Review some items with `annotator serve`.")
    )


def compare(
    base: str,
    new: str,
    k: Ks = DEFAULT_KS,
    only: Only = None,
    by: By = None,
    precision: Precision = None,
    split: Split = None,
    as_json: AsJson = False,
    folder: Folder = None,
) -> None:
    """Compare two runs on the same questions."""
    found = project_at(folder).compare(
        base, new, k=cut_offs(k), only=metric_names(only), by=by, split=split, precision=precision
    )
    if as_json:
        say_json(found)
    else:
        _show_changes(found["metrics"])
        for name, changes in found["slices"].items():
            say(f"\n{by} = {name or '(none)'}, with p corrected for the number of slices")
            _show_changes(changes)
        if found["listed_by"]:
            say(f"\nFixed, by {found['listed_by']}: {some(found['fixed'])}\nBroke: {some(found['broke'])}")
        for verdict in ("better", "worse"):
            if names := [name for name, change in found["metrics"].items() if change["verdict"] == verdict]:
                say(f"Significantly {verdict}: {', '.join(names)}")
        for name, values in found["config"].items():
            say(f"{name}: " + " → ".join("(not set)" if value is None else str(value) for value in values))
    for note in found["notes"]:
        warn(note)


def _show_changes(changes: dict[str, Change]) -> None:
    more = assistance_columns(changes.values())
    header = (
        "metric",
        "before",
        "after",
        "change",
        "relative",
        "95% interval",
        "p",
        "wins / ties / losses",
        "verdict",
        *map(str.lower, more),
    )
    say_table(
        header,
        [
            (name, *change_cells(c), c["verdict"], *(text(c) for text in more.values()))
            for name, c in changes.items()
            if c["n"]
        ],
    )


def check(
    run: str,
    baseline: Baseline = None,
    at_least: Annotated[
        list[str] | None, Option("--min", metavar="METRIC=X", help="The lowest value allowed.")
    ] = None,
    at_most: Annotated[
        list[str] | None, Option("--max", metavar="METRIC=X", help="The highest value allowed.")
    ] = None,
    max_drop: Annotated[
        list[str] | None, Option(metavar="METRIC=X", help="The largest worsening allowed.")
    ] = None,
    min_n: Annotated[int, Option(min=0, help="The fewest questions that must count.")] = 20,
    with_text: WithText = False,
    split: Split = None,
    as_json: AsJson = False,
    folder: Folder = None,
) -> None:
    """Exit with 1 on a regression or a missed threshold. Prints Markdown."""
    found = project_at(folder).check(
        run,
        baseline=baseline,
        at_least=_limits("--min", at_least),
        at_most=_limits("--max", at_most),
        max_drop=_limits("--max-drop", max_drop),
        min_n=min_n,
        split=split,
        with_text=with_text,
    )
    if as_json:
        say_json(found)
    else:
        say(_markdown(found))
    raise Exit(0 if found["passed"] else 1)


def _limits(option: str, settings: list[str] | None) -> dict[str, float]:
    try:
        return {name: float(limit) for name, limit in pairs(option, settings).items()}
    except ValueError as error:
        raise AnnotatorError(
            "{option} takes METRIC=NUMBER, not {text}.", option=option, text=quoted(" ".join(settings or ()))
        ) from error


def _code(text: str) -> str:
    """In a code span nothing renders, links, or mentions anyone."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    padding = " " * ("`" in text)
    return f"{fence}{padding}{' '.join(text.split())}{padding}{fence}"


def _markdown(found: Checked) -> str:
    against = f" against {_code(found['baseline'])}" if found["baseline"] else ""
    lines = [
        f"### {'✅ Passed' if found['passed'] else '❌ Did not pass'}: {_code(found['run'])}{against}",
        "",
    ]
    lines += ["| Result | Metric | Rule | Value | n | Detail |", "|---|---|---|--:|--:|---|"]
    lines += [
        f"| {_MARKS[c['status']]} | `{c['metric']}` | {c['rule']} | {number_text(c['value'])} | {c['n']} | {c['why']} |"
        for c in found["checks"]
    ]
    blockers: dict[str, dict[str, None]] = {}
    for blocker in (blocker for each in found["checks"] for blocker in each.get("blocked_by", ())):
        blockers.setdefault(blocker["step"], {}).update(dict.fromkeys(blocker["ids"]))
    for step, ids in blockers.items():
        lines += ["", f"Undecided because of {some(list(map(_code, ids)))}. {step}"]
    for note in found["notes"]:
        lines += ["", note]
    if found["given_up"]:
        lines += ["", f"Skipped or failed, and scored as worst: {some(list(map(_code, found['given_up'])))}"]
    if any(found["broke"].values()):
        lines += ["", f"Got worse: {len(found['broke'])}", ""]
        lines += [f"- {_code(id_)} {_code(text)}" for id_, text in list(found["broke"].items())[:20]]
    elif found["broke"]:
        lines += ["", f"Got worse: {some(list(map(_code, found['broke'])))}"]
    return "\n".join(lines)


def report(
    run: LatestRun = None,
    baseline: Baseline = None,
    output: Annotated[Path, Option("--output", "-o", metavar="FILE")] = Path("report.html"),
    with_text: WithText = False,
    split: Split = None,
    folder: Folder = None,
) -> None:
    """Write one self-contained HTML report."""
    project_at(folder).report(output, run=run, baseline=baseline, split=split, with_text=with_text)
    warn(f"Wrote {output}.")
