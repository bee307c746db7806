"""The public face of a project."""

from annotator.project.access import Access
from annotator.project.agreement import Agreement
from annotator.project.custody import Custody
from annotator.project.drafting import Drafting
from annotator.project.inbox import Inbox
from annotator.project.preferences import Preferences
from annotator.project.progress import Progressing
from annotator.project.recording import Recording
from annotator.project.reporting import Reporting
from annotator.project.saving import Saving
from annotator.project.scorecards import Scorecards
from annotator.project.upkeep import Upkeep


class Project(
    Recording,
    Reporting,
    Preferences,
    Saving,
    Custody,
    Drafting,
    Inbox,
    Upkeep,
    Scorecards,
    Access,
    Progressing,
    Agreement,
):
    """A folder of questions, runs and labels: `path`, else ANNOTATOR_PROJECT, else ./annotator-project.

    Every method works whether or not the app is running. Bad input raises `AnnotatorError`.
    """
