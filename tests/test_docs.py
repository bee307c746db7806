import re
import runpy
import shlex
import shutil
from typing import get_args

import pytest
import typer

from annotator import Project
from annotator.cli.main import app
from annotator.formats.containers.registry import DATA
from annotator.formats.dialects.registry import FLAT, SHAPED
from annotator.formats.writers.files import FORMATS, Export
from annotator.metrics.registry import all_metrics
from annotator.model.causes import CAUSES
from annotator.model.labels import VALUES
from annotator.model.suggestions import OFFERED
from tests.support import ROOT, command


def manual(page):
    return (ROOT / "docs" / f"{page}.md").read_text(encoding="utf-8")


def test_the_guides_commands_run(tmp_path):
    shutil.copytree(ROOT / "data" / "en", tmp_path / "data" / "en")
    lines = [
        line
        for block in re.findall(r"```sh\n(.*?)```", manual("loop"), re.DOTALL)
        for line in block.splitlines()
    ]
    for line in lines:
        result = command(*shlex.split(line)[1:], cwd=tmp_path, env={"ANNOTATOR_PROJECT": ""})
        assert result.returncode == 0, line + result.stdout + result.stderr
        if "compare" in line:
            assert re.search(r"^accuracy .* not significant$", result.stdout, re.MULTILINE)
    assert (tmp_path / "report.html").exists()


def command_names(group, before=()):
    for name, each in group.commands.items():
        yield from (
            command_names(each, (*before, name)) if hasattr(each, "commands") else [" ".join((*before, name))]
        )


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("commands", [f"annotator {name}" for name in command_names(typer.main.get_command(app))]),
        ("metrics", [f"`{name.replace('@1', '@k')}`" for name in all_metrics([1])]),
        (
            "formats",
            [f"{name}`" for name in (*FORMATS, *get_args(Export), *VALUES, *(cause.id for cause in CAUSES))],
        ),
        ("formats", [f"| {dialect.name.split()[0]}" for dialect in (*FLAT, *SHAPED) if dialect.name]),
        ("formats", [f"`{ending}`" for ending in DATA]),
        ("assistance", [f"`{name}`" for name in OFFERED]),
    ],
    ids=["commands", "metrics", "exports and labels", "dialects", "file endings", "suggesters"],
)
def test_nothing_is_missing_from_the_manual(page, names):
    assert [name for name in names if name not in manual(page)] == []


def test_the_public_methods_are_the_documented_ones():
    table, python = manual("commands").split("## Python")
    [further] = re.findall(r"further methods(.*?)\n\n", python, re.DOTALL)
    last_cells = " ".join(re.findall(r"([^|]*)\|$", table, re.MULTILINE))
    documented = {*re.findall(r"`([a-z_]+)`", last_cells + further), *re.findall(r"project\.(\w+)\(", python)}
    assert {name for name in dir(Project) if not name.startswith("_")} == documented | {"path"}
    assert [name for name in documented if not getattr(Project, name).__doc__] == []


def outline(path):
    """What a translation shares with its original: its shape, keys and commands."""
    text = (ROOT / path).read_text(encoding="utf-8")
    starts = re.findall(r"^(#+ |- |\d\. |\| |```)", text, re.MULTILINE)
    return starts, set(re.findall(r"(?<!`)`([^`\n]+)`(?!`)", text))


@pytest.mark.parametrize("page", ["README", "docs/reviewing"])
def test_the_chinese_pages_follow_the_english(page):
    (shape, names), (chinese_shape, chinese_names) = outline(f"{page}.md"), outline(f"{page}.zh.md")
    assert (chinese_shape, names - chinese_names) == (shape, set())


def test_links_between_pages_lead_somewhere():
    for page in (*ROOT.glob("README*.md"), *(ROOT / "docs").glob("*.md")):
        for target in re.findall(r"\]\(([\w/.-]+\.(?:md|png))", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), (page.name, target)


def test_every_command_is_timed():
    listed = runpy.run_path(ROOT / "benchmarks" / "commands.py")
    lines = [*listed["TIMED_APART"], *listed["reading"](True), *listed["changing"]()]
    for name in command_names(typer.main.get_command(app)):
        assert any(f"{line} ".startswith(f"{name} ") for line in lines), name
