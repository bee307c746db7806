"""Rebuild the demo: `python data/source/build.py [FOLDER]`. FOLDER defaults to `data/`."""

import hashlib
import json
import sys
from pathlib import Path

import causes
from documents import read_documents
from labels import diagnosis, judgements
from records import Record, document_record, question_record, response_record
from responses import Response, respond
from retriever import Retriever
from script import LANGUAGES, RUNS, read_questions

SOURCE = Path(__file__).resolve().parent
LABELLED = {"small-chunks": 26, "large-chunks": 22}


def build(lang: str) -> dict[str, list[Record]]:
    """Return the lines of each of one language's files, by path."""
    documents, facts = read_documents(SOURCE / f"documents-{lang}.md")
    questions = read_questions(SOURCE / "questions.toml", lang, facts)
    files = {
        f"{lang}/corpus.jsonl": [document_record(document) for document in documents],
        f"{lang}/questions.jsonl": [question_record(question, lang) for question in questions],
    }
    everything: list[Response] = []
    labelled: list[Response] = []
    for run in RUNS:
        retriever = Retriever(documents, lang, run)
        responses = [respond(question, run, retriever) for question in questions]
        for response in responses:
            causes.check(response, retriever)
        files[f"{lang}/{run}.jsonl"] = [response_record(response) for response in responses]
        everything += responses
        labelled += sorted(responses, key=_review_order)[: LABELLED[run]]
    files[f"{lang}/labels.jsonl"] = [label for r in labelled for label in (*judgements(r), *diagnosis(r))]
    files[f"source/all-labels-{lang}.jsonl"] = [label for r in everything for label in judgements(r)]
    files[f"source/planted-{lang}.jsonl"] = [
        {"run": r.run, "id": r.question.id, "cause": r.reply.cause} for r in everything if r.reply.cause
    ]
    return files


def _review_order(response: Response) -> bytes:
    """The order of the default queue. Labelling a prefix of it lets the labels stand for the run."""
    return hashlib.sha256(f"order:{response.question.id}".encode()).digest()


def main(folder: Path) -> None:
    files = {name: records for lang in LANGUAGES for name, records in build(lang).items()}
    for name, records in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        lines = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
        path.write_text(lines, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else SOURCE.parent)
