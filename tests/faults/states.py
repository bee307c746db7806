"""What a project holds, in forms that can be compared."""

import shutil
from hashlib import sha256

from tests.driver import Driver
from tests.support import full_labels, response, write_lines


def file_hashes(folder):
    return {file.name: sha256(file.read_bytes()).hexdigest() for file in folder.iterdir() if file.is_file()}


def contents(project):
    """Opens it, and counts what an import brings."""
    with project:
        tables = ("questions", "runs", "responses", "texts", "corpus", "imports")
        counts = {table: project.db.value(f"SELECT count(*) FROM data.{table}") for table in tables}
        labels = project.db.value("SELECT count(*) FROM labels.label_history")
        return {
            **counts,
            "labels": labels,
            "splits": project.splits(),
            "status": project.status()["judgements"],
        }


def notes(project):
    """Every note ever stored, so that one stored twice shows."""
    with project:
        sql = "SELECT value FROM labels.label_history WHERE kind = 'note' ORDER BY seq"
        return [value for (value,) in project.db.rows(sql)]


def copy_of(project, name):
    folder = project.path.with_name(name)
    shutil.rmtree(folder, ignore_errors=True)
    return Driver(shutil.copytree(project.path, folder))


def run_with_labels(folder, size=40):
    """Files that make one import write to every table, and to both files of a project."""
    ids = [f"new{n}" for n in range(size)]
    return [
        write_lines(folder / "corpus.jsonl", [{"doc_id": id_, "text": f"About {id_}."} for id_ in ids]),
        write_lines(folder / "new.jsonl", [response(id_) for id_ in ids]),
        write_lines(folder / "labels.jsonl", [row for id_ in ids for row in full_labels(id_, run="new")]),
    ]
