"""A world as a mix writes it down. Each mention keeps the passage that it really means."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property

from tests.oracle.mix import RunStyle
from tests.oracle.world import CHUNKINGS, Passage


@dataclass(eq=False)
class Mention:
    source: Source
    passage: Passage
    doc_id: str | None = None
    chunk_id: str | None = None
    text: str | None = None
    # The reviewer's label on a retrieved row.
    label: str | None = None

    @property
    def has_full_text(self):
        return self.text == self.passage.text

    @property
    def is_document_only(self):
        return not (self.chunk_id or self.text)

    @property
    def id_key(self):
        """Equal for mentions that a reader could take for one id. A number counts within its document."""
        if self.chunk_id and self.chunk_id.isdigit():
            return self.passage.document.name, self.chunk_id
        return self.chunk_id

    def has_same_ids(self, other):
        if not self.chunk_id or self.chunk_id != other.chunk_id:
            return False
        return not self.chunk_id.isdigit() or (self.doc_id is not None and self.doc_id == other.doc_id)

    def fields(self):
        given = {"doc_id": self.doc_id, "chunk_id": self.chunk_id, "text": self.text}
        return {name: value for name, value in given.items() if value}


@dataclass(eq=False)
class Source:
    """The gold, a corpus or a run."""

    name: str
    chunking: str | None
    style: RunStyle | None = None
    # The corpus that a run was made on.
    corpus: Source | None = None
    # By question id. A corpus has all of its mentions under None.
    rows: dict[str | None, list[Mention]] = field(default_factory=dict)

    @cached_property
    def mentions(self):
        return [mention for rows in self.rows.values() for mention in rows]

    @cached_property
    def by_id(self):
        return {mention.id_key: mention for mention in self.mentions if mention.chunk_id}

    @cached_property
    def has_text(self):
        return any(mention.text for mention in self.mentions)

    def meets(self, other):
        return self is not other and not self.by_id.keys().isdisjoint(other.by_id)


class Files:
    def __init__(self, random, world, mix):
        self.world, self.mix, self._random = world, mix, random
        self._moved = set(random.sample(world.documents, len(world.documents) // 3))
        chunkings = (mix.runs[0].chunking, mix.runs[-1].chunking)
        self.corpora = [self._corpus(n, form, chunkings[n]) for n, form in enumerate(mix.corpora)]
        self.runs = [self._run(style) for style in mix.runs]
        self.gold = Source("gold", mix.gold_chunking)
        self.gold.rows = {id_: self._gold(answers) for id_, answers in world.answers.items()}
        self.sources = [self.gold, *self.corpora, *self.runs]
        for run in self.runs:
            self._alter_texts(run)
            self._review(run)

    @property
    def has_labels(self):
        return any(run.style.review != "none" for run in self.runs)

    def _name(self, document, style):
        is_moved = style == "path" or (style == "some-paths" and document in self._moved)
        return f"/srv/kb/{document.name}" if is_moved else document.name

    def _chunk_id(self, chunk, chunking, names):
        chunks, documents = chunk.document.chunks[chunking], self.world.documents
        number, name = chunks.index(chunk), self._name(chunk.document, names)
        serial = number + sum(len(d.chunks[chunking]) for d in documents[: documents.index(chunk.document)])
        return {
            "global": f"c-{chunking}-{serial}",
            "in-document": f"{name}#{'stlm'[list(CHUNKINGS).index(chunking)]}{number}",
            "hash": "h" + hashlib.sha256(chunk.text.encode()).hexdigest()[:15],
            "number": str(number),
            "reused-in-document": f"{name}#{number}",
            "reused-global": f"c{serial}",
        }[self.mix.ids]

    def _mention(self, source, passage, parts, names="plain"):
        return Mention(
            source,
            passage,
            self._name(passage.document, names) if "doc" in parts else None,
            self._chunk_id(passage, source.chunking, names) if "chunk" in parts else None,
            passage.text if "text" in parts else None,
        )

    def _corpus(self, n, form, chunking):
        corpus, documents = Source(f"corpus{n + 1}", chunking), self.world.documents
        if form == "chunks":
            parts, passages = "doc+chunk+text", [chunk for d in documents for chunk in d.chunks[chunking]]
        else:
            parts, passages = "doc+text", [document.whole() for document in documents]
        corpus.rows[None] = [self._mention(corpus, p, parts, self.mix.corpus_names) for p in passages]
        return corpus

    def _run(self, style):
        run = Source(style.name, style.chunking, style)
        if self.corpora:
            run.corpus = self.corpora[0 if style.chunking == self.mix.runs[0].chunking else -1]
        for id_, ranking in self.world.rankings[style.name].items():
            run.rows[id_] = [self._mention(run, chunk, style.row, style.names) for chunk in ranking]
        return run

    def _gold(self, answers):
        form, gold = self.mix.gold, self.gold
        if form in ("quotes", "bare-quotes"):
            return [self._mention(gold, a, "doc+text" if form == "quotes" else "text") for a in answers]
        mentions = []
        if form in ("documents", "both"):
            documents = sorted({answer.document for answer in answers}, key=lambda document: document.name)
            mentions += [self._mention(gold, document.whole(), "doc") for document in documents]
        if form in ("chunks", "both", "misnamed"):
            mentions += [self._mention(gold, answer.chunk(gold.chunking), "chunk") for answer in answers]
        return mentions

    def _alter_texts(self, run):
        """A cut with no ellipsis, or an edit, is made only where the same ids have their full text elsewhere."""
        if run.style.text == "full":
            return
        intact = [*self.corpora, *(other for other in self.runs if other.style.text == "full")]
        for row in run.mentions:
            start = row.text[: len(row.text) * 7 // 10].rstrip()
            originals = (s.by_id.get(row.id_key) for s in intact if s.chunking == run.chunking)
            if run.style.text == "ellipsis":
                row.text = start + ("..." if row.passage.document.language == "en" else "…")
            elif any(original and original.text and row.has_same_ids(original) for original in originals):
                row.text = start if run.style.text == "cut" else _edited(row.passage)

    def _review(self, run):
        """The reviewer is never wrong, but in a partial review skips questions and rows."""
        for id_, rows in run.rows.items():
            if run.style.review == "none" or (run.style.review == "part" and self._random.random() < 0.4):
                continue
            depth = 3 if run.style.review == "part" and self._random.random() < 0.3 else len(rows)
            for row in rows[:depth]:
                row.label = self._judge(row, self.world.answers[id_])

    def _judge(self, row, answers):
        if not row.is_document_only:
            return "relevant" if any(map(row.passage.holds, answers)) else "irrelevant"
        whole = row.passage.document.whole()
        if not any(map(whole.holds, answers)):
            return "irrelevant"
        # A label on a document of one chunk marks a passage or not, depending on the corpus. It is skipped.
        return None if row.passage == whole else "relevant"


def _edited(passage):
    """With one word more, in the middle of one sentence."""
    sentence = passage.sentences[-1 if passage.start % 4 else len(passage.sentences) // 2]
    if passage.document.language == "en":
        middle, word = sentence.index(" ", len(sentence) // 2), " new"
    else:
        middle, word = len(sentence) // 2, "新"
    return passage.text.replace(sentence, sentence[:middle] + word + sentence[middle:])
