"""A project with hostile text in every id, name, title, setting, note and field name."""

import csv
import json
import os
import re
import shutil
import zipfile
from html.parser import HTMLParser
from xml.etree import ElementTree

import duckdb
import pyarrow.parquet as pq
import pytest
import typer
from markdown_it import MarkdownIt
from python_calamine import CalamineWorkbook

from annotator.cli.main import app
from annotator.formats.writers.files import FORMATS
from tests.driver import Driver
from tests.faults.hostile import ESCAPES, MARKUP, SQL
from tests.faults.hostile import hostile as h
from tests.faults.processes import App, run
from tests.scripted_llm import Reply, ScriptedLLM
from tests.stored.filling import fill
from tests.support import read_lines, response, write_lines

OLD, NEW = h("old"), h("new")
ACTIVE = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
SHEET = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hostile")
    fill(project := Driver(folder / "project"), folder, h)
    return project


@pytest.fixture
def project(original, tmp_path):
    return Driver(shutil.copytree(original.path, tmp_path / f"project {ESCAPES}'"))


# With --json too.
REPORTS = (
    ("status",),
    ("metrics", OLD, "--by", h("team")),
    ("compare", OLD, NEW, "--by", h("region")),
    ("check", NEW, "--with-text", "--min-n", "0"),
    ("triage", NEW),
    ("audit",),
    ("versions",),
    ("diff", h("v1")),
    ("search", h("help desk")),
    ("agreement",),
    ("suggest", NEW),
    ("scorecards", OLD),
    ("judge", "list"),
    ("user", "list"),
    ("split",),
)


def changes(folder):
    """In an order in which each succeeds."""
    lines = [response(h("more"), question=h("More?"), **{h("field"): h("value")})]
    return (
        ("import", write_lines(folder / f"{ESCAPES}.jsonl", lines), "--config", f"{MARKUP}={ESCAPES}"),
        ("record", "tests.faults.hostile:hostile", "--run", h("recorded")),
        ("freeze", h("v3")),
        ("chunking", OLD),
        ("access", "--document", h("hours"), "--group", h("legal"), "--yes"),
        ("draft", "points", "--dry-run"),
        ("export", "reviews", "--format", "csv"),
        ("export", "labels", "-o", folder / ESCAPES),
        ("report", NEW, "-o", folder / ESCAPES),
        ("backup", folder / ESCAPES),
        ("judge", "rubric", "support"),
        ("judge", "add", h("second"), "--url", "http://127.0.0.1:9/v1"),
        ("judge", "remove", h("second")),
        ("user", "add", h("Bo"), "--group", h("group")),
        *(("user", verb, h("Bo")) for verb in ("change", "link", "revoke")),
        ("run", "rename", h("recorded"), h("renamed")),
        *(("run", verb, h("renamed")) for verb in ("baseline", "delete")),
        ("purge", "--person", h("Ann"), "--yes"),
    )


def without_progress_bars():
    """They have escapes of their own."""
    os.environ["TERM"] = "dumb"


def shown_by(arguments, project, codes=(0,)):
    done = run(*arguments, project=project, before=without_progress_bars)
    assert done.code in codes, (arguments, done.shown)
    return done.shown


def test_reports_send_the_terminal_no_escape(project):
    everything = ""
    for arguments in REPORTS:
        for more in ((), ("--json",)):
            shown = shown_by((*arguments, *more), project)
            assert not ACTIVE.search(shown), arguments
            everything += shown
        json.JSONDecoder().raw_decode(shown[re.search(r"^[\[{]", shown, re.MULTILINE).start() :])
    assert f"Run {NEW}".replace(ESCAPES, ascii(ESCAPES)[1:-1].replace("\\x", "\\u00")) in everything


def test_other_commands_send_the_terminal_no_escape(project, tmp_path):
    for arguments in changes(tmp_path):
        shown = shown_by(arguments, project)
        assert not ACTIVE.search(shown), arguments
    with App(project) as server:
        server.read_until("Ctrl")
    restored = Driver(tmp_path / f"restored {ESCAPES}")
    assert not ACTIVE.search(server.shown + shown_by(("restore", tmp_path / ESCAPES), restored))


def test_no_command_is_left_out(tmp_path):
    def names(group):
        for name, command in group.commands.items():
            yield from (
                ((name, own) for own in command.commands) if hasattr(command, "commands") else [(name,)]
            )

    tried = {tuple(each[:n]) for each in (*REPORTS, *changes(tmp_path)) for n in (1, 2)}
    assert set(names(typer.main.get_command(app))) - tried == {("demo",), ("serve",), ("restore",)}


def test_errors_send_the_terminal_no_escape(project, tmp_path):
    bad = write_lines(
        tmp_path / f"{ESCAPES}.jsonl", [{"question": "Q", "answer": "A", "latency_ms": ESCAPES}]
    )
    for arguments in (
        ("metrics", ESCAPES),
        ("metrics", "--by", ESCAPES),
        ("import", bad),
        ("export", ESCAPES),
        ("status", OLD, "\x1b[2J\x9b31m"),
        ("status", "--\x1b[2J\x9b31m"),
    ):
        shown = shown_by(arguments, project, (2,))
        assert not ACTIVE.search(shown) and "Traceback" not in shown, arguments


def test_what_a_judge_says_sends_the_terminal_no_escape(project):
    with ScriptedLLM() as model:
        model.rule = lambda seen: Reply(f"{ESCAPES} refused", status=403)
        project.add_judge(h("judge"), model.url)
        shown = shown_by(("suggest", OLD, "--with", "llm"), project, (0, 2))
    assert "refused" in shown
    assert not ACTIVE.search(shown)


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.markup, self.text = set(), ""
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.markup |= {tag, *(name for name, _ in attributes)}

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize("with_text", [False, True])
def test_the_report_and_the_gate_s_markdown_hold_it_as_text(project, tmp_path, with_text):
    project.report(tmp_path / "report.html", run=NEW, with_text=with_text)
    markdown = shown_by(("check", NEW, "--min-n", "0", *["--with-text"] * with_text), project)
    for source in (
        (tmp_path / "report.html").read_text(encoding="utf-8"),
        MarkdownIt().enable("table").render(markdown),
    ):
        page = Page(source)
        assert not page.markup & {"script", "img", "a", "src", "href", "onerror", "onload"}
        assert "<b>bold" not in source
        assert f"{MARKUP} {SQL}" in page.text


def cells_of(path, format_):
    if format_ == "parquet":
        return [[*row, *row.values()] for row in pq.read_table(path).to_pylist()]
    if format_ == "xlsx":
        with zipfile.ZipFile(path) as book:
            sheet = ElementTree.fromstring(book.read("xl/worksheets/sheet1.xml"))
        assert not [node for node in sheet.iter() if node.tag in (f"{SHEET}f", f"{SHEET}hyperlink")]
        return CalamineWorkbook.from_path(path).get_sheet_by_index(0).to_python()
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.reader(file, delimiter="\t" if format_ == "tsv" else ","))
    assert not [
        cell for row in rows for cell in row if re.match(r"\s*[=+@＝＋＠]|\s*[-－](?![\d.e-]+$)", cell)
    ]
    return [[cell.removeprefix("'") for cell in row] for row in rows]


@pytest.mark.parametrize("format_", ["csv", "tsv", "xlsx", "parquet"])
def test_a_sheet_holds_every_text_and_no_formula(project, tmp_path, exported, format_):
    with project:
        for what in FORMATS[format_].exports:
            lines = exported(what, run=OLD)
            project.export(what, path := tmp_path / f"{what}.{format_}", run=OLD)
            texts = {text for line in lines for text in (*line, *line.values()) if isinstance(text, str)} - {
                ""
            }
            assert any(MARKUP in text for text in texts)
            assert texts <= {cell for row in cells_of(path, format_) for cell in row if isinstance(cell, str)}


@pytest.mark.parametrize("format_", ["csv", "xlsx"])
@pytest.mark.parametrize(
    "text",
    [
        "\t=1+1",
        "-1+1",
        "＝1+1",
        "{=1+1}",
        "http://x/",
        "_x003D_1+1",
        "<r><t>a</t></r></is><f>1+1</f><is><r></r>",
    ],
)
def test_less_plain_ways_into_a_cell(tmp_path, format_, text):
    (project := Driver(tmp_path / "own")).add_question({"question": "Q?", "remark": text})
    project.export("gold", path := tmp_path / f"gold.{format_}")
    assert text.strip() in [str(cell).strip() for cell in cells_of(path, format_)[1]]


@pytest.mark.parametrize("format_", ["jsonl", "csv", "xlsx", "parquet"])
def test_it_comes_back_unchanged(project, tmp_path, exported, format_):
    project.export("run", path := tmp_path / f"again.{format_}", run=OLD)
    (copy := Driver(tmp_path / "copy")).import_files(path, run=OLD)
    assert exported("run", copy) == exported("run", run=OLD)


def test_other_tools_formats_keep_their_shape(project, tmp_path):
    def written(what, format_):
        project.export(what, path := tmp_path / f"{what}-{format_}", run=OLD, format=format_)
        return path

    question = h("How long are backups kept?")
    assert set(FORMATS) == {
        "jsonl",
        "csv",
        "tsv",
        "xlsx",
        "parquet",
        "ragas",
        "deepeval",
        "trec",
        "qrels",
        "beir",
    }
    with project:
        for what in ("gold", "run"):
            assert question in [line["user_input"] for line in read_lines(written(what, "ragas"))]
            assert question in [each["input"] for each in json.loads(written(what, "deepeval").read_bytes())]
        for what, format_, columns in (("run", "trec", 6), ("gold", "qrels", 4)):
            lines = written(what, format_).read_text(encoding="utf-8").splitlines()
            assert {len(line.split()) for line in lines} == {columns}
        beir = written("gold", "beir")
        assert {"_id": h("backups"), "text": question} in read_lines(beir / "queries.jsonl")
        with (beir / "qrels" / "test.tsv").open(encoding="utf-8", newline="") as file:
            assert [h("backups"), h("ops-1"), "1"] in csv.reader(file, delimiter="\t")
        project.export("duckdb", tmp_path / "snapshot.duckdb")
    with duckdb.connect(tmp_path / "snapshot.duckdb") as snapshot:
        assert (h("backups"), question) in snapshot.sql(
            "SELECT question_id, question FROM questions"
        ).fetchall()
        assert (h("Ann"),) in snapshot.sql("SELECT reviewer FROM labels").fetchall()
