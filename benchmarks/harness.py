"""What the benchmarks share: the peers' own harness, and running this product."""

import argparse
import compileall
import contextlib
import importlib
import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path

import annotator

ANNOTATOR = str(Path(sys.executable).with_name("annotator"))
PEERS = {"potato": "bench_potato.py", "label_studio": "bench_label_studio.py"}


def arguments(description, shapes):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "--peer-bench", type=Path, required=True, help="the folder with benchlib.py and gen.py"
    )
    parser.add_argument("--potato", type=Path, help="a virtual environment with Potato")
    parser.add_argument("--label-studio", type=Path, help="a virtual environment with Label Studio")
    parser.add_argument("--shapes", nargs="*", choices=shapes, default=list(shapes), help="default: all")
    # An installed package is compiled, as the peers are.
    compileall.compile_dir(Path(annotator.__file__).parent, quiet=1)
    return parser.parse_args()


def benchlib(options):
    """The browser and the paint timer that time the peers time this product too."""
    sys.dont_write_bytecode = True
    sys.path.insert(0, str(options.peer_bench))
    return importlib.import_module("benchlib")


def generate(options, path):
    subprocess.run([sys.executable, options.peer_bench / "gen.py", "10000", path], check=True)


def time_peers(options, run_file):
    results = {}
    for name, script in PEERS.items():
        if environment := getattr(options, name):
            command = [sys.executable, "-B", options.peer_bench / script, run_file]
            output = subprocess.check_output(command, env={**os.environ, "PEER_VENV": str(environment)})
            results[name] = json.loads(output)
    return results


def seconds(*command):
    start = time.perf_counter()
    subprocess.run(
        [ANNOTATOR, *map(str, command)], check=True, capture_output=True, cwd=Path(__file__).parent
    )
    return round(time.perf_counter() - start, 2)


@contextlib.contextmanager
def served(*options, command="serve", env=None):
    process = subprocess.Popen(
        [ANNOTATOR, command, *map(str, options), "--no-browser"],
        env=os.environ | (env or {}),
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )
    try:
        yield process, next(found[0] for line in process.stdout if (found := re.search(r"http\S+", line)))
    finally:
        process.terminate()
        process.wait()
