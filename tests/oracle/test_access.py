"""No copy of a restricted text reaches an outsider or survives its purge, and public text is not hidden with it.

For more worlds: ANNOTATOR_ACCESS_SEEDS=0:2000 pytest tests/oracle/test_access.py
"""

import inspect
import json
import os
import re
from unicodedata import normalize

import pytest

from annotator import AnnotatorError
from annotator.model.people import Person
from annotator.project.operations import OPERATIONS
from annotator.store.queue import Filter
from tests.driver import Driver
from tests.oracle.access_world import World
from tests.support import write_lines

SEEDS = range(*map(int, os.environ.get("ANNOTATOR_ACCESS_SEEDS", "0:24").split(":")))
GROUPS = ((), ("hr",), ("legal",), ("board", "legal"))
_MARKER = re.compile(r"zq\d{3}xwyj|龘.龖鱻")


def markers_in(value):
    return set(_MARKER.findall(normalize("NFKC", str(value)).lower()))


def may_read(groups, access):
    return not access or not set(groups).isdisjoint([access] if isinstance(access, str) else access)


def visible(project, world, groups):
    hidden = json.loads(project.acting_as(Person("r2", "reviewer", groups)).hidden.questions)
    return {case.id for case in world.cases} - set(hidden)


def build(project, world, folder):
    """In any order that keeps the corpus's editions in theirs, and with an outsider looking on."""
    chance = world.chance
    files = [
        write_lines(folder / f"{name}.jsonl", lines)
        for name, lines in (("questions", world.questions), *world.runs.items())
    ]
    chance.shuffle(files)
    places = sorted(chance.randint(0, len(files)) for _ in world.corpora)
    for edition in reversed(range(len(places))):
        files.insert(places[edition], write_lines(folder / f"corpus{edition}.jsonl", world.corpora[edition]))
    while files:
        count = chance.randint(1, len(files))
        if sum(file.stem.startswith("corpus") for file in files[:count]) < 2:
            project.import_files(files[:count])
            del files[:count]
            if chance.random() < 0.3:
                visible(project, world, ())
    project.import_files(write_lines(folder / "labels.jsonl", world.labels))
    if chance.random() < 0.5:
        visible(project, world, ())
    for change in world.later:
        change(project)


def calls(name, world):
    """Arguments that ask an operation for all that it can say."""
    ids, runs = [case.id for case in world.cases], list(world.runs)
    pair = {"base": runs[0], "new": runs[-1]}
    chunks = [chunk for document in world.documents for chunk in world.chunks(document, -1)[:1]]
    names = {
        row.get("doc_id") for lines in world.runs.values() for line in lines for row in line["retrieved"]
    }
    own = {
        "search": [
            {"words": " ".join(sorted(document.markers)), "count": 200} for document in world.documents
        ]
        + [{"words": chunk.get("chunk_id", chunk["doc_id"])} for chunk in chunks[:3]],
        "likely_evidence": [{"question_id": id_} for id_ in world.chance.sample(ids, 3)],
        "read_around": [
            {"doc_id": doc_id, "chunk_id": "", "text": "?"}
            for doc_id in sorted({chunk["doc_id"] for chunk in chunks} | names - {None})
        ],
        "trend": [{"metric": "recall@5"}],
        "compare": [pair],
        "preference": [pair],
        "side_by_side": [{**pair, "ids": ids}],
    }
    values = {
        "ids": ids,
        "reviewer": "r2",
        "client": "tab",
        "events": [],
        "choice": Filter("all"),
        "words": "about",
    }
    values |= {"metric": "count:responses"}
    parameters = inspect.signature(OPERATIONS[name].call).parameters
    wanted = {parameter: values[parameter] for parameter in parameters if parameter in values}
    return own.get(name) or ([wanted | {"run": run} for run in runs] if "run" in parameters else [wanted])


def received(project, world, groups, names):
    """The markers in all that someone in these groups can get, by operation."""
    found = {}
    for name in names:
        for role in OPERATIONS[name].roles[:1]:
            for arguments in calls(name, world):
                try:
                    result = getattr(project.acting_as(Person("r2", role, groups)), name)(**arguments)
                except AnnotatorError as error:
                    assert name in ("compare", "preference"), error  # The runs may share no question.
                    result = error
                found.setdefault(name, set()).update(markers_in(result))
    return found


def sent_to_models(project, world):
    ids = [case.id for case in world.cases]
    sent = [
        project.wanting_points(None, True),
        *(project.suggestion_work(run, "llm", ids) for run in world.runs),
    ]
    return markers_in([sent, project.unasked_passages(99, True) if world.corpora else None])


def closed_markers(world, groups):
    return {
        m for document in world.documents if not may_read(groups, document.access) for m in document.markers
    }


def check_access(project, world, operations=("search", "read_around")):
    for groups in GROUPS:
        expected = {case.id for case in world.cases if may_read(groups, case.access)}
        wrong = visible(project, world, groups) ^ expected
        assert [(groups, c.id, c.place, c.document.name) for c in world.cases if c.id in wrong] == []
    groups = world.chance.choice(GROUPS)
    found, closed = received(project, world, groups, operations), closed_markers(world, groups)
    assert {name: markers & closed for name, markers in found.items() if markers & closed} == {}
    return groups, found


def copy_from_exports(project, world, folder):
    folder.mkdir()
    for what in ("gold", "labels"):
        project.export(what, folder / f"{what}.jsonl")
    for run in world.runs:
        project.export("run", folder / f"{run}.jsonl", run=run)
    (copy := Driver(folder / "project")).import_files(sorted(folder.glob("*.jsonl")))
    return copy


def markers_in_tables(project):
    """DuckDB compresses, so the bytes alone would prove nothing."""
    sql = "SELECT database_name || '.' || table_name FROM duckdb_tables() WHERE NOT temporary"
    return markers_in([project.db.rows(f"FROM {table}") for (table,) in project.db.rows(sql)])


def markers_in_files(project):
    """A deleted row is in no table, but may still be in its file."""
    contents = [file.read_bytes() for file in project.path.rglob("*") if file.is_file()]
    return markers_in([content.replace(bytes(64), b"").decode(errors="ignore") for content in contents])


def scores_of(project, world, purged):
    """Gold that quotes the document goes with it. Every other question is ranked and judged as before."""
    kept = {
        c.id
        for c in world.cases
        if c.document is not purged or c.place in ("row", "ids", "gold ids", "title")
    }
    frames = [project.scores(run) for run in world.runs]
    return [f[["recall@5", "mrr", "faithfulness"]][f.index.isin(kept)].fillna(-1).to_dict() for f in frames]


def check_purge(project, world, with_scores):
    purged = world.chance.choice(world.documents[:4] + world.documents[-1:])
    before, scores = markers_in_tables(project), with_scores and scores_of(project, world, purged)
    repeating = project.purge(document=purged.name, confirm=True)["repeated_in"]
    assert repeating == sorted(case.id for case in world.cases if case.lasting & purged.markers)
    after = markers_in_tables(project)
    assert (after | markers_in_files(project)) & purged.markers <= {m for c in world.cases for m in c.lasting}
    assert after - purged.markers == before - purged.markers
    assert (with_scores and scores_of(project, world, purged)) == scores
    for case in [case for case in world.cases if case.place == "footer"]:
        [card] = project.cards(case.run, [case.id], "r2")
        assert all(chunk["text"] for chunk in card["chunks"] if not chunk["docId"])


@pytest.mark.parametrize("seed", SEEDS)
def test_restricted_text_stays_within_its_groups(seed, tmp_path):
    """The slower checks take turns."""
    world = World(seed)
    with Driver(tmp_path / "project") as project:
        build(project, world, tmp_path)
        groups, found = check_access(project, world, OPERATIONS if seed % 8 == 0 else ["search"])
        readable = [document for document in world.documents if may_read(groups, document.access)]
        assert {m for document in readable for m in markers_in(document.editions[-1])} <= found["search"]
        if seed % 4 == 1:
            with copy_from_exports(project, world, tmp_path / "copy") as copy:
                check_access(copy, world)
        if seed % 4 == 3:
            assert not sent_to_models(project, world) & closed_markers(world, ())
        check_purge(project, world, with_scores=seed % 4 == 2)
        check_access(project, world, ["search"])
