"""The app for a browser test: forked from a process that has done the slow imports, so that it starts at once."""

from tests.faults.processes import Command


class ForkedServer:
    """`annotator serve`. A test may kill it and start it again."""

    def __init__(self, project, port, *arguments):
        self.project, self.port, self.url = project, port, f"http://127.0.0.1:{port}"
        self._arguments = ["serve", *arguments, "--no-browser", "--port", port]

    def start(self):
        self._command = Command(*self._arguments, project=self.project)
        found = self._command.read_until(r"(http\S+)\n")
        assert found, self._command.shown
        self.link = found[1]
        return self

    def kill(self):
        self._command.process.kill()
        # pytest shows this if the test has failed.
        print(self._command.wait().shown)

    __enter__ = start

    def __exit__(self, *_):
        self.kill()
