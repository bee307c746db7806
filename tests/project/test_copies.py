"""A project's exports, imported into an empty one."""

from unittest.mock import ANY

import pytest

from annotator import AnnotatorError
from annotator.model.people import Person
from tests.driver import Driver
from tests.project.mixes import RUNS, Mix
from tests.support import chunk, copied, full_labels, label, numbers, response

CORPUS = [chunk(doc) for doc in "abc"]
IDS_ONLY = [{"chunk_id": row["chunk_id"]} for row in CORPUS]


@pytest.mark.parametrize("seed", [*range(14), 2006, 2096])
def test_any_mix_of_ids_gold_and_review_gives_the_same_metrics(project, tmp_path, seed):
    with project:
        Mix(seed, project, tmp_path).build()
        if (found := project.chunkings())["ambiguous"]:
            project.set_chunking(found["candidates"][0]["run"], corpus=found["candidates"][0]["corpus"])
        with copied(project, RUNS, tmp_path / "copy") as copy:
            for run in RUNS:
                assert copy.metrics(run) == project.metrics(run)
                assert copy.score_columns(run) == project.score_columns(run)


def test_a_filled_in_run_shares_its_labels_with_the_run_that_it_came_from(project, load, exported):
    load(CORPUS, "corpus")
    load([response(retrieved=IDS_ONLY, type="t")])
    load(full_labels(), "labels")
    [line] = exported("run")
    assert [row["text"] for row in line["retrieved"]] == [row["text"] for row in CORPUS]
    load([line], "again")
    assert numbers(project, "again") == numbers(project, "base")


def test_a_citation_may_name_what_the_corpus_filled_in(project, load):
    load([response(retrieved=[{"chunk_id": "c1"}], answer="35 days [ops-03].")])
    load([label("citation", "right", "35 days [ops-03].")], "labels")
    load([chunk("ops-03", chunk_id="c1")], "corpus")
    assert project.scores().loc["q1", ["citation_validity", "citation_accuracy"]].tolist() == [1, 1]


def test_exported_gold_outlives_its_chunk_id_but_not_its_judgement(project, load, exported, tmp_path):
    load([response()])
    load(full_labels(), "labels")
    with copied(project, ["base"], tmp_path / "copy") as copy:
        load([response(retrieved=[chunk("a", "Cut elsewhere.")])], "recut", into=copy)
        load([label("evidence", "irrelevant", "a#1", run="recut")], "more", into=copy)
        assert exported("gold", copy) == exported("gold")
        load([label("evidence", "irrelevant", "a#1")], "changed", into=copy)
        assert exported("gold", copy)[0]["relevant_doc_ids"] == []


def test_gold_without_its_labels_keeps_what_they_decided(project, load, exported, tmp_path):
    load([response(), response("q2")])
    load([*full_labels(), label("answerable", "no", id_="q2")], "labels")
    marked, denied = exported("gold")
    other = Driver(tmp_path / "other")
    load([marked | {"evidence": []}, denied], "gold", into=other)
    load([response(), response("q2")], into=other)
    load([label("evidence", "irrelevant", "a#1", "q2")], "labels", into=other)
    assert [(q["relevant_doc_ids"], q["answerable"]) for q in exported("gold", other)] == [
        (["a"], True),
        ([], False),
    ]


def test_a_runs_settings_travel_with_it(project, load, exported):
    load([response(), response("q2")], config={"k": 2, "model": "small"})
    first, second = exported("run")
    load([first, second], "again", config={"model": "large"})
    assert project.runs()[1]["config"] == {"k": 2, "model": "large"}
    with pytest.raises(AnnotatorError, match=r"line 2.*run_config.*k"):
        load([first, second | {"run_config": {"k": 3}}], "mixed")


@pytest.mark.parametrize("format_", ["jsonl", "csv"])
@pytest.mark.parametrize("exports", [("gold", "reviews"), ("gold", "reviews", "labels", "run")])
def test_the_files_go_back_in_under_the_names_that_they_were_downloaded_with(
    project, tmp_path, exports, format_
):
    files = [tmp_path / f"{what}.{format_}" for what in exports]
    with project, Driver(tmp_path / "copy") as copy:
        Mix(3, project, tmp_path).build()
        project.delete_run("two")
        for what, file in zip(exports, files, strict=True):
            project.export(what, file)
        before = project.score_columns("one")
        assert copy.import_files(files)["new_runs"] == ["one"]
        again = project.import_files(files)
        assert (again["unchanged_runs"], again["new_labels"]) == (["one"], 0)
        assert copy.score_columns("one") == project.score_columns("one") == before


def test_masking_leaves_the_corpus_text_of_an_export_alone(project, load, tmp_path):
    load([chunk("a", "Write to help@example.com.")], "corpus")
    load([response(retrieved=IDS_ONLY[:1], feedback="thumbs_up", type="t")])
    load(full_labels()[:1], "labels")
    copy = copied(project, ["base"], tmp_path / "copy")
    assert copy.question("q1")["line"] == project.question("q1")["line"] | {"evidence": [ANY]}


def test_an_unmasked_export_says_how_to_import_it(project, load, tmp_path):
    load([response(answer="Write to help@example.com.", feedback="thumbs_up")], mask=False)
    load([label("support", "supported", "Write to help@example.com.")], "labels")
    with pytest.raises(AnnotatorError, match="--no-mask"):
        copied(project, ["base"], tmp_path / "copy")


@pytest.mark.parametrize("row", [CORPUS[0], {"text": CORPUS[0]["text"]}, IDS_ONLY[0], None])
def test_a_copy_hides_what_the_corpus_restricted(project, load, tmp_path, row):
    load([CORPUS[0] | {"access": "board"}, *CORPUS[1:]], "corpus")
    secret = response(retrieved=[row]) if row else response(docs="b", relevant_chunk_ids=["a#1"])
    load([secret, response("q2", docs="b")])
    load(full_labels("q2")[3:], "labels")
    with copied(project, ["base"], tmp_path / "copy") as copy:
        for groups, seen in ((("staff",), ["q2"]), (("board",), ["q1", "q2"])):
            person = copy.acting_as(Person("r1", "reviewer", groups))
            assert [card["id"] for card in person.cards("base", ["q1", "q2"], "r1")] == seen
    project.import_files(tmp_path / "copy" / "gold.jsonl")
    project.set_access([], document="a")
    assert len(project.acting_as(Person("r1", "reviewer", ("staff",))).cards("base", ["q1"], "r1")) == 1


def test_edits_to_exported_gold_are_followed_or_refused(project, load, exported):
    load([response(relevant_chunk_ids=["a#1"]), response("q2")])
    load(full_labels("q2"), "labels")
    given, marked = exported("gold")
    moved = {"relevant_doc_ids": ["b"], "relevant_chunk_ids": ["b#1"]}
    load([given | moved], "edited")
    assert {name: exported("gold")[0][name] for name in moved} == moved
    with pytest.raises(AnnotatorError, match='still has gold in "a"'):
        load([marked | moved], "edited")


def test_text_that_a_run_kept_stays_restricted_when_its_document_is_opened(project, load):
    load([chunk("a", "The salary is 900,000.", access="board")], "corpus")
    load([response(retrieved=IDS_ONLY[:1])])
    load([chunk("a", "The salary is not disclosed.")], "corpus")
    assert project.acting_as(Person("r1", "reviewer", ("staff",))).cards("base", ["q1"], "r1") == []


def test_reviews_bring_a_questions_groups_and_replace_nothing(project, load, tmp_path):
    load(
        [{"id": "q1", "question": "What about q1?", "access": ["board", "hr"], "ground_truth_answer": "30"}],
        "set",
    )
    load([response()])
    project.export("reviews", file := tmp_path / "reviews.csv")
    (copy := Driver(tmp_path / "copy")).import_files(file)
    seen = [
        copy.acting_as(Person("r1", "reviewer", (g,))).cards("base", ["q1"], "r1") for g in ("staff", "hr")
    ]
    assert list(map(len, seen)) == [0, 1]
    load([{"id": "q1", "ground_truth_answer": "90"}], "corrected")
    project.import_files(file)
    assert project.question("q1")["line"]["ground_truth_answer"] == "90"


def test_a_required_access_is_reported_and_can_be_lifted(project, load):
    assert "required_access" in load([response(required_access=["board"])])["notes"][0]
    staff = project.acting_as(Person("r1", "reviewer", ("staff",)))
    assert staff.cards("base", ["q1"], "r1") == []
    project.edit_question("q1", {"required_access": None})
    assert len(staff.cards("base", ["q1"], "r1")) == 1
