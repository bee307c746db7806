"""What the files say about which sources are one chunking."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations, permutations

from annotator.model.chunkings import Pair, Testimony
from annotator.model.passages import CORPUS, GOLD
from annotator.model.runs import Run
from annotator.store.database import Database, json_list, listed
from annotator.store.linking.mentions import UNDECIDED_GOLD, is_gold
from annotator.text.quotes import is_distinctive, squeezed
from annotator.text.wordings import are_wordings_of_one_chunk, uncut

# A few shared ids with other text are edited documents. Past this share, the documents were cut anew.
_MOST_CHANGED = 0.1
# Texts are compared on a sample: this many ids of each pair of sources, and this many documents.
_SAMPLE = 50
# One id under two documents may be a chunk's number within each. It takes a few to show another chunking.
_FEWEST_MOVED = 3

_SHARED = """
    CREATE OR REPLACE TEMP TABLE shared AS
    SELECT source, id, doc, if(is_chunk, wording, NULL) AS wording, min(number) AS number,
        source IN (FROM repeating) AS repeats
    FROM mention WHERE id IN (SELECT id FROM mention GROUP BY id HAVING min(source) < max(source)) GROUP BY ALL"""

# For each pair of sources: their ids with two texts, a sample of those, and their ids under two documents.
_CONTESTED = f"""
    WITH own AS (
        FROM shared WHERE id IN
        (SELECT id FROM shared GROUP BY id HAVING min(wording) < max(wording) OR min(doc) < max(doc))
    ), pairs AS (
        SELECT a, b FROM own a JOIN own b ON a.id = b.id AND a.doc = b.doc
        WHERE a.source < b.source AND (a.repeats OR b.repeats)
        UNION ALL SELECT a, b FROM (FROM own WHERE NOT repeats) a JOIN (FROM own WHERE NOT repeats) b ON a.id = b.id
        WHERE a.source < b.source
    )
    SELECT a.source, b.source, count(DISTINCT (a.doc, a.id)) FILTER (a.wording <> b.wording),
        min_by([a.number, b.number], hash(a.wording + 0::HUGEINT + b.wording), {_SAMPLE})
            FILTER (a.wording <> b.wording),
        count(DISTINCT a.id) FILTER (parse_filename(a.doc) <> parse_filename(b.doc))
    FROM pairs GROUP BY ALL"""

_SAMPLED_DOCUMENTS = f"""
    SELECT doc, list((source, id, number) ORDER BY hash(wording))[:{4 * _SAMPLE}] FROM mention
    WHERE id <> doc AND is_chunk AND wording > 0 AND doc IN (
        SELECT doc FROM mention WHERE id <> doc AND is_chunk AND wording > 0
        GROUP BY doc HAVING min(source) < max(source) AND min(id) < max(id) ORDER BY hash(doc) LIMIT {2 * _SAMPLE}
    ) GROUP BY doc"""


def testimony(db: Database, runs: list[Run], namings: dict[int, int], repeating: set[int]) -> Testimony:
    rows = db.rows(
        "SELECT source, bool_or(is_chunk AND wording > 0) FROM mention WHERE id > '' GROUP BY source"
    )
    known = Testimony({source for source, _ in rows}, {source for source, has_text in rows if has_text})
    known.undecided = known.sources & {UNDECIDED_GOLD}
    if len(known.sources) < 2:
        return known
    db.execute(_SHARED)
    by_id = _shared_counts(db, "id")
    known.meeting = sorted(by_id, key=lambda pair: (-by_id[pair], sorted(pair)))
    by_chunk = _shared_counts(db, "id, doc") if repeating else by_id
    differing = set[Pair]()
    for one, other, with_two_texts, sample, moved in db.rows(_CONTESTED):
        pair = frozenset((one, other))
        texts = _texts(db, [number for numbers in sample or () for number in numbers])
        reused = [
            not are_wordings_of_one_chunk(texts[first], texts[second]) for first, second in sample or ()
        ]
        changed = with_two_texts * sum(reused) / max(1, len(reused))
        if moved >= _FEWEST_MOVED and namings.get(_name_source(one)) == namings.get(_name_source(other)):
            changed = max(changed, moved)
        if changed > _MOST_CHANGED * (by_chunk if pair & repeating else by_id)[pair]:
            known.contradicting.add(pair)
        if with_two_texts or changed:
            differing.add(pair)
    if len(known.with_text) > 1:
        known.contradicting.update(_cut_otherwise(db))
    known.reusing_ids = differing & known.contradicting
    known.declared = list(_declared(db, runs, known))
    return known


def _name_source(source: int) -> int:
    return GOLD if is_gold(source) else max(source, CORPUS)


def _shared_counts(db: Database, key: str) -> Counter[Pair]:
    counts: Counter[Pair] = Counter()
    for sources, count in db.rows(
        f"""SELECT sources, count(*) FROM
        (SELECT list_sort(list(source)) AS sources FROM (SELECT DISTINCT source, {key} FROM shared) GROUP BY {key})
        GROUP BY sources"""
    ):
        for pair in combinations(sources, 2):
            counts[frozenset(pair)] += count
    return counts


def _texts(db: Database, numbers: list[int]) -> dict[int, str]:
    wanted = db.rows(
        f"SELECT number, passage, quote FROM mention WHERE number IN {listed(of='BIGINT')}",
        [json_list(numbers)],
    )
    texts = dict(db.rows("SELECT id, text FROM passages_with(?)", [json_list(row[1] for row in wanted)]))
    return {number: quote or texts[passage] for number, passage, quote in wanted}


def _cut_otherwise(db: Database) -> Iterator[Pair]:
    """Pairs of sources in which a chunk of one lies inside a chunk of the other, and neither has both."""
    documents = [chunks for _, chunks in db.rows(_SAMPLED_DOCUMENTS)]
    texts = _texts(db, [number for chunks in documents for _, _, number in chunks])
    for chunks in documents:
        sources: dict[tuple[str, str], set[int]] = defaultdict(set)
        for source, id_, number in chunks:
            sources[id_, squeezed(uncut(texts[number]))].add(source)
        for (inner_id, inner), (outer_id, outer) in permutations(sources, 2):
            # A text that only starts another may be the same chunk, shortened.
            if inner_id != outer_id and outer.find(inner) > 0 and is_distinctive(inner):
                ones, others = sources[inner_id, inner], sources[outer_id, outer]
                yield from (frozenset((one, other)) for one in ones - others for other in others - ones)


def _declared(db: Database, runs: list[Run], known: Testimony) -> Iterator[tuple[int, ...]]:
    """A run is on the corpus that came before it, and on the chunking of the runs with its index_version."""
    meeting = set(known.meeting)
    runs = [run for run in runs if run.id in known.sources]
    yield from ((run.id, -run.corpus_edition) for run in runs if {run.id, -run.corpus_edition} in meeting)
    for one, other in combinations(runs, 2):
        if one.index_version and one.index_version == other.index_version:
            yield one.id, other.id
    if not any({run.id, CORPUS} in known.contradicting for run in runs if run.corpus_edition <= 1):
        yield from (
            (run.id, CORPUS) for run in runs if not run.corpus_edition and {run.id, CORPUS} in meeting
        )
    yield from (pair for pair in meant_by_gold(db).items() if set(pair) in meeting)


def meant_by_gold(db: Database) -> dict[int, int]:
    """For a source of gold: the run or corpus that an owner named, or the one run in whose lines it came."""
    return dict(db.rows("SELECT DISTINCT source, means[1] FROM mention WHERE len(means) = 1"))
