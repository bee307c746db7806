"""Restrictions hold however a file marks or words the text, and reach no other document."""

import pytest

from annotator.model.people import Person
from tests.project.stored_text import PASSAGE, SECRET, holders
from tests.support import chunk, response

CONTACTS = "补偿联系人：张三13812345678，李四13912345679。金额四百二十万，电话13612345671。"
MASKED = "补偿联系人：张三<PHONE>，李四<PHONE>。金额四百二十万，电话<PHONE>。"
MARKED = {"doc_id": "vault", "text": PASSAGE, "access": "hr"}
IN_METADATA = {"page_content": PASSAGE, "metadata": {"source": "vault", "access": "hr"}}


def seen(project, *ids, run="base", groups=()):
    cards = project.acting_as(Person("r2", "reviewer", groups)).cards(run, list(ids), "r2")
    return [card["id"] for card in cards]


@pytest.mark.parametrize(("original", "copy"), [(CONTACTS, MASKED), (MASKED, CONTACTS)])
def test_a_masked_wording_is_hidden_and_purged_with_the_unmasked_one(project, load, original, copy):
    load([chunk("a"), {"doc_id": "list", "text": original, "access": "hr"}], "corpus")
    load([response(retrieved=[{"text": copy}]), response("q2")])
    assert seen(project, "q1", "q2") == ["q2"]
    project.purge(document="list", confirm=True)
    assert holders(project, "四百二十万") == []


def test_the_masked_form_of_public_text_is_public(project, load):
    load([{"doc_id": "open", "text": CONTACTS}, MARKED | {"text": PASSAGE + CONTACTS}], "corpus")
    load([response(retrieved=[{"text": CONTACTS}], feedback="down")])
    assert seen(project, "q1") == ["q1"]


@pytest.mark.parametrize("field", ["retrieved", "dropped_by_rerank"])
def test_a_restricted_wording_outlives_its_run(project, load, field):
    load([response("q0", **{field: [MARKED]})], "first")
    project.delete_run("first")
    load([response(retrieved=[{"text": PASSAGE}]), response("q2", answer=PASSAGE), response("q3")])
    assert seen(project, "q1", "q2", "q3") == ["q3"]
    assert seen(project, "q1", "q2", groups=("hr",)) == ["q1", "q2"]


@pytest.mark.parametrize("what", [{"document": "vault"}, {"question": "q0"}, {"before": "2999-01-01"}])
def test_a_purge_takes_the_wordings_that_a_deleted_run_left(project, load, what):
    load([response("q0", retrieved=[MARKED])], "first")
    project.delete_run("first")
    assert project.purge(**what, confirm=True)["retrieved_texts"] == 1
    assert holders(project, SECRET) == []


@pytest.mark.parametrize("in_corpus", [False, True])
def test_access_under_metadata_restricts_until_an_owner_lifts_it(project, load, in_corpus):
    if in_corpus:
        load([chunk("a"), {"doc_id": "vault", "text": PASSAGE, "metadata": {"access": ["hr"]}}], "corpus")
    load([response(retrieved=[{"doc_id": "vault"} if in_corpus else IN_METADATA]), response("q2")])
    assert seen(project, "q1", "q2") == ["q2"]
    assert seen(project, "q1", groups=("hr",)) == ["q1"]
    project.set_access([], document="vault")
    assert seen(project, "q1") == ["q1"]


@pytest.mark.parametrize(
    ("column", "cell"), [("metadata", "{'access': 'hr'}"), ("metadata.access", "['hr']")]
)
def test_a_table_may_hold_access_under_metadata(project, load, tmp_path, column, cell):
    (corpus := tmp_path / "corpus.csv").write_text(
        f'doc_id,text,{column}\nvault,"{PASSAGE}","{cell}"\n', "utf-8"
    )
    project.import_files(corpus)
    load([response(retrieved=[{"text": PASSAGE}]), response("q2")])
    assert (seen(project, "q1", "q2"), seen(project, "q1", groups=("hr",))) == (["q2"], ["q1"])


def test_a_printed_langchain_document_keeps_its_access(project, load):
    load([response(retrieved=[f"page_content='{PASSAGE}' metadata={{'access': 'hr'}}"]), response("q2")])
    assert (seen(project, "q1", "q2"), seen(project, "q1", groups=("hr",))) == (["q2"], ["q1"])


def test_a_chunk_id_that_is_also_a_restricted_documents_name_hides_nothing(project, load):
    first = [{"doc_id": 1, "chunk_id": n, "text": f"Part {n} of the handbook."} for n in (1, 2)]
    load([*first, MARKED | {"doc_id": 2, "chunk_id": 3}], "corpus")
    load([response(f"q{n}", retrieved=[{"chunk_id": n}]) for n in (1, 2, 3)])
    assert seen(project, "q1", "q2", "q3") == ["q1", "q2"]


def test_opening_a_document_leaves_the_one_that_is_named_like_its_chunk(project, load):
    first = {"doc_id": 1, "chunk_id": 2, "text": "The handbook."}
    rows = [first, {"chunk_id": 2}, MARKED | {"doc_id": 2, "chunk_id": 3}]
    load([response(f"q{n}", retrieved=[row]) for n, row in enumerate(rows)])
    project.set_access([], document="1")
    assert seen(project, "q0", "q2") == ["q0"]
