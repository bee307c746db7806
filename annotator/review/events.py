"""What the card sends. Each event has its tab's sequence number, so a retry is harmless."""

from datetime import datetime
from functools import cache
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from annotator.model.edits import IN_REVIEW, Edit, Withdrawn
from annotator.model.items import NO_RUN, Item
from annotator.model.labels import Label, Mark, check_value
from annotator.model.messages import AnnotatorError
from annotator.model.questions import Evidence, Point
from annotator.review.gold_codec import marked_record
from annotator.review.marking import label_for


class Sent(BaseModel):
    sequence: int = Field(ge=1)
    # Seconds between making and sending it. The browser's clock may be wrong, but not its stopwatch.
    age: float = Field(default=0, ge=0, le=1e9)


class Marked(Mark, Sent):
    type: Literal["label"]


class OnItem(Sent):
    run: str
    id: str


class PointEdited(OnItem):
    type: Literal["point"]
    target: str | None = None
    value: Point | None = None
    same_meaning: bool = False


class GoldEdited(OnItem):
    """Adds or replaces a passage, removes (False) or restores (True) one, or takes an addition back."""

    type: Literal["gold"]
    evidence: Evidence
    present: bool | Withdrawn | None = None


class Tagged(OnItem):
    type: Literal["tag"]
    field: Literal["regression", "searched_in_vain"]
    value: Literal[True] | str | None


class Acted(OnItem):
    type: Literal["open", "spend", "flag", "unflag"]
    seconds: float | None = Field(default=None, ge=0, allow_inf_nan=False)


CardEvent = Annotated[Marked | PointEdited | GoldEdited | Tagged | Acted, Field(discriminator="type")]


@cache
def _adapter() -> TypeAdapter[CardEvent]:
    return TypeAdapter(CardEvent)


def sequence_of(sent: dict[str, Any]) -> int:
    sequence = sent.get("sequence")
    if not isinstance(sequence, int) or sequence < 1:
        raise AnnotatorError("An event has no sequence number.")
    return sequence


def read_event(sent: dict[str, Any]) -> CardEvent:
    try:
        return _adapter().validate_python(sent)
    except ValidationError as error:
        raise AnnotatorError(
            "The server could not read this change. Reload the page, and make it again."
        ) from error


def _label(item: Item, event: Marked, reviewer: str, time: datetime) -> Label:
    check_value(event.kind, event.value)
    try:
        return label_for(item, event, reviewer, time)
    except AnnotatorError as error:  # Its message is for the author of a label file.
        raise AnnotatorError("What this label judged has been changed or removed meanwhile.") from error


def changes_for(
    item: Item, event: Marked | PointEdited | GoldEdited | Tagged, reviewer: str, time: datetime
) -> tuple[list[Label], list[Edit]]:
    def edit(field: str, target: str | None, value: object) -> list[Edit]:
        return [Edit(event.id, field, target, value, reviewer, time, getattr(event, "same_meaning", False))]

    if isinstance(event, Marked):
        label = _label(item, event, reviewer, time)
        if event.kind == "cause" and event.value == "no":
            # It may have been chosen under the id of a cause that was since merged into it.
            ids = item.catalog.causes.with_merged(event.target or "")
            return [
                label_for(item, event.model_copy(update={"target": id_}), reviewer, time) for id_ in ids
            ], []
        # Marking removed gold relevant again brings it back.
        identity = marked_record(label).identity if label.value == "relevant" else None
        return [label], edit("evidence", identity, True) if identity in item.question.removed_gold else []
    if isinstance(event, PointEdited):
        return [], edit("answer_points", event.target, event.value and event.value.given())
    if isinstance(event, Tagged):
        return [], edit(event.field, None, event.value and (event.field == "regression" or str(event.value)))
    if event.present is not None:
        return [], edit("evidence", event.evidence.identity, event.present)
    if "corpus_version" not in event.evidence.model_fields_set:
        event.evidence.corpus_version = item.catalog.corpus_version
    is_searched = item.run is not NO_RUN and not event.evidence.from_run
    return [], edit("evidence", None, event.evidence.given() | ({IN_REVIEW: True} if is_searched else {}))
