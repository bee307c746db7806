import pytest

from annotator.model.chunkings import Testimony as Evidence
from annotator.model.chunkings import place_sources
from annotator.model.passages import Document, Doubt, Relation, compare_documents
from annotator.model.runs import is_older_index
from annotator.text.wordings import are_wordings_of_one_chunk, is_shortened_from, uncut

TEXT = (
    "Backups run nightly at one. They are kept for 35 days, in two regions. Restores need an approval first."
)


def document(name, sources, naming=0):
    return Document(name, frozenset(sources), frozenset([naming]))


@pytest.mark.parametrize(
    ("other", "relation"),
    [
        (document("a.md", [2]), Relation.SAME),
        (document("b.md", [1]), Relation.DIFFERENT),
        (document("kb/a.md", [1]), Relation.DIFFERENT),
        (document("b.md", [2]), Relation.PRESUMED_DIFFERENT),
        (document("data.md", [2]), Relation.PRESUMED_DIFFERENT),
        (document("C:\\kb\\A.pdf", [2]), Doubt.OTHER_NAME),
        (document("b.md", [2], naming=1), Doubt.NAMES_NEVER_MEET),
    ],
)
def test_two_names_are_different_documents_only_where_that_is_known(other, relation):
    assert compare_documents([document("a.md", [1])], [other]) is relation


def test_a_text_that_several_documents_hold_differs_only_from_the_rest():
    holders = [document("a", [1]), document("b", [1])]
    assert compare_documents(holders, [document("c", [1])]) is Relation.DIFFERENT
    assert compare_documents(holders, [document("a", [1])]) is Doubt.NO_DOCUMENT
    assert compare_documents([], [document("a", [1])]) is Doubt.NO_DOCUMENT


@pytest.mark.parametrize(
    ("other", "is_one"),
    [
        (TEXT.replace("nightly", "every night"), True),
        (TEXT[:50] + "…", True),
        (TEXT[:50], True),
        (TEXT[28:] + " They take a day.", False),
        ("Backups", False),
        ("Passwords expire after ninety days.", False),
    ],
)
def test_an_id_was_reused_unless_its_text_was_only_cut_or_edited(other, is_one):
    assert are_wordings_of_one_chunk(TEXT, other) is is_one


def test_a_text_that_ends_a_sentence_may_be_whole():
    parts = (TEXT[:27], TEXT[:27] + " [...]", TEXT[:33])
    assert [is_shortened_from(part, TEXT) for part in parts] == [
        False,
        True,
        True,
    ]
    assert uncut("保留三十五天……") == "保留三十五天"


def pairs(*members):
    return [frozenset(pair) for pair in members]


def test_sources_that_share_ids_are_one_chunking_until_texts_contradict():
    known = Evidence({1, 2, 3}, with_text={1, 2}, meeting=pairs((1, 3), (2, 3)))
    assert place_sources(known)[3].members == {1, 2, 3}
    known.contradicting = known.reusing_ids = set(pairs((1, 2)))
    placed = place_sources(known)[3]
    assert (placed.members, placed.candidates, placed.may_reuse_ids) == ({3}, ({1}, {2}), True)
    known.declared = [(3, 2)]
    assert place_sources(known)[3].members == {2, 3}


@pytest.mark.parametrize(
    ("one", "other", "is_older"),
    [("v9", "v10", True), ("2026-10-01", "2026-9-30", False), ("blue", "green", None), ("a1f", "b2e", None)],
)
def test_index_versions_are_ordered_by_their_numbers(one, other, is_older):
    assert is_older_index(one, other) is is_older
