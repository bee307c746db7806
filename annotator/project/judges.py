"""The owner's choices about assistance: which models may be sent text, their rubric, and showing verdicts."""

from dataclasses import asdict

from annotator.model.messages import AnnotatorError, quoted
from annotator.model.suggestions import Judge
from annotator.project.handle import ProjectHandle
from annotator.project.operations import AuditEntry, operation
from annotator.store.settings import put_setting, setting
lazy from annotator.assist.llm.address import check_judge
lazy from annotator.assist.llm.rubric import RUBRIC


@operation("reads")
def judges(project: ProjectHandle) -> list[dict[str, str | None]]:
    """The models that may be sent text."""
    return list(setting(project.db, "judges", []))


@operation("writes", audit=AuditEntry("access", ["model"], same_commit=True))
def add_judge(project: ProjectHandle, model: str, url: str, *, key_variable: str | None = None) -> None:
    """Lets `suggest` and the drafts send text to this address. The key stays in the environment."""
    judge = Judge(model.strip(), url.strip(), (key_variable or "").strip() or None)
    if not judge.model:
        raise AnnotatorError("A judge needs the name of its model.")
    check_judge(judge)
    others = [known for known in judges(project) if known["model"] != judge.model]
    put_setting(project.db, "judges", [*others, asdict(judge)])


@operation("writes")
def remove_judge(project: ProjectHandle, model: str) -> None:
    """Sends no more text to this model. Its suggestions stay."""
    known = judges(project)
    if all(judge["model"] != model for judge in known):
        raise AnnotatorError("There is no judge named {name}.", name=quoted(model))
    put_setting(project.db, "judges", [judge for judge in known if judge["model"] != model])


def named_judges(project: ProjectHandle, model: str | None = None) -> list[Judge]:
    """All of the project's judges, or only `model`."""
    named = [Judge(**known) for known in judges(project)]  # type: ignore[arg-type]
    if not named:
        raise AnnotatorError(
            "No model is named, so nothing was sent. Name one with `annotator judge add MODEL --url URL`."
        )
    if chosen := [judge for judge in named if model in (None, judge.model)]:
        return chosen
    raise AnnotatorError("There is no judge named {name}.", name=quoted(model))


@operation("reads")
def rubric(project: ProjectHandle) -> dict[str, str]:
    """What the judges are told, for each kind of label."""
    return RUBRIC | dict(setting(project.db, "rubric", {}))


@operation("writes")
def set_rubric(project: ProjectHandle, kind: str, text: str) -> None:
    """Replaces one kind's rubric, so the next `suggest` judges that kind again. Empty text restores the default."""
    if kind not in rubric(project):
        raise AnnotatorError(
            "field kind: {kind} is not one of {kinds}.", kind=quoted(kind), kinds=", ".join(rubric(project))
        )
    own = setting(project.db, "rubric", {}) | {kind: text.strip()}
    put_setting(project.db, "rubric", {name: wording for name, wording in own.items() if wording})


@operation("reads")
def shows_verdicts(project: ProjectHandle) -> bool:
    return bool(setting(project.db, "show verdicts", False))


@operation("writes")
def show_verdicts(project: ProjectHandle, shown: bool) -> None:
    """Sets whether the card shows suggested values. A label made beside a suggestion records that it was shown."""
    put_setting(project.db, "show verdicts", shown)
