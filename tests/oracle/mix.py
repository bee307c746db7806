"""A mix: one seeded choice among the ways in which teams write a world down."""

from dataclasses import dataclass, fields

from tests.oracle.world import CHUNKINGS, QUALITIES

# For each thing that varies, its options. One that is listed twice is drawn twice as often.
OPTIONS = {
    "languages": (("en",), ("zh",), ("en", "zh")),
    # c-small-17, a.md#small2, a content hash; and those that a new chunking reuses: 2, a.md#2, c17.
    "ids": ("global", "in-document", "hash", "number", "reused-in-document", "reused-global"),
    "gold": (
        "documents",
        "chunks",
        "chunks",
        "both",
        "misnamed",
        "quotes",
        "quotes",
        "bare-quotes",
        "labels",
    ),
    # The form of the corpus, and of the one that replaces it when the chunking changes.
    "corpora": (
        *((), (), (), ("documents",), ("chunks",), ("chunks",)),
        *(("chunks", "chunks"), ("chunks", "chunks"), ("documents", "chunks"), ("chunks", "documents")),
    ),
    "row": (
        *("doc+chunk+text", "doc+chunk+text", "doc+chunk+text", "doc+text", "chunk+text", "text"),
        *("doc+chunk", "doc+chunk", "chunk", "doc", "chunk-list", "doc-list"),
    ),
    "names": ("plain", "plain", "plain", "plain", "path", "some-paths"),
    "text": ("full", "full", "full", "ellipsis", "cut", "edited"),
    "review": ("none", "part", "all"),
    "extra": ("order", "rebuild", "exports", None, None, None, None, None, None, None),
}


@dataclass(frozen=True)
class RunStyle:
    name: str
    quality: str
    chunking: str
    row: str
    names: str
    text: str
    review: str

    def __str__(self):
        return f"{self.name}({' '.join(getattr(self, field.name) for field in fields(self)[1:])})"


@dataclass(frozen=True)
class Mix:
    languages: tuple[str, ...]
    ids: str
    gold: str
    gold_chunking: str
    # The gold comes in the lines of the first run, and has no file of its own.
    gold_in_run: bool
    corpora: tuple[str, ...]
    corpus_names: str
    index_version: bool
    # The owner says which chunking the gold's ids mean.
    set_chunking: bool
    answers_in_overlaps: bool
    # The documents are named 0, 1, 2, as chunks may be too.
    numbered_documents: bool
    # The costly check that this mix gets, if any.
    extra: str | None
    runs: tuple[RunStyle, ...]

    def __str__(self):
        settings = (f"{field.name}={getattr(self, field.name)}" for field in fields(self)[:-1])
        return " ".join([*settings, *map(str, self.runs)])


def draw(random, numbered_documents, **fixed):
    """`fixed` holds some options still, as in `gold="quotes"`."""

    def choose(name):
        option = random.choice(OPTIONS[name])
        return fixed.get(name, option)

    ids, gold, corpora = choose("ids"), choose("gold"), choose("corpora")
    if gold == "misnamed" and ids == "number":
        gold = "both"
    first, second = random.sample(list(CHUNKINGS), 2)
    count = random.choice((2, 2, 3))
    change_at = random.randrange(1, count) if len(corpora) == 2 or random.random() < 0.4 else count
    is_reviewed = gold == "labels" or random.random() < 0.4
    runs = []
    for n in range(count):
        row, text, review = choose("row"), choose("text"), choose("review")
        if ids == "number" and row in ("chunk", "chunk-list"):
            row = "doc+chunk"  # A number alone names nothing.
        if gold == "labels" and n == 0 and review == "none":
            review = "all"
        runs.append(
            RunStyle(
                name=f"run{n + 1}",
                quality=random.choice(QUALITIES) if n else "first",
                chunking=first if n < change_at else second,
                row=row,
                names=choose("names"),
                text=text if "text" in row else "full",
                review=review if is_reviewed else "none",
            )
        )
    has_gold_ids = gold in ("chunks", "both", "misnamed")
    gold_in_run = gold != "labels" and random.random() < 0.2
    # Two gold or marked chunks that overlap on one answer are two units by definition, and one in truth.
    # So an answer lies in an overlap only where chunks never stand for it.
    shows_quotes = "quotes" in gold and all("text" in run.row and run.text == "full" for run in runs)
    return Mix(
        languages=choose("languages"),
        ids=ids,
        gold=gold,
        gold_chunking=first if gold_in_run or random.random() < 0.8 else second,
        gold_in_run=gold_in_run,
        corpora=corpora,
        corpus_names=choose("names") if corpora else "plain",
        index_version=random.random() < 0.5,
        set_chunking=has_gold_ids and random.random() < 0.3,
        answers_in_overlaps=shows_quotes or not (has_gold_ids or is_reviewed),
        numbered_documents=numbered_documents,
        extra=choose("extra"),
        runs=tuple(runs),
    )
