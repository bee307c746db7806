"""Upkeep while nobody waits: deriving scores, and giving back memory."""

import threading
from contextlib import suppress

from annotator.model.messages import AnnotatorError
from annotator.project import upkeep
from annotator.project.handle import ProjectHandle

# Upkeep starts after this pause, so that it does not slow the first item down.
PAUSE_SECONDS = 3


def keep_warm(project: ProjectHandle, stopped: threading.Event) -> None:
    warmed = None
    while not stopped.wait(PAUSE_SECONDS):
        generation = project.db.generation
        # An error needs no report here: a page that needs the scores gets the same error, and shows it.
        with suppress(AnnotatorError):
            while generation != warmed and not upkeep.catch_up(project):
                if stopped.wait(0.01):
                    return
            upkeep.shed_cache(project)
        warmed = generation
