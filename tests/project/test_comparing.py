import json

import pytest

from annotator import Project
from annotator.text.forms import fold
from tests.support import chunk, command, full_labels, label, response


def lines(hits, count=40, **fields):
    return [
        response(f"q{n}", "gb" if n in hits else "bc", relevant_doc_ids=["g"], type="ab"[n % 2], **fields)
        for n in range(count)
    ]


def test_northwind_carries_half_and_its_gain_is_noise(project, public_data, load, exported):
    def texts(line):
        chunks = frozenset(fold(row["text"]) for row in line["retrieved"])
        claims = [(tuple(map(fold, line["claims"][: n + 1])), chunks) for n in range(len(line["claims"]))]
        return {
            "evidence": [(row["doc_id"], fold(row["text"])) for row in line["retrieved"]],
            "support": claims,
            "refusal": [fold(line["answer"])],
        }

    with project:
        project.import_files(public_data / "northwind")
        ids = [line["id"] for line in exported("gold")]
        plain = {"evidence": "irrelevant", "support": "supported", "refusal": "answered"}
        cards = project.cards("baseline", ids, "r1")
        load(
            [
                label(
                    j["kind"],
                    plain[j["kind"]],
                    j["target"],
                    c["id"],
                    run="baseline",
                    occurrence=j["occurrence"],
                )
                for c in cards
                for j in c["judgements"]
                if j["kind"] in plain
            ],
            "labels",
        )
        before, after = (
            [texts(line) for line in exported("run", run=run)] for run in ("baseline", "new-prompt")
        )
        judgements = [
            (bool(j["carriedFrom"]), new[j["kind"]][j["index"]] in old[j["kind"]])
            for card, old, new in zip(project.cards("new-prompt", ids, "r1"), before, after, strict=True)
            for j in card["judgements"]
            if j["kind"] in plain
        ]
        change = project.compare("baseline", "new-prompt")["metrics"]["recall@3"]
    assert sum(carried for carried, _ in judgements) >= len(judgements) / 2
    assert all(unchanged for carried, unchanged in judgements if carried)
    assert [change["base"], change["new"]] == pytest.approx([0.8030, 0.8131], abs=5e-5)
    assert (change["verdict"], change["n"], change["low"] < 0 < change["high"]) == (
        "not significant",
        198,
        True,
    )


def test_a_real_change_with_its_questions_slices_and_settings(project, load):
    load(lines(range(5, 20)), config={"k": 2, "model": "a"})
    load(lines(range(6, 40)), "new", config={"k": 3, "model": "b"})
    found = project.compare("base", "new", by="type")
    change = found["metrics"]["recall@1"]
    assert (change["wins"], change["ties"], change["losses"], change["verdict"]) == (20, 19, 1, "better")
    assert (change["delta"], change["relative"]) == pytest.approx((19 / 40, 19 / 15))
    assert (found["broke"], len(found["fixed"]), found["config"]) == (
        ["q5"],
        20,
        {"k": [2, 3], "model": ["a", "b"]},
    )
    assert "More than one setting" in found["notes"][0]
    sliced = found["slices"]["a"]["recall@1"]
    assert sliced["p"] > sliced["p_uncorrected"]
    assert project.compare("base", "new", by="type") == found


def test_skipping_or_failing_cannot_help(project, load):
    load(lines(range(30), latency_ms=9))
    load(
        [
            *lines(range(30), 10, latency_ms=9),
            *({"id": f"q{n}", "error": "timeout", "retrieved": []} for n in range(10, 20)),
        ],
        "new",
    )
    found = project.compare("base", "new")
    change = found["metrics"]["recall@1"]
    assert (change["n"], change["new"], change["verdict"]) == (40, 0.25, "worse")
    assert (
        len(found["skipped"]["new"]),
        len(found["failed"]["new"]),
        found["metrics"]["latency_p50"]["delta"],
    ) == (20, 10, 0)
    assert not project.check("new", baseline="base", at_least={"recall@1": 0.4})["passed"]


def test_refusing_everything_is_not_better(project, load):
    asked = [response(f"q{n}", relevant_doc_ids=["a"], answerable=n < 20) for n in range(40)]
    load(asked)
    load([{**line, "answer": "No."} for line in asked], "new")
    load(
        [
            label("refusal", value, id_=f"q{n}", run=run)
            for n in range(40)
            for run, value in (("base", "answered"), ("new", "refused"))
        ],
        "labels",
    )
    verdicts = {name: change["verdict"] for name, change in project.compare("base", "new")["metrics"].items()}
    assert (verdicts["over_refusal_rate"], "better" in verdicts.values()) == ("worse", False)


def test_gold_from_one_run_does_not_condemn_the_other_until_it_is_judged(project, load):
    load([response(f"q{n}") for n in range(25)])
    load([line for n in range(25) for line in full_labels(f"q{n}")], "labels")
    load([response(f"q{n}", "xb") for n in range(25)], "new")
    found = project.compare("base", "new")
    assert (found["metrics"]["recall@5"]["verdict"], "nobody has judged" in found["notes"][-1]) == (
        "undecided",
        True,
    )
    assert (
        project.check("new", baseline="base", max_drop={"recall@5": 0.1})["checks"][0]["status"]
        == "undecided"
    )
    load([label("evidence", "irrelevant", "x#1", f"q{n}", run="new") for n in range(25)], "more")
    assert project.compare("base", "new")["metrics"]["recall@5"]["verdict"] == "worse"


@pytest.mark.parametrize(("limit", "status"), [(0.5, "passed"), (0.75, "undecided")])
def test_no_gate_is_decided_by_unresolved_gold(project, load, limit, status):
    gold = [{"doc_id": "a", "quote": "The first half of it. The second half of it.", "whole_chunk": True}]
    texts = [gold[0]["quote"], gold[0]["quote"][:21]]
    load([response(f"q{n}", evidence=gold, retrieved=[chunk("a", texts[n % 2])]) for n in range(20)])
    assert project.check("base", at_least={"chunk_recall@1": limit})["checks"][0]["status"] == status


def test_the_gate_from_exported_files_alone(project, load, tmp_path):
    load(lines(range(30), latency_ms=100))
    load(lines(range(26), latency_ms=150), "new")
    project.export("gold", tmp_path / "g.jsonl")
    (tmp_path / "ci").mkdir()
    for run in ("base", "new"):
        project.export("run", tmp_path / "ci" / f"{run}.jsonl", run=run)
    fresh = Project(tmp_path / "fresh")
    fresh.import_files([tmp_path / "g.jsonl", tmp_path / "ci"])

    def check(*options):
        result = command("check", "new", *options, project=fresh)
        return result.returncode, result.stdout + result.stderr

    assert check("--baseline", "base", "--max-drop", "recall@1=0.1", "--max-drop", "latency_p50=50")[0] == 0
    code, text = check("--baseline", "base", "--max-drop", "recall@1=0.05", "--max", "latency_p50=120")
    assert (code, text.count("❌ failed"), "`q26`" in text, "What about" in text) == (1, 2, True, False)
    assert "What about q26" in check("--baseline", "base", "--max-drop", "recall@1=0", "--with-text")[1]
    code, text = check("--min", "faithfulness=0.1")
    assert (code, "only 0 questions count" in text) == (1, True)
    assert check("--min", "recal@1=0.1")[0] == check()[0] == 2
    assert json.loads(check("--baseline", "base", "--json")[1])["passed"] is True
    load(lines(range(10)), "new2", into=fresh)
    assert fresh.check("new2", baseline="base")["passed"] is False


def test_the_report_holds_text_only_on_request(project, load, tmp_path):
    hostile = "<script>secret</script>"
    load([response(question=hostile, type=hostile, relevant_doc_ids=["a"])], config={"prompt": hostile})
    load([response(question=hostile, docs="b")], "new")
    load([*full_labels(supported=False), label("note", hostile)], "labels")
    for with_text in (False, True):
        project.report(tmp_path / "r.html", run="base", baseline="new", with_text=with_text)
        page = (tmp_path / "r.html").read_text(encoding="utf-8")
        assert ("secret" in page, "<script" in page, "http:" in page or "https:" in page) == (
            with_text,
            False,
            False,
        )
        assert all(part in page for part in ("<svg", "Went beyond the evidence", "Against new", "q1"))


def test_named_metrics_have_the_figures_that_they_have_among_all(project, load):
    load(lines(range(5, 20)))
    load(lines(range(6, 40), count=45)[3:], "new")
    only = ["mrr", "recall@7"]
    every, named = (
        project.compare("base", "new", by="type", **more) for more in ({"k": [7]}, {"only": only})
    )
    assert named["metrics"] == {name: every["metrics"][name] for name in only}
    assert named["slices"]["a"] == {name: every["slices"]["a"][name] for name in only}
    assert named["fixed"] == every["fixed"]
    assert {side: sorted(ids) for side, ids in named["skipped"].items()} == {
        "base": [f"q{n}" for n in range(40, 45)],
        "new": ["q0", "q1", "q2"],
    }
    printed = json.loads(command("metrics", "--only", "recall@7, mrr", "--json", project=project).stdout)
    assert printed["metrics"] == {name: project.metrics(k=[7])["metrics"][name] for name in only}
    assert 'no metric "recal@5"' in command("metrics", "--only", "recal@5", project=project).stderr


def test_a_few_chosen_questions_leave_the_verdict_on_imported_gold_alone(project, load):
    without_gold = [response(f"open{n}") for n in range(5)]
    load([*lines(range(40)), *without_gold])
    load([*lines(range(10)), *without_gold], "new")
    load([label("evidence", "relevant", "b#1", "open3")], "labels")
    estimate, change = (
        found["metrics"]["recall@5"] for found in (project.metrics(), project.compare("base", "new"))
    )
    assert (estimate["n"], estimate["value"], estimate.get("sample")) == (40, 0.25, None)
    assert (change["n"], change["verdict"]) == (40, "worse")


@pytest.mark.parametrize(
    ("reviewed", "value", "status"),
    [(19, "wrong", "undecided"), (19, "correct", "not checked"), (0, "wrong", "not checked")],
)
def test_the_gate_tells_of_a_metric_with_too_few_questions(project, load, reviewed, value, status):
    load(lines(range(30)))
    load(lines(range(30), answer="Bananas."), "new")
    labels = [label("correctness", "correct", id_=f"q{n}") for n in range(40)]
    load(labels + [label("correctness", value, id_=f"q{n}", run="new") for n in range(reviewed)], "labels")
    found = project.check("new", baseline="base")
    statuses = {check["metric"]: check["status"] for check in found["checks"]}
    assert statuses == {"recall@5": "passed", "mrr": "passed", "accuracy": status}
    assert found["passed"] == (status == "not checked")


def test_reviewing_less_is_not_a_worse_run(project, load):
    load(lines(range(30)))
    load([label("evidence", "irrelevant", "b#1", f"q{n}") for n in range(40)], "labels")
    load([response(f"q{n}", "xy") for n in range(40)], "new")
    change = project.compare("base", "new")["metrics"]["judged@5"]
    assert (change["delta"] < 0, change["p"] < 0.05, change["verdict"]) == (True, True, "none")


def test_carried_labels_alone_pass_no_gate(project, load):
    load(lines(range(30)))
    load([label("correctness", "correct", id_=f"q{n}") for n in range(40)], "labels")
    load(
        [line | {"answer": "Bananas."} if n % 3 == 0 else line for n, line in enumerate(lines(range(30)))],
        "new",
    )
    for limits in ({"max_drop": {"accuracy": 0.05}, "baseline": "base"}, {"at_least": {"accuracy": 0.9}}):
        [check] = project.check("new", **limits)["checks"]
        assert (check["status"], check["n"]) == ("undecided", 26)
    assert project.check("new", baseline="base")["checks"][-1]["status"] == "not checked"


def test_a_limit_tells_of_the_questions_that_the_run_left_out(project, load):
    load(lines(range(40)))
    load(lines(range(40), 31), "new")
    done = command("check", "new", "--min", "recall@5=0.9", project=project)
    assert "Questions with no response in this run: 9." in done.stdout


def test_a_slow_tail_on_few_questions_is_undecided(project, load):
    load(lines((), latency_ms=100))
    load(lines((), latency_ms=1000), "new")
    changes = project.compare("base", "new")["metrics"]
    assert [
        (changes[name]["verdict"], changes[name]["p"] is None) for name in ("latency_p50", "latency_p95")
    ] == [
        ("worse", False),
        ("undecided", True),
    ]
