import json
import socket

import duckdb

from annotator import Project
from tests.support import command, full_labels, response, write_lines


def test_every_command_works_while_the_app_runs(project, serve, tmp_path):
    """Field fault 23."""
    serve()
    write_lines(tmp_path / "base.jsonl", [response()])
    write_lines(tmp_path / "labels.jsonl", full_labels())
    assert command("import", "base.jsonl", "labels.jsonl", project=project, cwd=tmp_path).returncode == 0
    status = json.loads(command("status", "base", "--json", project=project).stdout)
    assert (status["judgements"]["needed"], status["judgements"]["done"]) == (8, 8)
    metrics = json.loads(command("metrics", "--k", "2", "--json", project=project).stdout)["metrics"]
    assert (metrics["precision@2"]["value"], metrics["faithfulness"]["sample"]) == (0.5, "all")
    assert metrics["cost"] == {"value": None, "n": 0, "low": None, "high": None}
    assert len(command("export", "labels", project=project).stdout.splitlines()) == 8
    command("export", "duckdb", "-o", "copy.duckdb", project=project, cwd=tmp_path)
    with duckdb.connect(tmp_path / "copy.duckdb") as db:
        assert db.sql("SELECT count(*) FROM labels").fetchall() == [(8,)]
    refused = command("metrics", "nope", project=project)
    assert (refused.returncode, refused.stderr) == (
        2,
        'Error: There is no run named "nope". The runs are: "base".\n',
    )
    assert "already being served" in command("serve", "--no-browser", project=project).stderr


def test_chinese_stays_literal_under_another_locale(project, load, tmp_path, exported):
    """Field fault 9."""
    load([response(question="备份保留多久？", answer="三十五天𠮷。", meta={"部门": ["运维"]})])
    ascii_only = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    text = command("export", "run", project=project, env=ascii_only).stdout
    assert all(word in text for word in ("备份", "𠮷", "部门", "运维"))
    (tmp_path / "again.jsonl").write_text(text, encoding="utf-8")
    copy = Project(tmp_path / "copy")
    assert command("import", tmp_path / "again.jsonl", project=copy, env=ascii_only).returncode == 0
    assert exported("run", copy) == exported("run")


def test_bad_input_exits_with_2_and_no_traceback(project, tmp_path):
    (tmp_path / "bad.jsonl").write_text('{"question": "Q", "latency_ms": "\\u001b[2Jslow", "answer": "A"}')
    for arguments in (
        ["import", tmp_path / "bad.jsonl"],
        ["import", tmp_path / "absent"],
        ["metrics", "--k", "x"],
    ):
        result = command(*arguments, project=project)
        assert result.returncode == 2
        assert result.stderr.startswith("Error: ")
        assert "\x1b" not in result.stderr


def test_a_taken_port_is_named(project):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = command("serve", "--port", taken.getsockname()[1], project=project)
    assert (result.returncode, "--port" in result.stderr) == (2, True)


def test_a_persons_groups_can_be_cleared(project):
    project.add_user("r1", groups=["legal"])
    command("user", "change", "r1", "--role", "viewer", project=project)
    assert project.users()[-1]["groups"] == ["legal"]
    command("user", "change", "r1", "--group", "", project=project)
    assert project.users()[-1]["groups"] == []
