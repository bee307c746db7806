"""Scores are derived ahead of need and kept, and must never be stale for it."""

from annotator.model.people import Person
from tests.support import chunk, command, full_labels, label, response


def derived(project, table="facts"):
    with project:
        return project.db.value(f"SELECT count(*) FROM scores.{table}")


def problems(project):
    return {finding["check"]: finding["ids"] for finding in project.audit()["findings"] if finding["ids"]}


def test_catching_up_derives_everything_a_little_at_a_time(project, load, monkeypatch):
    monkeypatch.setattr("annotator.project.upkeep.SMALL_PORTION", 4)
    load([response(f"q{n}") for n in range(10)])
    with project:
        assert [project.catch_up() for _ in range(5)] == [False] * 4 + [True]
    assert (derived(project), derived(project, "health")) == (10, 10)


def test_only_a_large_import_is_scored_at_once(project, load, monkeypatch):
    monkeypatch.setattr("annotator.project.importing.LARGE", 3)
    load([response(f"q{n}") for n in range(3)])
    assert derived(project) == 0
    load([response(f"q{n}") for n in range(4)], "new")
    assert derived(project) == 7


def test_health_follows_labels_edits_and_imports(project, load):
    with project:
        load([response("q1"), response("q2", question="Who restores a backup?")])
        assert problems(project) == {"missing_gold": ["q1", "q2"]}
        load([label("evidence", "relevant", "a#1")], "labels")
        project.edit_question("q2", {"question": "What about q1 ?"})
        assert problems(project) == {"duplicates": ["q1", "q2"], "missing_gold": ["q2"]}
        load([chunk("b")], "corpus")
        assert problems(project)["gold_not_in_corpus"] == ["q1"]


def test_what_an_outsider_derives_does_not_pass_for_the_whole_run(project, load):
    load([response("q1"), response("q2", access="legal")])
    with project:
        assert project.acting_as(Person("v", "viewer")).metrics()["counts"]["responses"] == 1
        assert project.metrics()["counts"]["responses"] == 2


def test_agreement_counts_a_carried_judgement_once(project, load):
    load([response()])
    load([response()], "new")
    load([*full_labels(), *full_labels(supported=False, reviewer="r2")], "labels")
    support = project.agreement()["kinds"]["support"]
    assert (support["items"], support["raw"]) == (2, 0.5)
    assert support["confusion"][1] == {
        "values": ["supported", "unsupported"],
        "pairs": 1,
    }
    assert project.agreement_cases("new", "support", ["supported", "unsupported"]) == ["q1"]
    assert project.agreement_cases("new", "support", ["unsupported", "unsupported"]) == []


def test_a_bad_file_stops_serve_with_its_cause(project, tmp_path):
    (tmp_path / "run.jsonl").write_text('{"answer": "Yes."', encoding="utf-8")
    result = command("serve", tmp_path / "run.jsonl", "--no-browser", project=project)
    assert (result.returncode, result.stdout) == (2, "")
    assert "run.jsonl, line 1" in result.stderr
