import inspect
import json
from dataclasses import replace

import pytest

from annotator.model.messages import AnnotatorError
from annotator.model.people import QUEUE
from annotator.project.operations import OPERATIONS
from annotator.store.queue import Filter
from tests.driver import Driver
from tests.server.restricted import IDS, MARKER, PEOPLE, TELLING, calls, fill
from tests.support import chunk, response

ALLOWED = {
    role: {name for name, operation in OPERATIONS.items() if role in operation.roles}
    for role in ("reviewer", "viewer")
}


def answers(project, person, name):
    named = (
        {"reviewer": person.name} if "reviewer" in inspect.signature(OPERATIONS[name].call).parameters else {}
    )
    found = []
    for arguments in calls(name):
        try:
            found.append(getattr(project.acting_as(person), name)(**arguments, **named))
        except AnnotatorError as error:
            # Only asking for one question by its id may be refused.
            assert "question_id" in arguments, error
            found.append(str(error))
    return json.dumps(found, default=str)


@pytest.fixture(scope="module", params=[True, False], ids=["corpus", "no corpus"])
def filled(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("groups")
    project = Driver(folder / "p")
    fill(project, folder, request.param)
    with project:
        yield project


@pytest.mark.parametrize("role", ALLOWED)
def test_no_operation_gives_a_groups_text_to_someone_outside_it(filled, role):
    def telling(who):
        return {name for name in sorted(ALLOWED[role]) if MARKER in answers(filled, PEOPLE[who], name)}

    # Before and after, since what one person's call leaves behind must not change what the other gets.
    assert telling(f"outside-{role}") == set()
    assert telling(role) >= TELLING[role]
    assert telling(f"outside-{role}") == set()


def test_someone_outside_a_group_keeps_the_rest(filled):
    outside = filled.acting_as(PEOPLE["outside-reviewer"])
    assert [card["id"] for card in outside.cards("base", IDS, "outside-reviewer")] == ["open"]
    assert {hit["doc_id"] for hit in outside.search("text")} == set("abc")
    assert filled.acting_as(PEOPLE["outside-viewer"]).metrics("new")["counts"]["responses"] == 1
    assert filled.metrics("new")["counts"]["responses"] == len(IDS)


def test_a_question_is_hidden_as_soon_as_it_comes_to_name_a_groups_document(project, load):
    contract = chunk("contract", f"The {MARKER} contract.", access="legal")
    quote = {"doc_id": "contract", "quote": contract["text"]}

    def save(id_, **event):
        assert project.save("r1", id_, [{"sequence": 1, "run": "base", "id": id_, **event}])["refused"] == []

    changes = {
        "field": lambda: project.edit_question("field", {"access": "legal"}),
        "editor": lambda: project.add_gold("editor", quote),
        "ids": lambda: load(
            [{"id": "ids", "question": "What about ids?", "relevant_doc_ids": ["contract"]}], "q"
        ),
        "card": lambda: save("card", type="gold", evidence=quote),
        "chunk": lambda: project.add_gold("chunk", {"chunk_id": "contract#1"}),
    }
    with project:
        load([*map(chunk, "abc"), contract], "corpus")
        load([response(way) for way in changes])
        outside = project.acting_as(PEOPLE["outside-reviewer"])
        for way, change in changes.items():
            assert len(outside.cards("base", [way], "r2")) == 1
            change()
            assert outside.cards("base", [way], "r2") == [], way


def test_a_queue_hands_a_groups_questions_only_to_its_people(filled):
    names = ["reviewer", "outside-reviewer"]
    for name in names:
        filled.add_user(f"queued-{name}", groups=PEOPLE[name].groups)
    filled.add_queue("all", "new", [f"queued-{name}" for name in names], share=1)

    def handed(name):
        acting = filled.acting_as(replace(PEOPLE[name], name=f"queued-{name}"))
        task = QUEUE + "all", acting.actor_name
        return json.dumps(
            [
                acting.upcoming(*task, Filter("all")),
                acting.cards(task[0], IDS, task[1]),
                acting.find_responses(*task, "about"),
                acting.progress(),
            ]
        )

    assert [MARKER in handed(name) for name in names] == [True, False]


@pytest.mark.parametrize("role", ALLOWED)
def test_every_other_operation_is_refused(filled, role):
    for name in OPERATIONS.keys() - ALLOWED[role]:
        with pytest.raises(AnnotatorError, match="role does not allow"):
            getattr(filled.acting_as(PEOPLE[role]), name)()


def test_a_groups_text_is_hidden_under_no_id_too(project, load):
    text = f"The {MARKER} salary is set each spring by the board, and is paid monthly in arrears."
    load([chunk("pay", f"Pay. {text} More.", access="hr"), chunk("a")], "corpus", kind="corpus")
    shown = {
        "plain": {"retrieved": [text]},
        "numbered": {"retrieved": [{"chunk_id": "7", "text": text[:30]}]},
        "titled": {"retrieved": [f"Title: Pay\n{text}"]},
        "quoted": {"evidence": [{"quote": text}]},
        "open": {"retrieved": ["The office closes at six, and opens again at nine on each working day."]},
    }
    load([response(id_, **fields) for id_, fields in shown.items()])
    outside = project.acting_as(PEOPLE["outside-reviewer"])
    assert [card["id"] for card in outside.cards("base", list(shown), "outside-reviewer")] == ["open"]
