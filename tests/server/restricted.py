"""A project with an access group, and the calls that could give its text away."""

import inspect
from functools import cache

from annotator.model.people import Person
from annotator.project.operations import OPERATIONS
from annotator.store.queue import Filter
from tests.support import chunk, full_labels, label, response, write_lines

# In every text of the access group "legal", and in no other.
MARKER = "quokka"
PEOPLE = {
    "reviewer": Person("reviewer", "reviewer", ("legal",)),
    "viewer": Person("viewer", "viewer", ("legal",)),
    "outside-reviewer": Person("outside-reviewer", "reviewer", ("sales",)),
    "outside-viewer": Person("outside-viewer", "viewer", ()),
}

# Restricted: by its own field, by a retrieved document, by a retrieved row's field, by its gold, by its response.
CLOSED = ["own", "retrieves", "row", "gold", "answer"]
IDS = ["open", *CLOSED]


def fill(project, folder, with_corpus=True):
    def secret(id_, docs="abc", **fields):
        return response(id_, docs, answer=f"Backups last 35 days. They run nightly. {MARKER} {id_}.") | fields

    contract = chunk("contract", f"The text of the {MARKER} contract.", title=MARKER, access="legal")
    memo = chunk("memo", f"The text of the {MARKER} memo.", access=["legal", "board"])
    named = {name: contract[name] for name in ("doc_id", "chunk_id")}
    questions = [
        {"id": id_, "question": f"What about {id_}?", "relevant_doc_ids": ["a"], "topic": "backups"}
        for id_ in IDS
    ]
    questions[1] |= {"question": f"What about {MARKER}?", "access": "legal", "topic": MARKER, MARKER: "x"}
    questions[4] |= {"evidence": [{"doc_id": "contract", "quote": f"the {MARKER} contract"}]}
    rows = [
        response("open", dropped_by_rerank=[contract]),
        secret("own", question=questions[1]["question"], variant=MARKER),
        secret("retrieves", retrieved=[chunk("a"), named if with_corpus else contract]),
        secret("row", retrieved=[chunk("a"), memo]),
        secret("gold"),
        secret("answer", access="legal"),
    ]
    labels = [
        *full_labels("open", supported=False),
        *(each for id_ in ("own", "gold") for each in full_labels(id_, supported=False)),
        *(label("support", "unsupported", f"{MARKER} {id_}.", id_) for id_ in CLOSED),
        *(label("note", f"A note on {MARKER}.", id_=id_) for id_ in CLOSED),
    ]
    files = {
        "corpus": [*map(chunk, "abc"), contract] if with_corpus else [],
        "questions": questions,
        "base": rows,
        "new": [row | {"retrieved": row["retrieved"][1:]} for row in rows],
        "labels": labels,
    }
    with project:
        for name, lines in files.items():
            if lines:
                project.import_files(write_lines(folder / f"{name}.jsonl", lines))
        for person in PEOPLE.values():
            project.add_user(person.name, role=person.role, groups=person.groups)
        project.metrics("base")


@cache
def calls(name):
    """Arguments that ask an operation for all that it can say of the restricted questions and documents."""
    run = {"run": "base"}
    both = {"base": "base", "new": "new"}
    own = {
        "save": [
            {"client": "tab", "events": [{"type": "label", "sequence": n, **run, "id": id_, **mark}]}
            for n, (id_, mark) in enumerate(
                [(id_, {"kind": "support", "target": "None such.", "value": "supported"}) for id_ in CLOSED],
                1,
            )
        ],
        "cards": [{**run, "ids": IDS}],
        "upcoming": [
            {**run, "choice": Filter(**choice)}
            for choice in ({"show": "open"}, {"show": "all"}, {"show": "all", "ids": IDS})
        ],
        "pointers": [{**run, "ids": IDS}],
        "hold": [{**run, "ids": IDS}],
        "find_responses": [{**run, "words": words} for words in ("about", *CLOSED)],
        "search": [{"words": words} for words in ("text", MARKER, "contract", "contract#1", "memo")],
        "likely_evidence": [{"question_id": id_} for id_ in IDS],
        "read_around": [
            {"doc_id": doc, "chunk_id": f"{name}#1", "text": "The text"}
            for name in ("contract", "memo")
            for doc in (name, None, "a")
        ],
        "metrics": [{**run, "by": by} for by in (None, "topic")],
        "cases": [{**run, "metric": metric} for metric in ("count:responses", "recall@5")],
        "failures": [{**run, "ids": IDS}],
        "trend": [{"metric": "recall@5"}],
        "compare": [both, {**both, "by": "topic"}, {**both, "listed_by": "recall@5"}],
        "side_by_side": [{**both, "ids": [id_]} for id_ in IDS],
        "preference": [both],
    }
    return own.get(name, [run if "run" in inspect.signature(OPERATIONS[name].call).parameters else {}])


TELLING = {
    "reviewer": {"cards", "upcoming", "find_responses", "slice_values", "search", "likely_evidence"},
    "viewer": {"metrics", "slice_fields", "failures", "compare", "side_by_side"},
}
