"""From a mark, made on the card or read from a file, to a stored label."""

from collections import Counter
from datetime import datetime

from annotator.model.causes import CAUSES
from annotator.model.items import Item
from annotator.model.labels import TARGETED, Label, Mark, check_value
from annotator.model.messages import AnnotatorError, quoted
from annotator.model.rows import own_text
from annotator.text.forms import fold
from annotator.text.masking import mask


def label_for(item: Item, mark: Mark, reviewer: str, time: datetime) -> Label:
    kind, value = mark.kind, mark.value
    check_value(kind, value)
    subject = _subject(item, mark)
    target, doc_id, quote = mark.target if kind in TARGETED else None, None, None
    if kind == "preference":
        target = str(subject)
    if kind == "evidence" and isinstance(subject, int):
        chunk = item.chunks[subject]
        target, doc_id = chunk.chunk_id, chunk.doc_id
        # The text is what finds this gold again under another chunking.
        quote = own_text(chunk) if value == "relevant" and own_text(chunk).strip() else None
    lapses = kind == "answerable" and value == "no"
    return Label(
        question_key=item.question_key,
        key=item.key(kind, subject),
        kind=kind,
        value=value or None,
        reviewer=reviewer,
        time=time,
        run=item.run.key or None,
        question_id=item.question.id,
        target=target,
        occurrence=mark.occurrence,
        links=sorted({item.contents[_index(item, "evidence", link, 0, "links")] for link in mark.links})
        or None,
        bulk=mark.bulk,
        suggestion_shown=mark.suggestion_shown,
        doc_id=doc_id,
        quote=quote,
        corpus_version=item.catalog.corpus_version if lapses or quote else None,
        index_version=item.run.index_version if lapses else None,
    )


def _subject(item: Item, mark: Mark) -> int | str:
    if mark.kind not in TARGETED:
        return 0
    if not mark.target:
        raise AnnotatorError("field target: a label of kind {kind} needs one.", kind=mark.kind)
    if mark.kind == "cause" and not item.catalog.causes.knows(mark.target):
        raise AnnotatorError(
            "field target: {target} is not a cause. Use one of {causes}.",
            target=quoted(mark.target),
            causes=", ".join(cause.id for cause in CAUSES),
        )
    if mark.kind == "cause":
        return mark.target
    if mark.kind == "preference":
        if key := item.catalog.run_key(mark.target):
            return key
        raise AnnotatorError("There is no run named {name}.", name=quoted(mark.target))
    return _index(item, mark.kind, mark.target, mark.occurrence, "target")


def _index(item: Item, kind: str, target: str, occurrence: int, field: str) -> int:
    targets = item.targets(kind)
    if not occurrence and target in targets:
        return targets.index(target)
    found = [index for index, known in enumerate(targets) if fold(known) == fold(target)]
    if not found and kind == "evidence":
        # A document's id will do where it names one chunk.
        found = [index for index, chunk in enumerate(item.chunks) if chunk.doc_id == target]
        found = found if len(found) == 1 else []
    if occurrence < len(found):
        return found[occurrence]
    if mask(target, Counter()) in targets and target not in targets:
        raise AnnotatorError(
            "field target: the run's text was masked, and this label's is not. Import both with --no-mask."
        )
    raise AnnotatorError(
        "field {field}: {target} is not among the {kind} targets of question {id}: {known}.",
        field=field,
        target=quoted(target),
        kind=kind,
        id=quoted(item.question.id),
        known=", ".join(quoted(known, 40) for known in targets[:10]) or "–",
    )
