"""Why gold can be neither found nor missed, in words, with the step that settles it."""

from collections.abc import Collection

from annotator.model.messages import Message
from annotator.model.passages import Doubt

_CAUSES = {
    Doubt.AMBIGUOUS_ID: Message(
        "A chunk id stands for different text in different runs or versions of the corpus."
    ),
    Doubt.NAMES_NEVER_MEET: Message("The run's document ids never meet the gold's."),
    Doubt.IDS_NEVER_MEET: Message(
        "The run's chunk ids never meet the gold's, or belong to another chunking."
    ),
    Doubt.OTHER_NAME: Message("A retrieved document may be the gold document under another name."),
    Doubt.NO_DOCUMENT: Message("The document of a retrieved chunk, or of the gold, is not known."),
    Doubt.NO_TEXT: Message("The gold and a retrieved chunk have neither text nor chunk ids to compare."),
    Doubt.OTHER_WORDING: Message("A retrieved chunk or the gold is cut short, or differs by a small edit."),
    Doubt.PARTLY_COVERED: Message("A retrieved chunk holds only part of a gold chunk."),
}
_IMPORT_CORPUS = Message("Import the corpus, with each chunk's document, id and text.")
STEPS = {
    Doubt.AMBIGUOUS_ID: Message("Say which run or corpus the gold's chunk ids belong to, on the Runs page."),
    Doubt.NAMES_NEVER_MEET: Message(
        "Use the same document ids in both, or import a corpus that has the gold's."
    ),
    Doubt.IDS_NEVER_MEET: Message("Import the corpus that the gold's ids come from, or judge the chunks."),
    Doubt.OTHER_NAME: Message("Import the corpus, or judge the chunks."),
    Doubt.NO_DOCUMENT: _IMPORT_CORPUS,
    Doubt.NO_TEXT: _IMPORT_CORPUS,
    Doubt.OTHER_WORDING: Message("Judge the chunks, or import their full text."),
    Doubt.PARTLY_COVERED: Message("Judge the chunks, or select the words that matter in the gold."),
}


def doubt_note(doubt: Doubt, count: int) -> Message:
    return Message(
        "{cause} Questions whose retrieval scores are therefore a range: {count}. {step}",
        cause=_CAUSES[doubt],
        count=count,
        step=STEPS[doubt],
    )


def doubt_warnings(doubts: Collection[Doubt]) -> list[Message]:
    return [
        Message(
            "{cause} Some retrieval scores are therefore a range. {step}",
            cause=_CAUSES[doubt],
            step=STEPS[doubt],
        )
        for doubt in Doubt
        if doubt in doubts
    ]
