"""Asking a judge about a case, and keeping only the grades that hold up."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from annotator.assist.llm.endpoint import Endpoint
from annotator.assist.llm.grades import grades_in, reply_format, reply_schema
from annotator.assist.llm.prompts import Messages, prompt
from annotator.assist.llm.rubric import RUBRIC
from annotator.assist.llm.usage import estimate_tokens
from annotator.model.suggestions import OFFERED, Case, Guess, Subject

# Models skip entries of a long list, and Ollama's default context is 4,096 tokens, reply included.
MOST_ENTRIES = 8
MOST_TOKENS = 2000

_LISTS = {"evidence": "chunks", "support": "claims", "coverage": "points"}


class Request(NamedTuple):
    # The subjects are of one kind of label. The prompt numbers them from 1, which hides a chunk's rank.
    subjects: tuple[Subject, ...]
    messages: Messages


def requests_for(case: Case, wanted: Sequence[Subject], rubric: Mapping[str, str]) -> list[Request]:
    """A kind that the rubric leaves out or blank gets the default wording."""
    requests = []
    for kind in OFFERED["llm"]:
        # With nothing to compare against, a grade could only be made up.
        if (kind == "support" and not _with_text(case.chunks)) or (kind == "correctness" and not _gold(case)):
            continue
        task = rubric.get(kind, "").strip() or RUBRIC[kind]
        places = sorted({subject.place for subject in wanted if subject.kind == kind})
        name = _LISTS.get(kind)
        texts: list[str] = getattr(case, name) if name else []
        for batch in _batches(places, texts) if name else [[place] for place in places]:
            data = _background(case, kind)
            if name:
                data[name] = [{"id": number, "text": texts[place]} for number, place in enumerate(batch, 1)]
            subjects = tuple(Subject(kind, place) for place in batch)
            requests.append(Request(subjects, prompt(task, reply_format(kind, name, len(batch)), data)))
    return requests


def judge(endpoint: Endpoint, case: Case, request: Request) -> dict[Subject, Guess]:
    """A subject with no valid grade is left out."""
    kind, count = request.subjects[0].kind, len(request.subjects)
    sources = [_quotable(case, subject) for subject in request.subjects]
    schema = reply_schema(kind, count)
    found = endpoint.ask(request.messages, schema, lambda reply: grades_in(reply, kind, sources), count)
    return {request.subjects[index]: guess for index, guess in sorted(found.items())}


def averaged(guesses: Sequence[Guess]) -> Guess:
    """Evidence that more judges quote comes first."""
    values = {guess.value for guess in guesses}
    spans = Counter(span for guess in guesses for span in guess.evidence)
    return Guess(
        values.pop() if len(values) == 1 else None,
        fmean(guess.score for guess in guesses),
        [span for span, _ in spans.most_common()],
    )


def _background(case: Case, kind: str) -> dict[str, object]:
    data: dict[str, object] = {}
    if case.history:
        data["earlier_turns"] = [{"role": role, "text": text} for role, text in case.history]
    data["question"] = case.question
    if kind != "evidence":
        # For a support label, the answer shows what a claim's pronouns refer to.
        data["answer"] = case.answer
    if kind == "correctness":
        # No chunks: a correctness label is reused by runs that retrieved others.
        data |= _gold(case)
    elif kind == "support":
        # Never split: a judge that saw only some chunks could not say that none backs a claim.
        data["chunks"] = _with_text(case.chunks)
    return data


def _gold(case: Case) -> dict[str, object]:
    gold = {"reference": case.reference.strip(), "points": _with_text(case.points)}
    return {name: given for name, given in gold.items() if given}


def _batches(places: list[int], texts: list[str]) -> Iterator[list[int]]:
    batch: list[int] = []
    tokens = 0
    for place in places:
        if not texts[place].strip():
            continue
        size = estimate_tokens([{"content": texts[place]}])
        if batch and (len(batch) == MOST_ENTRIES or tokens + size > MOST_TOKENS):
            yield batch
            batch, tokens = [], 0
        batch.append(place)
        tokens += size
    if batch:
        yield batch


def _quotable(case: Case, subject: Subject) -> list[str]:
    if subject.kind == "evidence":
        return [case.chunks[subject.place]]
    return case.chunks if subject.kind == "support" else [case.answer]


def _with_text(texts: list[str]) -> list[str]:
    return [text for text in texts if text.strip()]
