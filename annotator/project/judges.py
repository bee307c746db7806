"""The owner's choices about assistance: which models may be sent text, their rubric, and showing verdicts."""

from dataclasses import asdict

from annotator.model.messages import AnnotatorError, quoted
from annotator.model.suggestions import Judge
from annotator.project.base import ProjectBase, operation
from annotator.store.settings import put_setting, setting


class Judges(ProjectBase):
    @operation
    def judges(self) -> list[dict[str, str | None]]:
        return list(setting(self.db, "judges", []))

    @operation
    def add_judge(self, model: str, url: str, *, key_variable: str | None = None) -> None:
        """Lets `suggest` and the drafts send text to this address. The key stays in the environment."""
        from annotator.assist.llm.address import check_judge

        judge = Judge(model.strip(), url.strip(), (key_variable or "").strip() or None)
        if not judge.model:
            raise AnnotatorError("A judge needs the name of its model.")
        check_judge(judge)
        others = [known for known in self.judges() if known["model"] != judge.model]
        put_setting(self.db, "judges", [*others, asdict(judge)])

    @operation
    def remove_judge(self, model: str) -> None:
        known = self.judges()
        if all(judge["model"] != model for judge in known):
            raise AnnotatorError("There is no judge named {name}.", name=quoted(model))
        put_setting(self.db, "judges", [judge for judge in known if judge["model"] != model])

    def _named_judges(self, model: str | None = None) -> list[Judge]:
        """All of them, or only `model`."""
        judges = [Judge(**known) for known in self.judges()]  # type: ignore[arg-type]
        if not judges:
            raise AnnotatorError(
                "No model is named, so nothing was sent. Name one with `annotator judge add MODEL --url URL`."
            )
        if chosen := [judge for judge in judges if model in (None, judge.model)]:
            return chosen
        raise AnnotatorError("There is no judge named {name}.", name=quoted(model))

    @operation
    def rubric(self) -> dict[str, str]:
        """What the judges are told, for each kind of label."""
        from annotator.assist.llm.rubric import RUBRIC

        return RUBRIC | dict(setting(self.db, "rubric", {}))

    @operation
    def set_rubric(self, kind: str, text: str) -> None:
        """Empty text brings back the built-in wording. That kind is judged again at the next `suggest`."""
        if kind not in self.rubric():
            raise AnnotatorError(
                "field kind: {kind} is not one of {kinds}.", kind=quoted(kind), kinds=", ".join(self.rubric())
            )
        own = setting(self.db, "rubric", {}) | {kind: text.strip()}
        put_setting(self.db, "rubric", {name: wording for name, wording in own.items() if wording})

    @operation
    def shows_verdicts(self) -> bool:
        return bool(setting(self.db, "show verdicts", False))

    @operation
    def show_verdicts(self, shown: bool) -> None:
        """Whether the card shows suggested values. Labels made beside one record that."""
        put_setting(self.db, "show verdicts", shown)
