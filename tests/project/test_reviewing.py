import pytest

from annotator.model.runs import review_position
from annotator.store.queue import Filter
from tests.support import full_labels, response


def refusal(sequence, value, **fields):
    return {
        "type": "label",
        "sequence": sequence,
        "run": "base",
        "id": "q1",
        "kind": "refusal",
        "value": value,
        **fields,
    }


def test_a_retry_stores_nothing_twice(project, load, exported, tmp_path):
    load([response()])
    project.save("r1", "tab", [refusal(1, "refused")])
    project.save("r1", "other tab", [refusal(1, "answered")])
    assert project.save("r1", "tab", [refusal(1, "refused")])["acknowledged"] == 1
    assert [line["value"] for line in exported("labels")] == ["answered"]


def test_a_label_delivered_late_does_not_replace_a_newer_one(project, load, exported):
    load([response()])
    project.save("r1", "tab", [refusal(1, "answered")])
    project.save("r1", "offline tab", [refusal(1, "refused", age=600)])
    assert [line["value"] for line in exported("labels")] == ["answered"]


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"run": "deleted"}, "run or queue is gone"),
        ({"id": "q9"}, "question is gone"),
        ({"kind": "coverage", "target": "a removed point", "value": "covered"}, "changed or removed"),
        ({"occurrence": "first"}, "could not read"),
        ({"value": "maybe"}, "is not a value"),
    ],
)
def test_a_refused_event_is_named_on_every_try_and_blocks_no_other(project, load, exported, fault, cause):
    load([response()])
    note = refusal(1, "kept", kind="note")
    events = [note, refusal(2, "answered") | fault, refusal(3, "refused")]
    for _ in range(2):
        saved = project.save("r1", "tab", events)
        [refused] = saved["refused"]
        assert (saved["acknowledged"], refused["sequence"]) == (1, 2)
        assert cause in refused["cause"]
    assert project.save("r1", "tab", events[2:]) == {"acknowledged": 3, "refused": []}
    assert [line["value"] for line in exported("labels")] == ["kept", "refused"]


def test_the_queue_follows_the_seeded_order_and_the_filter(project, load):
    ids = sorted((f"q{n}" for n in range(6)), key=review_position)
    load([response(id_, type="odd" if n % 2 else "even") for n, id_ in enumerate(ids)][::-1])
    load(full_labels(ids[1]), "labels")
    project.save("r1", "tab", [{"type": "flag", "sequence": 1, "run": "base", "id": ids[4]}])

    def upcoming(choice, passed=()):
        found = project.upcoming("base", "r1", choice, passed)
        return [card["id"] for card in found["cards"]], found["finished"], found["total"]

    assert upcoming(Filter(), [ids[0]]) == (ids[2:], 1, 6)
    assert upcoming(Filter("all", "type", "odd")) == (ids[1::2], 1, 3)
    assert upcoming(Filter("flagged")) == ([ids[4]], 0, 1)


def test_every_figure_ignores_what_was_made_earlier_and_delivered_later(project, load):
    load([response()])
    load([response(answer="Other.")], "other")
    load(full_labels(reviewer="lead"), "labels")
    project.add_user("r1")
    project.add_queue("first", "base", ["r1"], checks=1)
    flag = {"type": "flag", "run": "base", "id": "q1"}
    preference = {"kind": "preference", "target": "other"}
    project.save(
        "r1", "tab", [refusal(1, "answered"), refusal(2, "better", **preference), flag | {"sequence": 3}]
    )
    late = [
        refusal(1, "refused", bulk=True),
        refusal(2, None, **preference),
        flag | {"sequence": 3, "type": "unflag"},
    ]
    assert project.save("r1", "offline tab", [event | {"age": 600} for event in late])["acknowledged"] == 3

    [row] = project.progress()[0]["reviewers"]
    assert (row["bulk_share"], row["check_agreement"]) == (0, 1)
    assert project.preference("other", "base")["counts"] == {"better": 1, "tie": 0, "worse": 0}
    assert project.blind_pair("other", "base", reviewer="r1") is None
    assert project.cards("base", ["q1"], "r1")[0]["flagged"]
