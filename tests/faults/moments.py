"""Every state in which a kill could leave a folder, without timing.

A killed process leaves its files as they are at that moment. So the folder is copied whenever a line of the package
finds that a file in it has changed, and each copy stands for a kill. `test_kills.py` kills real processes, inside
DuckDB's own commits too.
"""

import os
import shutil
import sys
from pathlib import Path

# Emptied on opening, or marked as ready only when whole.
_REBUILT = {"tmp", "search"}


def _files_in(folder):
    found = []
    for entry in os.scandir(folder):
        if not entry.is_dir():
            found.append((entry.path, entry.stat().st_size, entry.stat().st_mtime_ns))
        elif entry.name not in _REBUILT:
            found += [(entry.path, 0, 0), *_files_in(entry.path)]
    return sorted(found)


def states_during(work, folder, store):
    """Copies of `folder` after each change that `work` made to it. The last is of the finished work."""
    copies, last = [], _files_in(folder)

    def on_line(*_):
        nonlocal last
        if (files := _files_in(folder)) != last:
            last = files
            copies.append(shutil.copytree(folder, Path(store, str(len(copies)))))
        return on_line

    def on_call(frame, *_):
        module = frame.f_globals.get("__name__", "")
        return on_line if module.startswith(("annotator.project", "annotator.store")) else None

    before = sys.gettrace()
    sys.settrace(on_call)
    try:
        work()
    finally:
        sys.settrace(before)
    on_line()
    return copies


def put_back(copy, folder):
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(copy, folder)
