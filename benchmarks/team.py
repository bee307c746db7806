"""Times the saves of 50 simulated reviewers, at 2 labels a second each, during a 20,000-item import."""

import argparse
import json
import os
import random
import socket
import statistics
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import harness
from inputs import text_source, write_run

from annotator import Project

LABELS_PER_ITEM = 6
ITEMS_PER_REVIEWER = 40
WARM_UP_SECONDS = 5


class Reviewer:
    """Like the card, it has one save under way at most, and sends what it made meanwhile with the next."""

    def __init__(self, number, project, project_id):
        self.number, self.name = number, f"r{number}"
        self.scope = f"{project_id}/{self.name}"
        link = urlsplit(project.add_user(self.name))
        self.connection = HTTPConnection(link.hostname, link.port)
        self.connection.request("GET", f"{link.path}?{link.query}")
        with self.connection.getresponse() as reply:
            self.headers = {"Cookie": reply.headers["set-cookie"].split(";")[0]}
        self.connection.close()
        self.sent = []
        # When each label was made, and how long it then took to be saved.
        self.waits = []

    def label(self):
        # People do not all turn to their next item in the same half second.
        item, chunk = divmod(len(self.sent) + self.number % LABELS_PER_ITEM, LABELS_PER_ITEM)
        item += self.number * ITEMS_PER_REVIEWER
        event = {"type": "label", "sequence": len(self.sent) + 1, "run": "base", "id": f"q{item}"}
        event |= {"kind": "evidence", "target": f"c{item}-{chunk}"}
        self.sent.append(event | {"value": "relevant" if chunk < 2 else "irrelevant"})
        return self.sent[-1]

    def save(self, events):
        body = json.dumps({"scope": self.scope, "client": "tab", "events": events}).encode()
        self.connection.request("POST", "/api/card/save", body, self.headers)
        reply = json.load(self.connection.getresponse())
        if reply != {"result": {"acknowledged": len(self.sent), "refused": []}}:
            raise RuntimeError(reply)

    def work(self, gap, stop):
        due = time.perf_counter() + random.Random(self.number).uniform(0, gap)
        while not stop.wait(max(0, due - time.perf_counter())):
            made = [due + n * gap for n in range(1 + max(0, int((time.perf_counter() - due) / gap)))]
            self.save([self.label() for _ in made])
            self.waits += [(moment, time.perf_counter() - moment) for moment in made]
            due = made[-1] + gap


def save_times(reviewers, start, end):
    times = sorted(1000 * wait for each in reviewers for made, wait in each.waits if start <= made < end)
    figures = {"median": statistics.median(times), "p95": times[int(0.95 * len(times))], "max": times[-1]}
    return {"labels": len(times), **{name: round(value, 1) for name, value in figures.items()}}


def write_runs(folder, reviewed, imported):
    write_run(folder / "all.jsonl", reviewed + imported, text_source("en", random.Random(0)))
    lines = (folder / "all.jsonl").read_bytes().splitlines(keepends=True)
    (folder / "base.jsonl").write_bytes(b"".join(lines[:reviewed]))
    (folder / "large.jsonl").write_bytes(b"".join(lines[reviewed:]))
    (folder / "all.jsonl").unlink()


def count_labels(reviewers, exported):
    sent = {(each.name, e["id"], e["target"], e["value"]) for each in reviewers for e in each.sent}
    lines = [json.loads(line) for line in exported.read_bytes().splitlines()]
    stored = {(line["reviewer"], line["id"], line["target"], line["value"]) for line in lines}
    return {"labels_sent": len(sent), "labels_stored": len(lines), "labels_lost": len(sent - stored)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reviewers", type=int, default=50)
    parser.add_argument("--rate", type=float, default=2, help="labels a second, for each reviewer")
    parser.add_argument("--items", type=int, default=20_000)
    options = parser.parse_args()
    results = {"load_average_before": round(os.getloadavg()[0], 2)}
    with tempfile.TemporaryDirectory() as name, socket.create_server(("127.0.0.1", 0)) as probe:
        folder, port = Path(name), probe.getsockname()[1]
        probe.close()
        write_runs(folder, options.reviewers * ITEMS_PER_REVIEWER, options.items)
        with Project(folder / "project") as project:
            project.import_files(folder / "base.jsonl")
            project_id = project._handle.id
        with harness.served("--project", project.path, "--port", port) as (server, _):
            reviewers = [Reviewer(n, project, project_id) for n in range(options.reviewers)]
            stop = threading.Event()
            with ThreadPoolExecutor(len(reviewers)) as pool:
                working = [pool.submit(each.work, 1 / options.rate, stop) for each in reviewers]
                try:
                    time.sleep(WARM_UP_SECONDS)
                    start = time.perf_counter()
                    results["import_s"] = harness.seconds(
                        "import", folder / "large.jsonl", "--project", project.path
                    )
                    end = time.perf_counter()
                finally:
                    stop.set()
            for each in working:
                each.result()
            server.kill()  # Only what had reached the files counts as stored.
        results["load_average_after"] = round(os.getloadavg()[0], 2)
        project.export("labels", folder / "labels.jsonl")
        results |= count_labels(reviewers, folder / "labels.jsonl")
        results["save_ms_before_import"] = save_times(reviewers, 0, start)
        results["save_ms_during_import"] = save_times(reviewers, start, end)
    print(json.dumps(results, indent=2))


if __name__ == "__main__":
    main()
