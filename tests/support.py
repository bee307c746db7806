"""Builders and a real server for the tests."""

import json
import os
import re
import socket
import subprocess
import sys
from pathlib import Path

from tests.driver import Driver

ROOT = Path(__file__).parents[1]
COMMAND = [sys.executable, "-m", "annotator"]


def write_lines(path, rows):
    path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), encoding="utf-8")
    return path


def read_lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def chunk(doc_id, text=None, **fields):
    return {"doc_id": doc_id, "chunk_id": f"{doc_id}#1", "text": text or f"The text of {doc_id}.", **fields}


def response(id_="q1", docs="abc", **fields):
    """A response with two claims and one point."""
    return {
        "id": id_,
        "question": f"What about {id_}?",
        "answer_points": ["35 days"],
        "answer": "Backups last 35 days. They run nightly.",
        "retrieved": [chunk(doc) for doc in docs],
        **fields,
    }


def label(kind, value, target=None, id_="q1", **fields):
    return {
        "reviewer": "r1",
        "run": "base",
        "id": id_,
        "kind": kind,
        "target": target,
        "value": value,
        **fields,
    }


def full_labels(id_="q1", supported=True, **fields):
    """Every judgement that `response` needs."""
    marks = [
        ("evidence", "relevant", "a#1"),
        ("evidence", "irrelevant", "b#1"),
        ("evidence", "irrelevant", "c#1"),
        ("refusal", "answered", None),
        ("support", "supported", "Backups last 35 days."),
        ("support", "supported" if supported else "unsupported", "They run nightly."),
        ("coverage", "covered", "35 days"),
        ("relevancy", "on_topic", None),
    ]
    return [label(*mark, id_=id_, **fields) for mark in marks]


def numbers(project, run):
    report = project.metrics(run, by="type")
    return report["metrics"], report["slices"], report["outcomes"], report["causes"]


def copied(source, runs, folder):
    folder.mkdir()
    source.export("gold", folder / "gold.jsonl")
    labels = ["labels"] if source.export("labels", folder / "labels.jsonl") else []
    for run in runs:
        source.export("run", folder / f"{run}.jsonl", run=run)
    copy = Driver(folder / "project")
    copy.import_files([folder / f"{name}.jsonl" for name in ("gold", *labels, *runs)])
    return copy


def command(*arguments, project=None, env=None, **options):
    where = ["--project", str(project.path)] if project else []
    return subprocess.run(
        [*COMMAND, *map(str, arguments), *where],
        capture_output=True,
        encoding="utf-8",
        env={**os.environ, **(env or {})},
        timeout=120,
        **options,
    )


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Server:
    def __init__(self, *arguments, env=None, program=COMMAND, cwd=None):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self._command = [*program, *map(str, arguments), "--port", str(self.port), "--no-browser"]
        self._options = {"env": {**os.environ, **(env or {})}, "cwd": cwd}

    def start(self):
        self.process = subprocess.Popen(
            self._command, stdout=subprocess.PIPE, encoding="utf-8", **self._options
        )
        for line in self.process.stdout:
            if found := re.search(r"http\S+", line):
                self.link = found[0]
                return self
        raise AssertionError("The server printed no link.")

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()

    __enter__ = start

    def __exit__(self, *_):
        self.kill()
