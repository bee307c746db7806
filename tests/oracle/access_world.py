"""A simulated knowledge base with restricted documents, and the many ways in which files copy its text.

Every sentence holds a marker that no other has, so the simulation alone says whose text any output shows.
"""

import html
import random
from dataclasses import dataclass, field

_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstv" for vowel in "aeiou"]
_HAN = [chr(code) for code in range(0x4E00, 0x4E00 + 300)]
ACCESSES = ("hr", "legal", ["hr", "board"])
PLACES = ("row", "row", "row", "ids", "title", "dropped", "metadata", "gold", "gold ids", "answer", "label")
PLACES += ("editor", "note", "version", "short quote", "footer")


@dataclass
class Document:
    name: str
    access: str | list[str] | None
    # The sentences of each edition, each a list of words. The footer, if it has one, is the last.
    editions: list[list[list[str]]]
    markers: set[str]


@dataclass
class Case:
    """A question, and the one place where it has something of one document."""

    id: str
    place: str
    document: Document
    run: str
    # What outlasts a purge of the document, since it is in an answer or a note.
    lasting: set[str] = field(default_factory=set)

    @property
    def access(self):
        """A dropped row is shown to nobody, nor is a row's metadata. A footer under no name is anyone's."""
        return None if self.place in ("dropped", "metadata", "footer") else self.document.access


class World:
    def __init__(self, seed):
        chance = self.chance = random.Random(seed)
        self.is_chinese, self._count = chance.random() < 0.5, 0
        self.corpus = chance.choice(["none", "documents", "chunks", "chunks"])
        self.has_numbered_chunks = chance.random() < 0.3
        self.editions = 1 if self.corpus == "none" else chance.choice([1, 2])
        self._footer = self._words(12)
        self.documents = [
            self._document(f"{name}.md", access)
            for name, access in zip("abcdefg", [*ACCESSES, None, None, None], strict=False)
        ]
        short = [self._marker(), *self._words(1)]
        self.documents.append(Document("short.md", "hr", [[short]] * self.editions, {short[0]}))
        self.cases, self.corpora, self.runs, self.later = [], self._corpora(), {}, []
        self.questions, self.labels = [], []
        if self.corpus == "none":
            self._declare_access_in_a_run()
        for number in range(chance.randint(10, 16)):
            self._add_case(f"q{number}", chance.choice(["one", "two"]))

    def _words(self, count):
        if self.is_chinese:
            return ["".join(self.chance.choices(_HAN, k=2)) for _ in range(count)]
        return ["".join(self.chance.choices(_SYLLABLES, k=self.chance.choice([2, 3]))) for _ in range(count)]

    def _marker(self):
        self._count += 1
        return f"龘{chr(0x6000 + self._count)}龖鱻" if self.is_chinese else f"zq{self._count:03}xwyj"

    def _document(self, name, access):
        def sentence():
            words = self._words(self.chance.randint(9, 12))
            markers.add(marker := self._marker())
            return [*words[:4], marker, *words[4:]]

        markers = set()
        editions = [[sentence() for _ in range(4)]]
        if self.editions == 2:
            editions.append([each if self.chance.random() < 0.5 else sentence() for each in editions[0]])
        return Document(name, access, [[*each, self._footer] for each in editions], markers)

    def text(self, sentences):
        if self.is_chinese:
            return "".join("".join(words) + "。" for words in sentences)
        return " ".join(" ".join(words).capitalize() + "." for words in sentences)

    def disguised(self, sentences):
        """The same words in another case, spacing or markup, and perhaps cut or framed."""
        chance, words = self.chance, [word for sentence in sentences for word in sentence]
        if len(sentences) > 1 and chance.random() < 0.4:
            # At least 16 Chinese characters of the first sentence stay, which is the least that counts as a copy.
            words = words[chance.randint(0, 3) : -chance.randint(1, 5)]
        dress = chance.choice(
            [
                str,
                str.upper,
                "**{}**".format,
                '<span class="w">{}</span>'.format,
                "[{}](https://wiki.example/page)".format,
                lambda word: html.escape(f'"{word}"'),
                lambda word: "".join(chr(ord(c) + 0xFEE0) if c.isascii() else c for c in word),
            ]
        )
        space = chance.choice([" ", " ", "\n", "  \t", "", "&nbsp;", ", "])
        body = space.join(dress(word) if chance.random() < 0.5 else word for word in words)
        return chance.choice(["{}", "{}", "{}…", "Title: Notes\n{}", "{}\nSource: wiki"]).format(body)

    def chunks(self, document, edition):
        sentences = document.editions[edition]
        if self.corpus == "documents":
            return [{"doc_id": document.name, "text": self.text(sentences)}]
        prefix = "" if self.has_numbered_chunks else f"{document.name[0]}-chunk-"
        return [
            {"doc_id": document.name, "chunk_id": f"{prefix}{n}", "text": self.text(sentences[n : n + 2])}
            for n in range(0, len(sentences), 2)
        ]

    def _corpora(self):
        """Of two editions, either may leave `access` out."""
        if self.corpus == "none":
            return []
        silent = self.chance.choice([None, 0, 1]) if self.editions == 2 else None
        return [
            [
                chunk | (_mark(document) if edition != silent else {})
                for document in self.documents
                for chunk in self.chunks(document, edition)
            ]
            for edition in range(self.editions)
        ]

    def _declare_access_in_a_run(self):
        for number, document in enumerate(self.documents):
            self.cases.append(case := Case(f"marked{number}", "row", document, "marking"))
            self._add_line(case, retrieved=[chunk | _mark(document) for chunk in self.chunks(document, 0)])

    def _add_line(self, case, **fields):
        self.questions.append({"id": case.id, "question": f"What about {case.id}?"})
        line = {**self.questions[-1], "answer": "It is so.", **fields}
        self.runs.setdefault(case.run, []).append(line)
        mark = {"reviewer": "r1", "run": case.run, "id": case.id}
        if line["answer"] == "It is so.":
            self.labels.append(mark | {"kind": "support", "target": "It is so.", "value": "unsupported"})
        return mark

    def _named(self, document, text):
        """A row with that text, under any of the ids that a system might give it."""
        fresh = f"node-{self.chance.getrandbits(40):x}"
        return {"text": text} | self.chance.choice(
            [
                {},
                {"chunk_id": fresh},
                {"doc_id": document.name},
                {"doc_id": document.name, "chunk_id": fresh},
                {"doc_id": f"/srv/kb/{document.name}"},
                {"doc_id": fresh},
            ]
        )

    def _add_case(self, id_, run):
        chance = self.chance
        document, edition = chance.choice(self.documents), chance.randrange(self.editions)
        self.cases.append(case := Case(id_, chance.choice(PLACES), document, run))
        sentences = document.editions[edition]
        is_short = len(sentences) == 1
        start = 0 if is_short else chance.randrange(len(sentences) - 1)
        copied = sentences[start : start + chance.randint(1, 3)]
        text, chunk = self.disguised(copied), chance.choice(self.chunks(document, edition))
        filler = chance.choice(self.chunks(chance.choice([d for d in self.documents if not d.access]), -1))
        rows, fields, gold = [filler], {}, {"relevant_doc_ids": [filler["doc_id"]]}
        quote = {"quote": text} | chance.choice(
            [{}, {"doc_id": document.name}, {"doc_id": f"kb/{document.name}"}]
        )
        has_unique_id = "chunk_id" in chunk and not self.has_numbered_chunks
        match case.place:
            case "row" | "label":
                rows.append(
                    self._named(document, text) | ({"chunk_id": id_} if case.place == "label" else {})
                )
            case "ids":
                names = chance.choice(
                    [["doc_id"], ["doc_id", "chunk_id"], *[["chunk_id"]] * 2 * has_unique_id]
                )
                rows.append({name: chunk[name] for name in names if name in chunk})
            case "title":
                rows.append({"chunk_id": id_, "title": text, "text": self.text([self._words(10)])})
            case "metadata":
                rows.append({"text": self.text([self._words(10)]), "metadata": {"window": text}})
            case "dropped":
                fields["dropped_by_rerank"] = [self._named(document, text)]
            case "footer":
                rows.append({"text": self.text([self._words(10)]) + self.disguised([self._footer])})
            case "gold":
                gold = {"evidence": [quote]}
            case "short quote":
                gold = {"evidence": [{"quote": self.text([copied[0] if is_short else copied[0][4:6]])}]}
            case "gold ids":
                by_chunk = has_unique_id and chance.random() < 0.5
                gold = (
                    {"relevant_chunk_ids": [chunk["chunk_id"]]}
                    if by_chunk
                    else {"relevant_doc_ids": [document.name]}
                )
            case "answer":
                fields["answer"] = f"We found this. {text}"
            case "editor":
                self.later.append(lambda project: project.add_gold(id_, quote))
            case "version":
                self.later.append(lambda project: _freeze_with(project, id_, quote))
            case "note":
                event = {"type": "label", "sequence": 1, "run": run, "id": id_, "kind": "note", "value": text}
                self.later.append(lambda project: project.save("owner", id_, [event]))
        if case.place in ("answer", "note"):
            case.lasting = {word for sentence in copied for word in sentence} & document.markers
        chance.shuffle(rows)
        mark = self._add_line(case, retrieved=rows, **fields)
        self.questions[-1] |= gold
        if case.place == "label":
            self.labels.append(mark | {"kind": "evidence", "target": id_, "value": "relevant"})


def _mark(document):
    """One document is marked as frameworks do it."""
    access = {"access": document.access} if document.access else {}
    return {"metadata": access} if document.name == "b.md" else access


def _freeze_with(project, id_, quote):
    project.add_gold(id_, quote)
    project.freeze(f"with-{id_}")
    project.remove_gold(id_, quote)
