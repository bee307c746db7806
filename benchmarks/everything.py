"""Times every command, page and main Python call on each shape of input, and the peers, in one run."""

import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

import card
import commands
import harness
import pytrec_eval
from inputs import SHAPES, write_inputs
from pages import time_app

from annotator import Project
from annotator.model.runs import review_position
from annotator.project.editing import questions

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.scripted_llm import ScriptedLLM

# Suggesting and indexing read every word, so the largest inputs would take most of the time.
MOST_CHARACTERS_READ = 100_000_000
# What pytrec_eval is asked for.
RETRIEVAL = [
    "mrr",
    "map",
    *(f"{name}@{k}" for name in ("recall", "precision", "ndcg", "hit") for k in (1, 3, 5, 10)),
]


def timed(function, *arguments, **options):
    start = time.perf_counter()
    function(*arguments, **options)
    return round(time.perf_counter() - start, 3)


def time_commands(lines, project, **stand_ins):
    return {
        line: harness.seconds(*(stand_ins.get(word, word) for word in line.split()), "--project", project)
        for line in lines
    }


def time_start(bench, *options, **how):
    """Until the sign-in link is printed."""
    start = time.perf_counter()
    with harness.served(*options, "--port", bench.free_port(), **how):
        return round(time.perf_counter() - start, 2)


def time_demo(bench):
    with tempfile.TemporaryDirectory() as folder:
        fresh = dict.fromkeys(("HOME", "XDG_CONFIG_HOME", "APPDATA"), folder)
        return {
            f"demo, {visit}": time_start(bench, command="demo", env=fresh) for visit in ("first", "again")
        }


def time_pytrec_eval(run_file):
    """The same retrieval metrics, from dictionaries that are already in memory."""
    qrels, ranked = {}, {}
    for line in map(json.loads, run_file.open(encoding="utf-8")):
        qrels[line["id"]] = dict.fromkeys(line["relevant_doc_ids"], 1)
        ranked[line["id"]] = {row["doc_id"]: row["score"] for row in reversed(line["retrieved"])}
    measures = {"recip_rank", "map", *(f"{name}.1,3,5,10" for name in ("recall", "P", "ndcg_cut", "success"))}
    return timed(lambda: pytrec_eval.RelevanceEvaluator(qrels, measures).evaluate(ranked))


def time_python(project, draw, reads_text):
    found = {
        "metrics": timed(project.metrics, "run-0"),
        "metrics, retrieval only": timed(project.metrics, "run-0", only=RETRIEVAL),
        "scores": timed(project.scores, "run-0"),
        "compare": timed(project.compare, "run-0", "run-1"),
        "questions": timed(questions, project._handle),
        "status": timed(project.status),
        "check": timed(project.check, "run-1", baseline="run-0"),
    }
    if reads_text:
        found["search, median"] = statistics.median(
            timed(project.search, draw(size)) for size in (6, 20, 200) * 20
        )
    return found


def time_shape(bench, shape, folder):
    draw, project = write_inputs(shape, folder, review_position), folder / "project"
    reads_text = shape.items * shape.chunks * shape.chunk_length <= MOST_CHARACTERS_READ and shape.runs == 2
    first, *others = sorted(folder.glob("run-*.jsonl"))
    imports = {"import": [first], "import other runs": others, "import labels": [folder / "labels.jsonl"]}
    found = {name: harness.seconds("import", *files, "--project", project) for name, files in imports.items()}
    found["first status"] = harness.seconds("status", "--project", project)
    found |= time_commands(commands.reading(reads_text), project, OUT=folder / "out")
    found["restore"] = harness.seconds("restore", folder / "out", "--project", folder / "restored")
    found["serve"] = time_start(bench, "--project", project)
    with Project(project) as opened:
        python = time_python(opened, draw, reads_text) | {"pytrec_eval": time_pytrec_eval(first)}
    pages = time_app(bench, shape, project)
    with ScriptedLLM() as model:
        found |= time_commands(commands.changing(), project, URL=model.url, CORPUS=folder / "corpus.jsonl")
    return {"commands": found, "python": python, "app": pages}


def main():
    options = harness.arguments(__doc__, SHAPES)
    print(json.dumps({"--help": statistics.median(harness.seconds("--help") for _ in range(5))}), flush=True)
    print(json.dumps(time_demo(harness.benchlib(options))), flush=True)
    if options.potato or options.label_studio:
        print(json.dumps(card.beside_peers(options)), flush=True)
    for name in options.shapes:
        with tempfile.TemporaryDirectory() as folder:
            print(
                json.dumps({name: time_shape(harness.benchlib(options), SHAPES[name], Path(folder))}),
                flush=True,
            )


if __name__ == "__main__":
    main()
