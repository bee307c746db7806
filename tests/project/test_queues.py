import itertools
import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from annotator import AnnotatorError
from annotator.model.people import Person
from annotator.review import leases
from annotator.store.queue import Filter
from tests.support import full_labels, label, response

TASK = "queue:first"
numbers = itertools.count(1)


class Reviewer:
    def __init__(self, project, name, task=TASK):
        self.project, self.name, self.task = project.acting_as(Person(name)), name, task

    def take(self, count=1):
        return self.project.upcoming(self.task, self.name, Filter(), count=count)["cards"]

    def finish(self, id_, supported=True, guideline=0):
        common = {"type": "label", "run": self.task, "guideline": guideline}
        events = [
            {name: line[name] for name in ("id", "kind", "target", "value")}
            | common
            | {"sequence": next(numbers)}
            for line in full_labels(id_, supported)
        ]
        assert self.project.save(self.name, "tab", events)["refused"] == []

    def work(self, **options):
        done = []
        while cards := self.take():
            self.finish(cards[0]["id"], **options)
            done.append(cards[0]["id"])
            assert len(done) <= 10
        return done


@pytest.fixture
def team(project, load):
    load([response(f"q{n}") for n in range(10)])
    with project:
        for name in ("r1", "r2", "r3"):
            project.add_user(name)
        yield [Reviewer(project, name) for name in ("r1", "r2", "r3")]


def test_people_at_once_never_exceed_the_overlap(project, team):
    project.add_queue("first", "base", ["r1", "r2", "r3"], share=0.2)
    with ThreadPoolExecutor(3) as pool:
        seen = Counter(id_ for ids in pool.map(Reviewer.work, team) for id_ in ids)
    assert Counter(seen.values()) == {1: 8, 2: 2}
    progress = project.progress()[0]
    assert (progress["finished"], progress["total"]) == (12, 12)
    assert [row["reviewer"] for row in team[0].project.progress("r2")[0]["reviewers"]] == ["r1"]


def test_an_abandoned_item_returns_to_the_pool(project, team, monkeypatch):
    project.add_queue("first", "base", ["r1", "r2"], share=0)
    held = team[0].take()[0]["id"]
    assert held not in team[1].work()
    monkeypatch.setattr(leases, "SECONDS", -1)
    team[0].project.hold(TASK, "r1", [held])
    monkeypatch.undo()
    assert team[1].work() == [held]
    assert team[0].project.hold(TASK, "r1", [held]) == []


def test_a_reviewer_receives_no_peer_label_nor_its_gold_nor_the_run(project, team):
    """Field fault 16."""
    project.add_queue("first", "base", ["r1", "r2"], share=1, hide_run=True)
    before = team[1].take(3)
    team[0].work()
    assert team[1].take(3) == before
    assert "base" not in json.dumps([before, team[1].project.work("r2"), team[1].project.progress()])
    for closed in ("base", "disputes:base"):
        with pytest.raises(AnnotatorError, match="not among your work"):
            team[1].project.cards(closed, ["q0"], "r2")


def test_check_items_show_who_needs_the_guidelines(project, team, load):
    load(full_labels("q0", reviewer="owner"), "labels")
    project.add_queue("first", "base", ["r1", "r2"], share=0, checks=1)
    assert "q0" in team[0].work()
    assert team[1].work(supported=False) == ["q0"]
    assert [row["check_agreement"] for row in project.progress()[0]["reviewers"]] == [1, 7 / 8]
    assert project.disputes("base") == 0


def test_labels_under_older_guidelines_can_be_queued_again(project, team, exported):
    project.add_queue("first", "base", ["r1"])
    team[0].finish("q0")
    version = project.set_guidelines("A date alone is no evidence.")
    team[0].finish("q1", guideline=version)
    assert {line["id"]: line.get("guideline", 0) for line in exported("labels")} == {"q0": 0, "q1": 1}
    assert project.add_queue("again", "base", ["r1"], redo_old=True) == 1
    assert Reviewer(project, "r1", "queue:again").work(guideline=version) == ["q0"]


def test_a_queue_names_its_fault(project, team):
    project.add_queue("first", "base", ["r1"])
    with pytest.raises(AnnotatorError, match="already exists"):
        project.add_queue("first", "base", ["r1"])
    with pytest.raises(AnnotatorError, match="no reviewer named"):
        project.add_queue("second", "base", ["r9"])
    with pytest.raises(AnnotatorError, match="only 0"):
        project.add_queue("second", "base", ["r1"], checks=1)


def test_what_only_one_person_can_still_do_is_theirs(project, team):
    project.add_queue("first", "base", ["r1", "r2"], share=0.4)
    assert [row["left"] for row in project.progress()[0]["reviewers"]] == [7, 7]
    team[0].work()
    assert [row["left"] for row in project.progress()[0]["reviewers"]] == [0, 4]


def test_a_later_run_of_the_same_name_inherits_no_queue(project, load, team):
    project.add_queue("first", "base", ["r1"])
    project.delete_run("base")
    load([response(f"q{n}", answer="Another.") for n in range(10)])
    assert team[0].project.work("r1") == []


def test_model_labellers_agree_among_themselves_and_never_with_people(project, load):
    load([response()])
    votes = {"m1": "answered", "m2": "refused"}
    load(
        [label("refusal", value, reviewer=name, labelled_by="model") for name, value in votes.items()],
        "models",
    )
    load([label("refusal", "answered", reviewer=name) for name in ("r1", "r2")], "people")
    people, models = (project.agreement(models=models)["kinds"]["refusal"] for models in (False, True))
    assert [(pair["reviewers"], pair["raw"]) for pair in (*people["pairs"], *models["pairs"])] == [
        (["r1", "r2"], 1),
        (["m1", "m2"], 0),
    ]
    cases = [project.agreement_cases("base", "refusal", [*votes.values()], models=m) for m in (False, True)]
    assert cases == [[], ["q1"]]
