"""Times every command, page and main Python call on each shape of input, and the peers, in one run."""

import json
import statistics
import tempfile
import time
from pathlib import Path

import card
import harness
import pytrec_eval
from inputs import SHAPES, write_inputs
from pages import time_app

from annotator import Project
from annotator.model.runs import review_position

# Suggesting and indexing read every word, so the largest inputs would take most of the time.
MOST_CHARACTERS_READ = 100_000_000


def commands(folder, reads_text):
    out = folder / "out"
    return [
        ("status",),
        ("metrics", "run-0"),
        ("metrics", "run-0", "--by", "type"),
        ("triage", "run-0"),
        ("compare", "run-0", "run-1"),
        ("check", "run-0", "--min", "recall@5=0"),
        ("report", "run-1", "--baseline", "run-0", "-o", out),
        ("agreement",),
        ("audit",),
        *(
            ("export", what, "--run", "run-0", "-o", out)
            for what in ("gold", "run", "labels", "reviews", "duckdb")
        ),
        ("freeze", "v1"),
        ("versions",),
        ("diff", "v1"),
        ("user", "add", "r0"),
        ("backup", out),
        *([("search", "first"), ("suggest", "run-0"), ("scorecards", "run-0")] if reads_text else []),
    ]


def changing_commands():
    """Last, since they change what the others would see."""
    return [("split",), ("run", "rename", "run-1", "renamed"), ("purge", "--question", "q1", "--yes")]


def timed(function, *arguments, **options):
    start = time.perf_counter()
    function(*arguments, **options)
    return round(time.perf_counter() - start, 3)


def time_commands(lines, project):
    def name(line):
        return " ".join(
            part for part in line if isinstance(part, str) and not part.startswith(("run-", "--run", "-o"))
        )

    return {name(line): harness.seconds(*line, "--project", project) for line in lines}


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
        "scores": timed(project.scores, "run-0"),
        "compare": timed(project.compare, "run-0", "run-1"),
        "questions": timed(project.questions),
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
    found |= time_commands(commands(folder, reads_text), project)
    with Project(project) as opened:
        python = time_python(opened, draw, reads_text) | {"pytrec_eval": time_pytrec_eval(first)}
    pages = time_app(bench, shape, project)
    return {"commands": found | time_commands(changing_commands(), project), "python": python, "app": pages}


def main():
    options = harness.arguments(__doc__, SHAPES)
    print(json.dumps({"--help": statistics.median(harness.seconds("--help") for _ in range(5))}), flush=True)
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
