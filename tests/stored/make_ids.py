"""The stored project whose runs give only ids, with its backup and exports. Its text was written by a model.

The release at commit cab99ac made the archive. In a checkout of that commit, with its environment:

    PYTHONPATH=. python -P path/to/tests/stored/make_ids.py

So this file uses only what that release has, and the archive is never made again. It holds:

    project/        The project, as `_fill` leaves it
    expected.json   What the release read from it, and the metrics that it got from the exports
    backup.zip      Its backup
    exports/        Its gold, labels, reviews and runs
    originals/      The files that its runs were imported from
"""

import json
import tarfile
import tempfile
from pathlib import Path

from annotator import Project
from annotator.model.people import Person
from tests.support import label, read_lines, write_lines

ARCHIVE = Path(__file__).with_name("data1-labels1-ids.tar.xz")
RUNS = ("chunk-ids", "both-ids", "id-lists", "before-change", "after-change")
INSIDER, OUTSIDER = Person("Ann", groups=("legal",)), Person("李明")

# Each document's chunks. Their ids are `ops-c0`, `ops-c1` and so on.
DOCUMENTS = {
    "ops": ("Backups are kept for 35 days in two regions.", "A restore takes about four hours to finish."),
    "returns": ("退款在收到退货后七个工作日内原路退回。", "运费由买家承担，质量问题除外，详情请咨询客服。"),
    "legal": ("A contract renews itself every twelve months.", "Notice must be given thirty days ahead."),
    "hours": ("The help desk opens at nine on working days.", "On holidays the hotline takes urgent calls."),
    "prices": ("The basic plan costs ten euros a month.", "Students get one third off every plan."),
    "menu": ("Lunch is served at noon in the canteen.", "Coffee is free on the second floor."),
    "draft": ("An unsigned offer for the harbour warehouse.",),
}
# The second edition of `prices` gives both ids other text, and keeps no sentence of the first.
NEW_PRICES = ("Invoices are sent on the first of each month.", "Ask our sales team for a written offer.")
# For each question: its wording, its answer point, and the chunk that answers it.
QUESTIONS = {
    "backups": ("How long are backups kept?", "35 days", "ops-c0"),
    "refunds": ("退款要等多久？", "七个工作日", "returns-c0"),
    "contracts": ("When does a contract renew?", "Every twelve months", "legal-c0"),
    "restores": ("How long does a restore take?", "Four hours", "ops-c1"),
    "desk": ("When does the help desk open?", "At nine", "hours-c0"),
    "price": ("What does the basic plan cost?", "Ten euros", None),
    "invoices": ("When are invoices sent?", "On the first", None),
    "students": ("Do students pay less?", "One third off", None),
}
GOLD = {
    "price": {"relevant_doc_ids": ["prices"]},
    "invoices": {"relevant_doc_ids": ["prices"]},
    "students": {"evidence": [{"doc_id": "prices", "quote": DOCUMENTS["prices"][1]}]},
}
# The chunks that each run retrieved. `restores` draws on the restricted document in one run only.
RANKINGS = {
    "chunk-ids": {
        "backups": "ops-c0 menu-c0",
        "refunds": "menu-c1 returns-c0",
        "contracts": "legal-c0 menu-c0",
        "restores": "menu-c0 legal-c1",
        "desk": "hours-c1 hours-c0",
    },
    "both-ids": {
        "backups": "ops-c1 ops-c0",
        "refunds": "returns-c0 menu-c0",
        "contracts": "menu-c1 legal-c1",
        "restores": "ops-c1 menu-c1",
        "desk": "hours-c0 menu-c0 draft-c0",
    },
    "id-lists": {
        "backups": "menu-c1 hours-c1 ops-c0",
        "refunds": "returns-c1 menu-c0",
        "contracts": "menu-c0 legal-c0",
        "restores": "ops-c1 ops-c0",
        "desk": "menu-c1 menu-c0",
    },
    "before-change": {"price": "prices-c0 menu-c0", "invoices": "menu-c1 prices-c0", "students": "menu-c1"},
    "after-change": {"price": "prices-c1 prices-c0", "invoices": "prices-c0", "students": "prices-c1"},
    "purged": {"backups": "menu-c0 hours-c0"},
}


def _corpus(documents):
    return [
        {"doc_id": name, "chunk_id": f"{name}-c{n}", "text": text}
        | ({"access": "legal"} if name in ("legal", "draft") else {})
        for name, texts in documents.items()
        for n, text in enumerate(texts)
    ]


def _answer(run, id_):
    return f"The {run} run says: {QUESTIONS[id_][1]} [1]."


def _run(run):
    def row(chunk_id):
        if run == "id-lists":
            return chunk_id
        return {"chunk_id": chunk_id} | ({} if run == "chunk-ids" else {"doc_id": chunk_id.split("-")[0]})

    return [
        {"id": id_, "answer": _answer(run, id_), "retrieved": [*map(row, chunk_ids.split())]}
        for id_, chunk_ids in RANKINGS[run].items()
    ]


def _labels(run, *ids, relevant=None, other_run=None, targets=None):
    """A label of every kind on each of these responses. `targets` has the ids made up for a plain list."""
    targets = targets or {}
    for id_ in ids:
        _, point, gold = QUESTIONS[id_]
        rows, claim = RANKINGS[run][id_].split(), _answer(run, id_)
        is_found = (relevant or gold) in rows
        marks = [
            ("evidence", "relevant" if row == (relevant or gold) else "irrelevant", targets.get(row, row))
            for row in rows
        ]
        marks += [
            ("answerable", "yes"),
            ("refusal", "answered"),
            ("relevancy", "on_topic"),
            ("coverage", "covered", point),
            ("support", "supported" if is_found else "unsupported", claim),
            ("citation", "right" if rows[0] == (relevant or gold) else "wrong", claim),
            ("correctness", "correct" if is_found else "partial"),
            ("task_completed", "yes"),
            ("cause", "yes", "wrong_format"),
            ("note", f"A note on {id_} in {run}. 已核对。"),
        ]
        if other_run:
            marks.append(("preference", "better", other_run))
        yield from (label(*mark, id_=id_, run=run, reviewer="Ann", labelled_by="model") for mark in marks)


def _fill(project, folder):
    def load(name, rows):
        project.import_files(write_lines(folder / f"{name}.jsonl", rows), config={"git_commit": None})

    project.set_address("http://127.0.0.1:8501/")
    for person in (INSIDER, OUTSIDER):
        project.add_user(person.name, groups=list(person.groups))
    load(
        "questions",
        [
            {"id": id_, "question": wording, "answer_points": [point]}
            | GOLD.get(id_, {"relevant_chunk_ids": [gold]})
            for id_, (wording, point, gold) in QUESTIONS.items()
        ],
    )
    for run in ("chunk-ids", "both-ids", "id-lists"):
        load(run, _run(run))
    project.export("run", folder.parent / "export.jsonl", run="id-lists")
    listed = [row for line in read_lines(folder.parent / "export.jsonl") for row in line["retrieved"]]
    made_up = {row["doc_id"]: row["chunk_id"] for row in listed}
    early = [
        *_labels("chunk-ids", "backups", "contracts", other_run="both-ids"),
        *_labels("both-ids", "refunds", "restores"),
        *_labels("id-lists", "refunds", "contracts"),
    ]
    load("labels-before-corpus", early)
    load("corpus", _corpus(DOCUMENTS))
    for run in ("before-change", "purged"):
        load(run, _run(run))
    # Each run gets its own label on a passage, so that sharing labels between id styles changes no number.
    later = [
        *_labels("chunk-ids", "refunds", "restores"),
        *_labels("both-ids", "backups", "contracts", other_run="id-lists"),
        *_labels("id-lists", "backups", "restores", targets=made_up),
        *_labels("before-change", "price", relevant="prices-c0"),
        *_labels("before-change", "invoices"),
        *_labels("purged", "backups"),
    ]
    load("labels-after-corpus", later)
    load("new-prices", _corpus({"prices": NEW_PRICES}))
    load("after-change", _run("after-change"))
    last = [*_labels("after-change", "price"), *_labels("after-change", "invoices", relevant="prices-c0")]
    load("labels-after-change", last)
    project.purge(document="draft", confirm=True)
    project.purge(run="purged", confirm=True)


def metrics_of(project):
    return {run: project.metrics(run)["metrics"] for run in RUNS}


def visible_to(person, project):
    """The questions that the person gets a card for, in each run."""
    view = project.acting_as(person)
    return {
        run: sorted(card["id"] for card in view.cards(run, list(RANKINGS[run]), person.name)) for run in RUNS
    }


def readings(project, folder):
    def exported(what, **options):
        project.export(what, folder / "export.jsonl", **options)
        return read_lines(folder / "export.jsonl")

    found = {what: exported(what) for what in ("gold", "labels", "reviews")}
    found |= {f"{what} {run}": exported(what, run=run) for what in ("run", "labels") for run in RUNS}
    found |= {f"metrics {run}": metrics for run, metrics in metrics_of(project).items()}
    return json.loads(json.dumps(found))


def import_exports(project, folder, labels_from):
    """`labels_from` is `labels`, which needs the runs beside it, or `reviews`, which holds them."""
    names = ["gold", labels_from, *(RUNS if labels_from == "labels" else ())]
    project.import_files([folder / "exports" / f"{name}.jsonl" for name in names])


def make(folder):
    for name in ("originals", "exports"):
        (folder / name).mkdir()
    with Project(folder / "project") as project:
        _fill(project, folder / "originals")
        expected = {"readings": readings(project, folder), "from exports": {}}
        expected["visible"] = {person.name: visible_to(person, project) for person in (INSIDER, OUTSIDER)}
        project.backup(folder / "backup.zip")
        for what in ("gold", "labels", "reviews"):
            project.export(what, folder / "exports" / f"{what}.jsonl")
        for run in RUNS:
            project.export("run", folder / "exports" / f"{run}.jsonl", run=run)
    for labels_from in ("labels", "reviews"):
        with Project(folder / f"from-{labels_from}") as copy:
            import_exports(copy, folder, labels_from)
            expected["from exports"][labels_from] = metrics_of(copy)
    (folder / "expected.json").write_text(
        json.dumps(expected, ensure_ascii=False, indent=1), encoding="utf-8"
    )
    with tarfile.open(ARCHIVE, "w:xz") as archive:
        for name in ("expected.json", "backup.zip", "exports", *(f"originals/{run}.jsonl" for run in RUNS)):
            archive.add(folder / name, name)
        for file in sorted((folder / "project").glob("*.duckdb")):
            archive.add(file, file.relative_to(folder))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        make(Path(scratch))
