"""Times import, listing and search at 100,000 items of 10 distinct chunks."""

import argparse
import itertools
import json
import random
import resource
import statistics
import tempfile
import time
from pathlib import Path

import harness

from annotator import Project
from annotator.store.listing import Selection


def text_source(language, generator):
    """Draws pieces from a long text whose words follow Zipf's law, so that common ones are as costly as real."""
    if language == "en":
        words = [
            "".join(generator.choices("abcdefghijklmnopqrstuvwxyz", k=generator.randint(2, 9))) + " "
            for _ in range(30_000)
        ]
    else:
        words = [
            "".join(chr(0x4E00 + generator.randrange(3000)) for _ in range(generator.randint(1, 3)))
            for _ in range(30_000)
        ]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))
    whole = "".join(generator.choices(words, cum_weights=weights, k=3_000_000))

    def draw(length):
        length //= 1 if language == "en" else 3
        start = generator.randrange(len(whole) - length)
        return whole[start : start + length].strip()

    return draw


def write_run(path, items, draw):
    with path.open("w", encoding="utf-8") as file:
        for n in range(items):
            rows = [
                {"doc_id": f"d{n}-{k // 2}", "chunk_id": f"c{n}-{k}", "text": draw(600)} for k in range(10)
            ]
            line = {
                "id": f"q{n}",
                "question": draw(60),
                "type": "abcd"[n % 4],
                "relevant_doc_ids": [f"d{n}-{n % 7}"],
            }
            line |= {
                "answer_points": [draw(30) for _ in range(3)],
                "answer": " ".join(f"{draw(80)} [1]." for _ in range(5)),
            }
            file.write(json.dumps({**line, "retrieved": rows}, ensure_ascii=False) + "\n")


def milliseconds(function, *arguments, **options):
    start = time.perf_counter()
    function(*arguments, **options)
    return round(1000 * (time.perf_counter() - start), 1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=100_000)
    parser.add_argument("--lang", default="en", choices=["en", "zh"])
    options = parser.parse_args()
    draw = text_source(options.lang, random.Random(0))
    with tempfile.TemporaryDirectory() as name:
        run_file, folder = Path(name, "run.jsonl"), Path(name, "project")
        write_run(run_file, options.items, draw)
        results = {"import_s": harness.seconds("import", run_file, "--project", folder)}
        results["import_peak_mb"] = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024
        with Project(folder) as project:
            results["first_metrics_ms"] = milliseconds(project.metrics)
            results["metrics_ms"] = milliseconds(project.metrics)
            results["last_page_of_questions_ms"] = milliseconds(project.questions, offset=options.items - 50)
            results["filtered_questions_ms"] = milliseconds(
                project.questions, Selection(draw(9), field="type", value="a")
            )
            results["index_ms"] = milliseconds(project.search, "first")
            searches = [milliseconds(project.search, draw(length)) for length in (6, 20, 60, 200) * 50]
            results["search_ms"] = {
                "median": statistics.median(searches),
                "p95": sorted(searches)[190],
                "max": max(searches),
            }
    print(json.dumps(results, indent=2))


if __name__ == "__main__":
    main()
