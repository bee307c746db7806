"""A `Project` for tests, with the operations of the pages and the card too."""

import importlib
import pkgutil
from contextlib import ExitStack
from functools import partial

import annotator.project
from annotator import Project
from annotator.project.files import ProjectFiles
from annotator.project.folder import Folder
from annotator.project.handle import ProjectHandle
from annotator.project.operations import OPERATIONS

for module in pkgutil.iter_modules(annotator.project.__path__, "annotator.project."):
    importlib.import_module(module.name)


class Driver(Project):
    """`driver.cards(...)` is `reviewing.cards(driver.handle, ...)`, and `driver.db` is `driver.handle.db`."""

    @classmethod
    def of(cls, handle):
        driver = cls(handle.path)
        driver._handle = handle
        return driver

    @property
    def handle(self):
        return self._handle

    def acting_as(self, person):
        return Driver.of(self._handle.acting_as(person))

    def __getattr__(self, name):
        if name.startswith("_"):
            raise AttributeError(name)
        return (
            partial(OPERATIONS[name].call, self._handle)
            if name in OPERATIONS
            else getattr(self._handle, name)
        )


class OpenDriver(Driver):
    """Keeps the files open from its first call, since opening them takes longer than most calls.

    A server, a command or a copy needs them closed, and needs `path`. So reading `path` lets them go for good.
    """

    def __init__(self, path):
        self._handle = ProjectHandle(_KeptOpen(Folder(path)))

    @property
    def path(self):
        self.let_go()
        return super().path

    def let_go(self):
        self._handle.files.may_keep = False
        self._handle.files.kept.close()


class _KeptOpen(ProjectFiles):
    def __init__(self, folder):
        super().__init__(folder)
        self.may_keep, self.kept = True, ExitStack()

    def release(self):
        if self.may_keep:
            self.may_keep = False
            self.kept.callback(self.release)
        else:
            super().release()
