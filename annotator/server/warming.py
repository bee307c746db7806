"""Upkeep while nobody waits: deriving scores, and giving back memory."""

import threading
from contextlib import suppress

from annotator.model.messages import AnnotatorError
from annotator.project.api import Project

# The first item gets the machine to itself.
PAUSE_SECONDS = 3


def keep_warm(project: Project, stopped: threading.Event) -> None:
    warmed = None
    while not stopped.wait(PAUSE_SECONDS):
        generation = project.db.generation
        # A page that needs the scores meets the same fault, and shows it.
        with suppress(AnnotatorError):
            while generation != warmed and not project.catch_up():
                if stopped.wait(0.01):
                    return
            project.shed_cache()
        warmed = generation
