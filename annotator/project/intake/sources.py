"""Taking in the rows of every file of one import."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from pydantic_core import PydanticSerializationError

from annotator.formats import records
from annotator.formats.inputs import InputFile
from annotator.formats.rows import Fields, Row
from annotator.formats.sources import Source
from annotator.model.messages import AnnotatorError, quoted
from annotator.model.questions import Question
from annotator.model.runs import Response, check_run_name
from annotator.project.intake.bursts import in_bursts
from annotator.project.intake.earlier_runs import exported_fingerprint
from annotator.project.intake.labels import LabelIntake
from annotator.project.intake.questions import QuestionIntake
from annotator.store.corpus import CorpusWriter, corpus_version
from annotator.store.database import Database
from annotator.store.gold_chunkings import note_gold_of_run
from annotator.store.imports import Import
from annotator.store.linking import relink
from annotator.store.listing import set_twins, texts_by_id
from annotator.store.runs import RunWriter, StoredResponse, list_runs, set_config


def _blaming[T](row: Row, step: Callable[..., T], *more: Any) -> T:
    """Runs a step on a row, and says where the row stands if it is refused."""
    try:
        return step(row, *more)
    except AnnotatorError as error:
        raise error.at(row.place) from error
    except (UnicodeEncodeError, PydanticSerializationError) as error:
        problem = AnnotatorError("a text holds half of a character, as when an emoji is cut in two.")
        raise problem.at(row.place) from error


class Intake:
    _source: Source

    def __init__(
        self,
        db: Database,
        current: Import,
        run: str | None,
        config: dict[str, Any],
        random_sample: bool,
        candidates: bool,
    ) -> None:
        self._db, self._import, self._config = db, current, dict(config)
        self._git_commit = self._config.pop("git_commit", None)
        self._run, self._candidates = run, candidates
        self._batches: set[str] = set()
        # For each run, the settings that its lines give.
        self._settings: dict[str, dict[str, Any]] = defaultdict(dict)
        self._files: dict[str, InputFile] = {}
        self._last_questions: dict[str, tuple[str, int]] = {}
        self.questions = QuestionIntake(db)
        self.labels = LabelIntake(db, current, run, random_sample)
        self.corpus = CorpusWriter(db, current.revision)
        self._known_runs = {known.name: known for known in list_runs(db)}
        self._writers: dict[str, RunWriter] = {}
        # For each file or run: the place and content of the line that each id came from.
        self._lines: dict[object, dict[str, tuple[str, int]]] = defaultdict(dict)
        # For each run and question: the gold chunk ids that the run's own line gives.
        self._gold_chunks: dict[str, dict[str, list[str]]] = defaultdict(dict)
        self._has_unstored = False
        self.counts: Counter[str] = Counter()
        self.runs: dict[str, bool] = {}

    def take_all(self, source: Source) -> Iterator[Row]:
        """Yields each row once it is in."""
        self._source = source
        rows = in_bursts(source.rows())
        for row, response in in_bursts((row, _blaming(row, self._response_in)) for row in rows):
            _blaming(row, self._take, response)
            if self.labels.is_full:
                self.store()
            yield row

    def _response_in(self, row: Row) -> Response | None:
        is_response = (row.kind or self._source.kind) == "run"
        return records.response_of(records.response_in(row.fields)) if is_response else None

    def _take(self, row: Row, response: Response | None) -> None:
        kind = row.kind or self._source.kind
        if response is not None:
            self._take_response(row, response)
        elif kind == "labels":
            self.labels.add(row.place, records.label_of(row.fields))
        elif kind == "corpus":
            self._take_passage(row)
        else:
            self._take_question(row)
        self._has_unstored |= kind != "labels"

    def _run_name(self, row: Row) -> str:
        file = self._source.table.file
        if row.run:
            return f"{self._run}-{row.run}" if self._run else row.run
        name = self._run or self._source.run_name or file.group or file.stem
        if not (self._run or file.group) and self._files.setdefault(name, file) is not file:
            raise AnnotatorError(
                "another file gives its run the same name. Import them apart, with --run NAME."
            )
        return name

    def _arrival(self, feedback: str | None = None) -> dict[str, Any]:
        source = self._source
        if not (source.is_log or self._candidates):
            return {}
        file = source.table.file
        self._batches.add(batch := self._run or file.group or file.name)
        return {"batch": batch, "is_logged": source.is_log, "disliked": feedback == "thumbs_down"}

    def _is_repeat(self, scope: object, id_: str, row: Row, content: int) -> bool:
        lines = self._lines[scope]
        if id_ not in lines:
            lines[id_] = str(row.place), content
            return False
        place, earlier = lines[id_]
        if earlier != content:
            if self._source.table.has("sheet"):
                raise AnnotatorError(
                    "field id: {id} is also used at {place}. If each sheet numbers its own rows, leave the ids unread "
                    "with --map id= . If each sheet is a run, use --map run=sheet.",
                    id=quoted(id_),
                    place=place,
                )
            raise AnnotatorError(
                "field id: {id} is also used at {place}, with different content.", id=quoted(id_), place=place
            )
        self.counts["repeated"] += 1
        return True

    def _take_passage(self, row: Row) -> None:
        passage = records.passage_of(row.fields)
        if not self._is_repeat("corpus", f"{passage.doc_id} {passage.chunk_id}", row, hash(passage.text)):
            self.corpus.add(passage)
            self.counts["passages"] += 1

    def _id_at(self, index: int, count: int) -> str:
        if count != len(self._last_questions):
            raise AnnotatorError(
                "its {count} predictions match their questions by position, so import it together with a data set "
                "of as many questions. This import has {questions}.",
                count=count,
                questions=len(self._last_questions),
            )
        return next(islice(self._last_questions, index, None))

    def _question_of(self, fields: Fields) -> Question:
        id_ = records.id_text(fields.get("id"))
        if not fields.get("question") and isinstance(id_, str) and id_:
            if self.questions.knows(id_):
                fields = fields | self.questions.text_of(id_)
            elif self._source.ids_suffice:
                fields = fields | {"question": id_}
            else:
                raise AnnotatorError(
                    "field question: it is missing, and the project has no question {id}. "
                    "Import the question file with this one.",
                    id=quoted(id_),
                )
        return records.question_of(fields)

    def _take_question(self, row: Row) -> None:
        question, file = self._question_of(row.fields), self._source.table.file
        self._last_questions = self._lines["questions", file]
        joined = self.questions.join(question, self._last_questions, any_id=False)
        if not self._is_repeat(("questions", file), joined.id, row, hash(joined.body)):
            self.questions.merge(joined, row.place, override=not row.fills_gaps, **self._arrival())

    def _take_response(self, row: Row, response: Response) -> None:
        """Unknown fields stay with the response, and with the question too if this line brings it."""
        fields = row.fields | {"id": self._id_at(*row.position)} if row.position else row.fields
        question, run = self._question_of(records.question_in(fields)), self._run_name(row)
        joined = self.questions.join(question, self._lines["run", run], any_id=True)
        stored = StoredResponse.of(joined.id, response, joined.body)
        if not self._is_repeat(("run", run), joined.id, row, stored.hash):
            self.questions.merge(joined, row.place, override=False, **self._arrival(response.feedback))
            if response.run_config or self._source.is_log:
                self._take_settings(run, response.run_config or {})
            if run not in self._writers:
                check_run_name(run)
                last_id = max((known.id for known in self._known_runs.values()), default=0)
                self._writers[run] = RunWriter(self._db, last_id + len(self._writers) + 1)
            self._writers[run].add(stored)
            if question.relevant_chunk_ids:
                self._gold_chunks[run][joined.id] = question.relevant_chunk_ids

    def _take_settings(self, run: str, given: dict[str, Any]) -> None:
        known = self._settings[run]
        for name, value in (given | ({"source": "logs"} if self._source.is_log else {})).items():
            if known.setdefault(name, value) != value:
                raise AnnotatorError(
                    "field run_config: {name} differs from an earlier line of the run.", name=quoted(name)
                )

    def store(self) -> None:
        """Labels are found through what they label, so that goes in first."""
        if self._has_unstored:
            self._has_unstored = False
            self._store_corpus()
            self._import.changed |= self.questions.store(self._import.revision)
            for name, writer in self._writers.items():
                self._store_run(name, writer)
            if self._import.changed:
                self._import.affects_all |= relink(self._db)
            for batch in self._batches:
                from annotator.text.duplicates import near_duplicates

                set_twins(self._db, near_duplicates(texts_by_id(self._db, batch)))
        self.labels.flush()

    def _store_corpus(self) -> None:
        if self.counts["passages"]:
            before = corpus_version(self._db)
            self.corpus.store()
            self._import.affects_all = before != corpus_version(self._db)
            self._import.changed = True

    def _store_run(self, name: str, writer: RunWriter) -> None:
        known, config = self._known_runs.get(name), self._settings[name] | self._config
        self.runs[name] = known is None
        if known is None:
            writer.store(name, config, self._git_commit)
            note_gold_of_run(self._db, writer.id, self.questions.with_gold_chunks(self._gold_chunks[name]))
            self._import.changed = True
        elif known.fingerprint != writer.fingerprint and writer.fingerprint != exported_fingerprint(
            self._db, known
        ):
            raise AnnotatorError(
                "A run named {name} exists, with other content. Import this one under a new name (“Name of the run” on "
                "the page, or --run NAME): labels on unchanged text carry over. To update only its questions, "
                "use --as questions.",
                name=quoted(name),
            )
        elif known.config | config != known.config:
            set_config(self._db, known.id, known.config | config)
            self._import.changed = self._import.affects_all = True

    def close(self) -> None:
        self.corpus.discard()
        for writer in self._writers.values():
            writer.close()
