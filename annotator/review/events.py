"""What the card sends. Each event has its tab's sequence number, so a retry is harmless."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from annotator.model.labels import Mark
from annotator.model.questions import Point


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


class Acted(OnItem):
    type: Literal["open", "spend", "flag", "unflag"]
    seconds: float | None = Field(default=None, ge=0, allow_inf_nan=False)


CardEvent = Annotated[Marked | PointEdited | Acted, Field(discriminator="type")]
