"""One piece of gold: a document, a whole chunk, or a quote."""

from dataclasses import dataclass

from annotator.model.passages import Document, Passage
from annotator.model.questions import Evidence


@dataclass(slots=True, eq=False)
class GoldEntry:
    # As the card and the exports show it. `gold_codec` alone reads its bookkeeping fields.
    record: Evidence
    # What it is known to be. An ambiguous id has several readings.
    readings: tuple[Passage, ...]
    grade: int = 1
    # It was picked among a run's retrieved chunks.
    is_picked: bool = False
    # Someone has chosen the words that matter. Otherwise any part of its chunk may be the evidence.
    is_quote: bool = False
    # It was given without a document, so it lies in one of the question's gold documents if there are any.
    lacks_document: bool = False
    # The shared key of the label that made it gold.
    label_key: str | None = None
    # The characters on either side of a whole chunk in its document.
    neighbours: tuple[str, str] | None = None
    # Its text is gone from its document.
    is_stale: bool = False

    @property
    def documents(self) -> tuple[Document, ...]:
        return self.readings[0].documents

    @property
    def doc_id(self) -> str | None:
        return self.readings[0].doc_id

    @property
    def text(self) -> str:
        return self.readings[0].text if len(self.readings) == 1 else ""

    @property
    def is_document(self) -> bool:
        return not (self.readings[0].chunk_id or self.readings[0].text)

    @property
    def point(self) -> str | None:
        return self.record.point

    @property
    def identity(self) -> str:
        return self.record.identity
