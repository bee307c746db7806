import pytest

from annotator.bundle import DEMO_FOLDER
from annotator.project.demo import RUNS, demo_project
from tests.driver import Driver
from tests.support import chunk, full_labels, label, read_lines, response

# These leave no trace in the labels: only someone who knows the pipeline can name them.
UNSEEN = {"lost_in_cleaning", "removed_by_filter", "context_cut_off", "wrong_format"}


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_demos_planted_causes_are_found(tmp_path, language):
    planted = {
        (x["run"], x["id"]): x["cause"]
        for x in read_lines(DEMO_FOLDER / "source" / f"planted-{language}.jsonl")
    }
    with Driver.of(demo_project(language, tmp_path)) as demo:
        demo.import_files(DEMO_FOLDER / "source" / f"all-labels-{language}.jsonl")
        derived = {
            (run, f["id"]): f["derived"]
            for run in RUNS
            for f in demo.failures(run, [f"q{n:02}" for n in range(1, 41)])
        }
    found = [derived[case] == cause for case, cause in planted.items() if cause not in UNSEEN]
    assert sum(found) >= 0.9 * len(found) > 20
    assert {case for case, cause in derived.items() if cause} <= planted.keys()


def judged(coverage, support, rows):
    marks = [("evidence", value, f"{doc}#1") for doc, value in rows.items()]
    marks += [("support", support, claim) for claim in ("Backups last 35 days.", "They run nightly.")]
    return [label(*mark) for mark in [*marks, ("refusal", "answered"), ("coverage", coverage, "35 days")]]


NOTHING = dict.fromkeys("abc", "irrelevant")


@pytest.mark.parametrize(
    ("fields", "labels", "reason"),
    [
        ({"relevant_doc_ids": ["z"]}, judged("covered", "unsupported", NOTHING), "from memory"),
        ({"relevant_doc_ids": ["z"]}, judged("missing", "unsupported", NOTHING), "was not retrieved"),
        (
            {"relevant_doc_ids": ["c"]},
            judged("missing", "supported", NOTHING | {"c": "relevant"}),
            "rank 3, below the top 2",
        ),
        (
            {"relevant_doc_ids": ["z"], "dropped_by_rerank": [chunk("z")]},
            judged("missing", "supported", NOTHING),
            "reranker dropped",
        ),
    ],
)
def test_retrieval_is_asked_before_generation(project, load, fields, labels, reason):
    load([response(**fields)], config={"k": "2"})
    load(labels, "labels")
    assert reason in project.failures("base", ["q1"])[0]["reason"]


def test_derived_and_confirmed_stay_apart_through_relabelling_and_merging(project, load, exported):
    load([response(f"q{n}") for n in range(3)])
    load([line for n in range(3) for line in full_labels(f"q{n}", supported=False)], "labels")

    def counts():
        return {c["name"]: (c["confirmed"], c["derived"]) for c in project.triage()}

    project.relabel("base", ["q0"], "beyond_evidence", "beyond_evidence", reviewer="r1")
    assert counts() == {"Went beyond the evidence": (["q0"], ["q1", "q2"])}
    own = project.add_cause("Prompt bug")
    project.relabel("base", ["q0", "q1"], "beyond_evidence", own)
    project.rename_cause(own, "Template bug")
    assert counts() == {"Template bug": (["q0", "q1"], []), "Went beyond the evidence": ([], ["q2"])}
    project.merge_causes(own, "wrong_format")
    assert counts()["Wrong format"] == (["q0", "q1"], [])
    assert sum(line.get("target") == "wrong_format" for line in exported("labels")) == 2
