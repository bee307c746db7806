"""Which column holds which field, and so what kind of file it is."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from annotator.formats import cells
from annotator.formats.names import (
    CHUNK_NAMES,
    CORPUS_NAMES,
    ITEM_NAMES,
    LABEL_NAMES,
    UNSURE_ANSWERS,
    UNSURE_CONTEXTS,
    Names,
)
from annotator.formats.paths import NUMBERED, nested_paths, resolve
from annotator.formats.records import RESPONSE_FIELDS
from annotator.formats.rows import Kind, Table
from annotator.model.messages import AnnotatorError, quoted
from annotator.text.forms import plain

_SCORE_NAME = re.compile(
    "faithful|groundedness|adherence|relevanc[ey]|contextu?a?l?(precision|recall|utilization|entit)|correctness"
    "|similarity|hallucination|noisesensitivity|rouge|bleu|bertscore|忠实度|相关性|准确率|正确性|召回率|精确率"
)
_TEST_SET_COLUMNS = {"evolution_type", "episode_done", "synthesizer_name"}
_SPELLINGS = {
    "retrieved.text": "retrieved",
    "reference": "ground_truth_answer",
    "doc_ids": "relevant_doc_ids",
}
_PASSAGE_FIELDS = ("retrieved.rank",)


@dataclass(frozen=True)
class ImportOptions:
    """The user's choices for reading the files. An empty column name leaves a field unread."""

    kind: Kind | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    run: str | None = None
    logs: bool = False
    generated: bool = False


@dataclass
class ColumnMapping:
    kind: Kind
    columns: dict[str, str]
    # The fields that the user named, whose cells are taken as they are.
    chosen: set[str] = field(default_factory=set)
    score_columns: list[str] = field(default_factory=list)
    problem: AnnotatorError | None = None

    def reads(self, column: str) -> bool:
        numbered = NUMBERED.fullmatch(column)
        return column in self.columns.values() or bool(
            numbered and f"{numbered[1]}*" in self.columns.values()
        )

    @property
    def names(self) -> Names:
        return {"corpus": CORPUS_NAMES, "labels": LABEL_NAMES}.get(self.kind, ITEM_NAMES)


def field_named(name: str) -> str:
    name = _SPELLINGS.get(name, name)
    known = [*ITEM_NAMES.fields, *_PASSAGE_FIELDS, *CORPUS_NAMES.fields, *LABEL_NAMES.fields]
    if name in known:
        return name
    if meaning := ITEM_NAMES.meaning(name):
        return meaning[0]
    raise AnnotatorError(
        "--map: there is no field {field}. The fields are: {fields}.",
        field=quoted(name),
        fields=", ".join(dict.fromkeys(known)),
    )


def read_columns(table: Table, options: ImportOptions) -> ColumnMapping:
    wanted = {
        field_named(name): column and resolve(table, column) for name, column in options.columns.items()
    }
    chosen = {name: column for name, column in wanted.items() if column is not None}

    def assign(names: Names) -> dict[str, str]:
        free = [column for column in table.columns if column not in chosen.values()]
        own = {
            n: c
            for n, c in chosen.items()
            if n in names.fields or (names is ITEM_NAMES and n in ("run", *_PASSAGE_FIELDS))
        }
        return {name: column for name, column in (_guess(table, names, free) | own).items() if column}

    items, corpus, labels = assign(ITEM_NAMES), assign(CORPUS_NAMES), assign(LABEL_NAMES)
    kind = options.kind
    if kind == "labels" or (not kind and {"kind", "value"} <= labels.keys() and "question" not in items):
        return ColumnMapping("labels", labels, set(chosen))
    if kind == "corpus" or (
        not kind and "text" in corpus and not items.keys() & {"question", "answer", "retrieved"}
    ):
        if (
            "doc_id" in corpus
            and "chunk_id" not in corpus
            and "id" in table.columns
            and corpus["doc_id"] != "id"
        ):
            corpus["chunk_id"] = "id"
        return ColumnMapping("corpus", corpus, set(chosen))
    mapping = ColumnMapping("questions", items, set(chosen), _score_columns(table, items))
    try:
        _settle(table, mapping, options)
    except AnnotatorError as error:
        mapping.problem = error.at(table.name)
    return mapping


def _guess(table: Table, names: Names, free: list[str]) -> dict[str, str]:
    columns = names.assign(free)
    if names is not ITEM_NAMES:
        return columns
    holds_objects = {
        n for n in ("question", "answer") if isinstance(table.head[0].fields.get(columns.get(n, "")), dict)
    }
    if "question" not in columns or holds_objects:
        paths = nested_paths(table, through_lists=False)
        leaves = {path.rpartition(".")[2]: path for path in reversed(paths)}
        nested = {name: leaves[leaf] for name, leaf in names.assign(list(leaves)).items()}
        if "question" in nested or holds_objects:
            columns = nested | {
                n: column for n, column in columns.items() if n not in holds_objects & nested.keys()
            }
    for column in free:
        numbered = NUMBERED.fullmatch(column)
        if (
            numbered
            and not re.search("id|score", numbered[1].lower())
            and "retrieved" not in columns
            and re.search("context|chunk|passage|片段|检索|召回|上下文", numbered[1].lower())
        ):
            columns["retrieved"] = f"{numbered[1]}*"
    if columns.get("retrieved", "").endswith("*"):
        for column in free:
            numbered = NUMBERED.fullmatch(column)
            meaning = numbered and CHUNK_NAMES.meaning(numbered[1])
            if numbered and meaning and meaning[0] in ("doc_id", "chunk_id", "score", "title"):
                columns.setdefault(f"retrieved.{meaning[0]}", f"{numbered[1]}*")
    answers = [column for column in free if (names.meaning(column) or [""])[0] == "answer"]
    unsure = [column for column in answers if plain(column) in UNSURE_ANSWERS]
    sure = names.assign([column for column in answers if column not in unsure]).get("answer")
    is_own_shape = not table.is_grid and table.has("answer", "retrieved")
    if unsure and sure and "ground_truth_answer" not in columns and not is_own_shape:
        columns |= {"ground_truth_answer": unsure[0], "answer": sure}
    return columns


def _score_columns(table: Table, columns: dict[str, str]) -> list[str]:
    def is_numeric(column: str) -> bool:
        values = [cells.number(row.fields.get(column)) for row in table.head]
        return 2 * sum(value is None or type(value) in (int, float) for value in values) > len(values)

    named = (column for column in table.columns if column not in columns.values())
    return [column for column in named if _SCORE_NAME.search(plain(column)) and is_numeric(column)]


def _settle(table: Table, mapping: ColumnMapping, options: ImportOptions) -> None:
    columns = mapping.columns
    if not columns.keys() & {"question", "id"} or columns.keys() == {"id"}:
        raise AnnotatorError(
            "no column was recognised as the question. Name it with --map question=COLUMN. The columns are: {columns}.",
            columns=", ".join([*table.columns, *nested_paths(table)][:40]),
        )

    def is_unsure(name: str, headers: tuple[str, ...]) -> bool:
        return name not in mapping.chosen and plain(columns.get(name, "")) in headers

    is_run = options.kind == "run" or (
        bool(options.run or options.logs or "feedback" in columns) and not options.kind
    )
    is_test_set = "answer" not in columns or bool(
        _TEST_SET_COLUMNS & set(table.columns) and not mapping.score_columns
    )
    if not is_run and is_test_set and is_unsure("retrieved", UNSURE_CONTEXTS) and "evidence" not in columns:
        columns["evidence"] = columns.pop("retrieved")
    signs = {name.partition(".")[0] for name in columns} & {
        *RESPONSE_FIELDS,
        "ground_truth_answer",
        "answer_points",
    }
    if (
        signs == {"answer"}
        and "question" in columns
        and is_unsure("answer", UNSURE_ANSWERS)
        and not mapping.score_columns
    ):
        if options.kind == "questions":
            columns["ground_truth_answer"] = columns.pop("answer")
        elif not is_run:
            raise AnnotatorError(
                "the column {column} may be the reference answer or the system's. "
                "Say which, with --as questions or --as run.",
                column=quoted(columns["answer"]),
            )
    has_responses = any(name.partition(".")[0] in RESPONSE_FIELDS for name in columns)
    mapping.kind = options.kind or ("run" if has_responses else "questions")
    for name in columns.keys() - mapping.chosen:
        _check_not_cut_off(table, columns[name])


def _check_not_cut_off(table: Table, column: str) -> None:
    """pandas cuts every long cell to the same width."""
    texts = [cell for row in table.head if isinstance(cell := row.fields.get(column), str)]
    widest = max(map(len, texts), default=0)
    cut = [text for text in texts if len(text) >= widest - 1 and text.endswith("...")]
    if cut and (widest in (49, 50) or (len(set(cut)) > 2 and widest >= 20)):
        raise AnnotatorError(
            "column {column}: {problem}", column=quoted(column), problem=cells.cut_off().message
        )
