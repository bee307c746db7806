"""Options that several commands share."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from annotator.model.messages import AnnotatorError, quoted
lazy from annotator.project.api import Project

Folder = Annotated[
    Path | None,
    Option(
        "--project",
        metavar="DIR",
        help="The project's folder. Default: ANNOTATOR_PROJECT, else ./annotator-project.",
    ),
]
AsJson = Annotated[bool, Option("--json", help="Print one JSON document.")]
Split = Annotated[str | None, Option(metavar="NAME", help="Only the questions of this split.")]
By = Annotated[str | None, Option(metavar="FIELD", help="Also give each value of this field.")]
Ks = Annotated[str, Option("--k", metavar="K,K", help="The cut-offs of the ranking metrics.")]
Only = Annotated[
    str | None, Option(metavar="METRIC,...", help="Only these metrics, such as recall@7,accuracy.")
]
Precision = Annotated[
    float | None, Option(metavar="X", help="Say how many more items would narrow each interval to ± X.")
]
Config = Annotated[list[str] | None, Option(metavar="KEY=VALUE", help="A setting of the run.")]
LatestRun = Annotated[str | None, Argument(help="Default: the latest run.")]

DEFAULT_KS = "1,3,5,10"


def project_at(folder: Path | None) -> Project:
    return Project(folder)


def cut_offs(text: str) -> list[int]:
    try:
        return [int(part) for part in text.split(",")]
    except ValueError as error:
        raise AnnotatorError(
            "--k takes whole numbers, such as 1,3,5,10, not {text}.", text=quoted(text)
        ) from error


def metric_names(text: str | None) -> list[str] | None:
    return None if text is None else [name.strip() for name in text.split(",")]


def pairs(option: str, settings: Iterable[str] | None) -> dict[str, str]:
    found = {}
    for setting in settings or ():
        name, equals, value = setting.partition("=")
        if not (name.strip() and equals):
            raise AnnotatorError(
                "{option} takes NAME=VALUE, not {text}.", option=option, text=quoted(setting)
            )
        found[name.strip()] = value.strip()
    return found
