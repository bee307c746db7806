"""Which names are one document, and which document holds a text that was given without one."""

from collections import defaultdict
from itertools import combinations
from typing import NamedTuple

from annotator.model.chunkings import Groups
from annotator.model.passages import CORPUS, FILE_ENDING, GOLD, may_be_one_path
from annotator.store.database import Database, json_list, listed
from annotator.store.linking.holders import find_holders
from annotator.store.linking.mentions import find_repeating

_DECODED = "if(contains(name, '%'), coalesce(try(url_decode(name)), name), name)"
_STEM = rf"""if(regexp_matches(name, '[./\\]'),
    regexp_replace(parse_filename(rtrim(lower({_DECODED}), '/')), '{FILE_ENDING}', ''), lower(name))"""


class Names(NamedTuple):
    # For each source, its way of naming documents. Sources that share a name share one.
    namings: dict[int, int]
    # Some name may be another name for a document. The table `doubtful` has those.
    are_doubtful: bool
    # All sources name documents one way, and no two names have the same file name.
    are_plain: bool


def list_names(db: Database, mentions: str) -> Names:
    """`mentions` is a query with the columns `doc` and `name_source`."""
    db.execute(
        f"""CREATE OR REPLACE TEMP TABLE new_documents AS
        SELECT name, name AS document, list_sort(list(name_source)) AS sources
        FROM (SELECT DISTINCT doc AS name, name_source FROM ({mentions}) WHERE doc > '' AND name_source IS NOT NULL)
        GROUP BY name"""
    )
    groups, sources = Groups[int](), set[int]()
    for (sharing,) in db.rows("SELECT DISTINCT sources FROM new_documents"):
        groups.join(sharing)
        sources.update(sharing)
    namings = {source: min(groups.of(source)) for source in sources}
    has_several = len(set(namings.values())) > 1
    are_plain = not (has_several or db.value(f"SELECT count(DISTINCT {_STEM}) < count(*) FROM new_documents"))
    return Names(namings, not are_plain and _find_doubtful(db, has_several), are_plain)


def identify(db: Database) -> Names:
    """Gives each mention the project's name for its document."""
    names = list_names(db, "FROM mention")
    find_holders(db, "doc IS NULL" + " OR doc IN (SELECT name FROM doubtful)" * names.are_doubtful)
    if names.are_doubtful:
        _join_names(db, names.namings)
    db.execute(
        """UPDATE mention SET doc = if(len(found) = 1, found[1], NULL), possible_docs = if(len(found) > 1, found, NULL)
        FROM (
            SELECT wording AS held, list(DISTINCT coalesce(document, name) ORDER BY coalesce(document, name)) AS found
            FROM (SELECT wording, unnest(doc_ids) AS name FROM data.text_holders) LEFT JOIN new_documents USING (name)
            GROUP BY wording
        ) WHERE doc IS NULL AND wording = held"""
    )
    return names


def _find_doubtful(db: Database, has_several: bool) -> bool:
    """Any name may have a twin where sources name documents in several ways. Else only one with a twin's file name."""
    db.execute(
        f"""CREATE OR REPLACE TEMP TABLE doubtful AS
        WITH stems AS (SELECT name, sources, {_STEM} AS stem FROM new_documents)
        FROM stems WHERE {has_several} OR stem IN (
            SELECT stem FROM stems GROUP BY stem HAVING count(*) > 1
            EXCEPT SELECT stem FROM (SELECT stem, unnest(sources) AS source, count(*) OVER (PARTITION BY stem) AS names
                FROM stems) WHERE source <> {GOLD} GROUP BY stem, source, names HAVING count(*) = names)"""
    )
    return bool(db.value("SELECT count(*) FROM doubtful"))


# The names of the documents that hold one text, or that have one chunk id which is more than a number.
_WITNESSES = """
    SELECT DISTINCT list_sort(doc_ids) FROM data.text_holders WHERE len(doc_ids) > 1
    UNION FROM data.joined_names
    UNION SELECT list(DISTINCT doc ORDER BY doc) AS names FROM mention
    WHERE doc IN (SELECT name FROM doubtful) AND doc <> id AND NOT regexp_full_match(id, '[0-9]+')
        AND source NOT IN (FROM repeating)
    GROUP BY id HAVING len(names) > 1"""


def _join_names(db: Database, namings: dict[int, int]) -> None:
    find_repeating(db)
    witnessed: list[list[str]] = [names for (names,) in db.rows(_WITNESSES)]
    rows = db.rows(
        f"""SELECT * FROM (SELECT *, count(*) OVER (PARTITION BY stem) > 1 FROM doubtful) WHERE name IN {listed()}""",
        [json_list({name for names in witnessed for name in names})],
    )
    sources = {name: set(own) for name, own, _, _ in rows}
    # A name that has a twin with the same file name can be no other document. A shared footer could say otherwise.
    twin_stems = {name: stem for name, _, stem, has_twin in rows if has_twin}

    def may_be_one(one: str, other: str) -> bool:
        are_named_apart = {namings[each] for each in sources[one]}.isdisjoint(
            namings[each] for each in sources[other]
        )
        if one in twin_stems or other in twin_stems:
            # Within one way of naming, `de/leave.md` and `fr/leave.md` are two documents, whatever they share.
            is_one_path = are_named_apart or may_be_one_path(one, other)
            return twin_stems.get(one) == twin_stems.get(other) and is_one_path
        return are_named_apart

    def are_apart(names: frozenset[str] | list[str]) -> bool:
        """Whether some run, the corpus or the gold has two of the names."""
        return any(sources[one] & sources[other] for one, other in combinations(names, 2))

    groups = Groups[str]()
    for names in witnessed:
        if sources.keys() >= set(names) and not are_apart(
            names
        ):  # Words that several documents hold identify none.
            for pair in combinations(names, 2):
                if may_be_one(*pair):
                    groups.join(pair)
    renamed: dict[str, list[dict[str, object]]] = defaultdict(list)
    for group in {groups.of(name) for name in sources}:
        if len(group) > 1 and not are_apart(group):
            document = min(
                group, key=lambda name: (CORPUS not in sources[name], GOLD not in sources[name], name)
            )
            known_to = sorted(set().union(*map(sources.__getitem__, group)))
            renamed[document] += [{"alias": name, "main": document, "known_to": known_to} for name in group]
    db.execute(
        """CREATE OR REPLACE TEMP TABLE renamed AS SELECT unnest(from_json(?,
        '[{"alias": "VARCHAR", "main": "VARCHAR", "known_to": "INTEGER[]"}]'), max_depth := 2)""",
        [json_list(row for rows in renamed.values() for row in rows)],
    )
    db.execute(
        """UPDATE new_documents SET document = main, sources = known_to FROM renamed WHERE name = alias;
        UPDATE mention SET doc = main FROM renamed WHERE doc = alias"""
    )
