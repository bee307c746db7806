"""Stores a project in the current format, with what it should read as: python -m tests.stored.make

Run it with each new migration. The archive of a released format is never made again.
"""

import json
import tarfile
import tempfile
from pathlib import Path

from annotator.store.migrate import MIGRATIONS
from tests.driver import Driver
from tests.stored.filling import fill
from tests.support import read_lines

HERE = Path(__file__).parent
VERSIONS = {name: len(list((MIGRATIONS / name).glob("*.sql"))) for name in ("data", "labels")}
CURRENT = HERE / "data{data}-labels{labels}.tar.xz".format(**VERSIONS)
_LISTS = (
    *("runs", "baseline", "versions", "splits", "users", "guidelines", "progress", "agreement", "inbox"),
    *("judges", "shows_verdicts", "thresholds", "next_drafted_points", "status"),
)


def readings(project, folder):
    """What a user can get out of the project."""

    def exported(what, **options):
        project.export(what, folder / "export.jsonl", **options)
        return read_lines(folder / "export.jsonl")

    with project:
        found = {name: getattr(project, name)() for name in _LISTS}
        found |= {what: exported(what) for what in ("gold", "labels", "reviews", "suggestions")}
        found |= {f"gold {v['name']}": exported("gold", version=v["name"]) for v in found["versions"]}
        for run in (each["name"] for each in found["runs"]):
            found[f"run {run}"] = exported("run", run=run)
            found[f"metrics {run}"] = project.metrics(run)["metrics"]
        found["causes"] = {
            cause["id"]: cause["name"] for cause in project.causes() if "custom" in cause["id"]
        }
        found["rubric"] = project.rubric()["support"]
        found["edits"] = project.question("backups")["edits"]
        found["corpus"] = project.search("help desk", count=1)[0]["text"]
    return json.loads(json.dumps(found))


def unpacked(archive, folder):
    with tarfile.open(archive) as files:
        files.extractall(folder, filter="data")
    return Driver(folder / "project")


def make():
    with tempfile.TemporaryDirectory() as scratch, tarfile.open(CURRENT, "w:xz") as archive:
        folder = Path(scratch)
        fill(project := Driver(folder / "project"), folder)
        expected = folder / "expected.json"
        expected.write_text(
            json.dumps(readings(project, folder), ensure_ascii=False, indent=1), encoding="utf-8"
        )
        for file in (expected, *sorted(project.path.glob("*.duckdb"))):
            archive.add(file, file.relative_to(folder))
    print(f"Wrote {CURRENT}, {CURRENT.stat().st_size // 1000} kB.")


if __name__ == "__main__":
    make()
