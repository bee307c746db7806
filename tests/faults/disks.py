"""A real file system, small enough to fill."""

import os
import subprocess
import sys
from contextlib import contextmanager

import pytest


class Disk:
    def __init__(self, path):
        self.path = path

    @contextmanager
    def full(self, room=0):
        """`room` is in bytes."""
        free = os.statvfs(self.path)
        with (filler := self.path / "filler").open("wb") as file:
            os.posix_fallocate(file.fileno(), 0, free.f_bavail * free.f_frsize - room)
        try:
            yield
        finally:
            filler.unlink()

    def make_read_only(self):
        subprocess.run(["mount", "-o", "remount,ro", self.path], check=True)


@contextmanager
def mounted(path):
    path.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=64m", "tmpfs", path]
    if sys.platform != "linux" or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("Cannot mount a small disk. On Linux, run the tests under `unshare -rm`.")
    try:
        yield Disk(path)
    finally:
        subprocess.run(["umount", "--lazy", path], check=True)
