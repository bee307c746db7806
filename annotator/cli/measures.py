"""Commands that print numbers."""

from typing import Annotated

from typer import Argument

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
    project_at,
)
from annotator.cli.printing import say, say_json, say_table, warn
lazy from annotator.metrics.reports import Estimate
lazy from annotator.metrics.wording import SAMPLES, assistance_columns, interval_text, value_text


def status(
    run: Annotated[str | None, Argument(help="Default: all runs.")] = None,
    split: Split = None,
    as_json: AsJson = False,
    folder: Folder = None,
) -> None:
    """Show the runs and how much is judged."""
    found = project_at(folder).status(run, split=split)
    if as_json:
        return say_json(found)
    judgements, items = found["judgements"], found["items"]
    say(f"Questions: {found['questions']}")
    for each in found["runs"]:
        about = {"question set": each["question_set"], "commit": each["git_commit"], **each["config"]}
        details = "".join(f", {name} {value}" for name, value in about.items() if value is not None)
        say(f"Run {each['name']}: {each['responses']} responses{details}")
    say(f"Items finished: {items['finished']} of {items['total']}")
    say(f"Judgements made: {judgements['done']} of {judgements['needed']} ({judgements['carried']} carried)")
    return None


def metrics(
    run: LatestRun = None,
    k: Ks = DEFAULT_KS,
    only: Only = None,
    by: By = None,
    precision: Precision = None,
    split: Split = None,
    as_json: AsJson = False,
    folder: Folder = None,
) -> None:
    """Show a run's metrics, each with its n and 95% interval."""
    report = project_at(folder).metrics(
        run, k=cut_offs(k), only=metric_names(only), by=by, split=split, precision=precision
    )
    if as_json:
        say_json(report)
    else:
        say(
            f"Run {report['run']}: {report['counts']['finished']} of {report['counts']['responses']} reviewed\n"
        )
        _show(report["metrics"])
        for source, means in report["suggested"].items():
            say(f"\nWhat the {source} suggester alone would say. These are not labels.")
            say_table(
                ("metric", "suggested", "n"), [(n, f"{m['value']:.3f}", m["n"]) for n, m in means.items()]
            )
        if report["tool_scores"]:
            say("\nScores that other tools computed. They are not labels.")
            _show(report["tool_scores"])
        for name, estimates in report["slices"].items():
            say(f"\n{by} = {name or '(none)'}")
            _show(estimates)
    for note in report["notes"]:
        warn(note)


def _show(estimates: dict[str, Estimate]) -> None:
    more = assistance_columns(estimates.values())
    rows = [
        (
            name,
            value_text(e),
            interval_text(e),
            e["n"],
            SAMPLES.get(e.get("sample", ""), ""),
            *(text(e) for text in more.values()),
        )
        for name, e in estimates.items()
        if e["n"]
    ]
    if rows:
        say_table(("metric", "value", "95% interval", "n", "labels from", *map(str.lower, more)), rows)
    else:
        say("Nothing to count yet: there is no gold and there are no labels. Review with `annotator serve`.")
