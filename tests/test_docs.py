import re
import shlex
import shutil

import typer

from annotator.cli.main import app
from annotator.formats.writers.files import FORMATS
from annotator.metrics.registry import all_metrics
from annotator.model.causes import CAUSES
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


def test_every_command_metric_format_and_cause_is_in_the_manual():
    assert [
        name for name in typer.main.get_command(app).commands if f"annotator {name}" not in manual("commands")
    ] == []
    assert [
        name for name in all_metrics([1]) if f"`{name.replace('@1', '@k')}`" not in manual("metrics")
    ] == []
    assert [
        name for name in (*FORMATS, *(cause.id for cause in CAUSES)) if f"{name}`" not in manual("formats")
    ] == []


def test_links_between_pages_lead_somewhere():
    for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
        for target in re.findall(r"\]\(([\w/.-]+\.(?:md|png))", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), (page.name, target)
