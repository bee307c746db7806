import subprocess

import pytest

from annotator import AnnotatorError
from tests.support import chunk, command, full_labels, label, response


def test_a_run_is_renamed_and_deleted_and_its_labels_stay(project, load):
    load([response()])
    load([response(answer="Other.")], "other")
    load([*full_labels(), label("preference", "worse", "other")], "labels")
    project.set_baseline("base")
    project.rename_run("base", "first")
    project.rename_run("other", "second")
    assert (project.baseline(), project.status("first")["judgements"]) == (
        "first",
        {"needed": 8, "done": 8, "carried": 0},
    )
    assert project.preference("first", "second")["counts"] == {"better": 1, "tie": 0, "worse": 0}
    project.delete_run("first")
    assert ([run["name"] for run in project.runs()], project.baseline()) == (["second"], None)
    load([response()], "again")
    assert project.status("again")["judgements"]["done"] == 8


def test_recording_times_keeps_errors_and_resumes(project, load, exported):
    load(
        [
            {"id": f"q{n}", "question": f"Q{n}", "history": [{"role": "user", "content": "Hi"}]}
            for n in range(5)
        ],
        "set",
    )
    calls = []

    def ask(question, history):
        calls.append(question)
        if len(calls) == 4:
            raise KeyboardInterrupt
        replies = {
            "Q0": "Text.",
            "Q1": (history[0]["content"], [chunk("a")]),
            "Q3": {"response": "R.", "contexts": ["Some text."]},
            "Q4": 7,
        }
        return replies[question]

    with pytest.raises(KeyboardInterrupt):
        project.record("mine", ask, config={"k": 1})
    assert project.runs() == []
    project.record("mine", ask, config={"k": 1})
    run = exported("run")
    assert calls == ["Q0", "Q1", "Q2", "Q3", "Q3", "Q4"]
    assert [(line["answer"], len(line["retrieved"])) for line in run] == [
        ("Text.", 0),
        ("Hi", 1),
        ("", 0),
        ("R.", 1),
        ("", 0),
    ]
    assert (run[2]["error"], "must return" in run[4]["error"], run[0]["latency_ms"] >= 0) == (
        "KeyError: 'Q2'",
        True,
        True,
    )
    with pytest.raises(AnnotatorError, match="already exists"):
        project.record("mine", ask)


def test_the_record_command_notes_the_commit(project, load, tmp_path, serve):
    load([{"question": "Q"}], "set")
    serve()
    (tmp_path / "rag.py").write_text("async def ask(question):\n    return question + '!'\n")
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    for arguments in (["init", "-q"], [*identity, "commit", "-q", "--allow-empty", "-m", "x"]):
        subprocess.run(["git", *arguments], cwd=tmp_path, check=True)
    assert command("record", "rag:ask", "--config", "model=m", project=project, cwd=tmp_path).returncode == 0
    [run] = project.runs()
    assert (run["name"], run["config"], len(run["git_commit"])) == ("ask", {"model": "m"}, 40)
    assert command("record", "rag:nope", project=project, cwd=tmp_path).returncode == 2


def test_the_diagnosis_and_the_worst_slice(project, load):
    kinds = ["by number"] * 10 + ["plain"] * 20
    load(
        [
            response(f"q{n}", type=kind, relevant_doc_ids=["z" if n < 10 else "b"])
            for n, kind in enumerate(kinds)
        ]
    )
    insights = project.insights()
    assert "Fix retrieval first" in insights["diagnosis"][0]
    assert [(weak["value"], weak["metric"]) for weak in insights["weak_slices"]] == [
        ("by number", "recall@5")
    ]
    assert [e["value"] for e in insights["recall_by_k"]["recall"]] == pytest.approx([0, 2 / 3, 2 / 3])
    assert set(project.cases("base", "recall@5", by="type", value="by number")) == {
        f"q{n}" for n in range(10)
    }
    project.set_thresholds({"recall@5": 0.6})
    assert "Nothing is under" in project.insights()["diagnosis"][0]
    assert project.trend("hit@2")["base"]["value"] == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    ("hits", "said"), [(40, "Nothing is under its threshold, among hit@5."), (9, "hit@5 is 0.600")]
)
def test_without_given_gold_the_diagnosis_weighs_the_misses_against_the_hits(project, load, hits, said):
    load([response(f"q{n}", "a", answerable=True) for n in range(hits + 6)])
    values = ["relevant"] * hits + ["irrelevant"] * 6
    load([label("evidence", value, "a#1", f"q{n}") for n, value in enumerate(values)], "labels")
    [line] = project.insights()["diagnosis"]
    assert said in line


def test_distances_are_recognised_when_choosing_a_threshold(project, load):
    load(
        [
            response(
                retrieved=[chunk(doc, score=score) for doc, score in zip("abc", (0.1, 0.4, 0.9), strict=True)]
            )
        ]
    )
    load(full_labels(), "labels")
    found = project.score_cutoffs("base")
    assert found["higher_is_better"] is False
    assert [(cut["score"], cut["precision"], cut["recall"]) for cut in found["cuts"]] == [
        (0.1, 1, 1),
        (0.4, 0.5, 1),
        (0.9, 1 / 3, 1),
    ]


def test_chunks_from_outside_the_access_group_are_flagged(project, load):
    load([{"doc_id": "c", "text": "T.", "access": "legal"}], "corpus")
    load(
        [
            response(
                access="hr",
                retrieved=[chunk("a", access=["hr", "it"]), chunk("b", access="it"), chunk("c"), chunk("d")],
            )
        ]
    )
    assert [row["isOutsideAccess"] for row in project.cards("base", ["q1"], "r1")[0]["chunks"]] == [
        False,
        True,
        True,
        False,
    ]
    assert list(project.cases("base", "count:outside_access")) == ["q1"]


def test_a_conversations_task(project, load):
    load([response(history=[{"role": "user", "content": "Hi"}]), response("q2")])
    load([label("task_completed", "yes")], "labels")
    assert project.metrics()["metrics"]["task_completion"]["n"] == 1


@pytest.mark.parametrize(
    ("name", "cause"), [("base", "already exists"), (" ", "empty"), ("queue:first", "cannot start with")]
)
def test_recording_refuses_a_bad_name_before_it_asks(project, load, name, cause):
    load([response()])
    asked = []
    with pytest.raises(AnnotatorError, match=cause):
        project.record(name, asked.append)
    assert asked == []
