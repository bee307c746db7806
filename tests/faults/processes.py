"""The real command in a process of its own, forked from one that has done the slow imports already."""

import multiprocessing
import multiprocessing.connection
import os
import pty
import re
import sys
import tty
from contextlib import suppress

import requests

from tests.support import free_port

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["tests.faults.preloaded"])


def _main(arguments, terminal, before):
    from annotator.cli.main import run

    screen = os.open(terminal, os.O_WRONLY | os.O_NOCTTY)
    for stream in (1, 2):
        os.dup2(screen, stream)
    sys.stdout, sys.stderr = (os.fdopen(stream, "w", 1, closefd=False) for stream in (1, 2))
    sys.argv = ["annotator", *arguments]
    if before:
        before()
    run()


class Command:
    """It prints to a terminal, which `shown` records. `before` runs first, in the new process."""

    def __init__(self, *arguments, project, before=None):
        self._screen, self._terminal = pty.openpty()
        tty.setraw(self._terminal)
        arguments = [*map(str, arguments), "--project", str(project.path)]
        self.process = _FORKS.Process(target=_main, args=(arguments, os.ttyname(self._terminal), before))
        self.process.start()
        self._bytes, self.code = b"", None

    @property
    def shown(self):
        return self._bytes.decode(errors="replace")

    def read_until(self, pattern=None):
        """The match, or None once the process has ended without one."""
        while not (found := pattern and re.search(pattern, self.shown)):
            if self._screen not in multiprocessing.connection.wait(
                [self._screen, self.process.sentinel], 120
            ):
                return None
            self._bytes += os.read(self._screen, 1 << 16)
        return found

    def wait(self):
        if self.code is not None:
            return self
        self.read_until()
        assert not self.process.is_alive() or self.process.terminate(), f"It hangs after: {self.shown}"
        # What was written last may still be on its way. With this end closed, reading stops after it.
        os.close(self._terminal)
        with suppress(OSError), os.fdopen(self._screen, "rb", 0) as screen:
            while more := screen.read(1 << 16):
                self._bytes += more
        self.code = self.process.exitcode
        return self


def run(*arguments, project, before=None):
    return Command(*arguments, project=project, before=before).wait()


def refusal(*arguments, project, before=None):
    """The one line that a command says before it exits with 2."""
    done = run(*arguments, project=project, before=before)
    assert done.code == 2, f"Exit code {done.code}: {done.shown}"
    assert re.fullmatch(r"Error: .*\n", done.shown), done.shown
    return done.shown


class App(Command):
    """`annotator serve`, and the owner's browser."""

    def __init__(self, project, before=None):
        self.port, self._project = free_port(), project
        super().__init__("serve", "--no-browser", "--port", self.port, project=project, before=before)

    def __enter__(self):
        found = self.read_until(r"(http\S+)\n")
        assert found, self.shown
        self.link, self.url, self.cookies = found[1], f"http://127.0.0.1:{self.port}", None
        while self.cookies is None and self.process.is_alive():
            with suppress(requests.ConnectionError):
                self.cookies = requests.get(self.link, allow_redirects=False).cookies
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.wait()

    def save(self, scope, client, events):
        """As the card does."""
        body = {"scope": scope, "client": client, "events": events}
        return requests.post(f"{self.url}/api/card/save", json=body, cookies=self.cookies, timeout=120)


def scope_of(project):
    with project:
        return f"{project.id}/owner"
