"""Support and coverage from a natural-language-inference model that runs on this computer.

The model reads a statement against its likeliest sentences, whole and clause by clause. Its log-odds are
averaged with those of `lexical`: the model sees paraphrase and denial, and overlap sees a detail with no source.
"""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from hashlib import file_digest
from math import ceil
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from scipy.special import expit, logit

from annotator.assist import lexical
from annotator.assist.pointers import likeliest
from annotator.assist.terms import passage, stated_words, terms
from annotator.model.labels import VALUES
from annotator.model.messages import AnnotatorError, quoted
from annotator.model.suggestions import OFFERED, Case, Guess, Span, Subject
from annotator.text.figures import without_references
from annotator.text.forms import encodable, fold
from annotator.text.hashes import digest

# MIT licence, 558 MB, trained on 15 languages that include Chinese and English.
DEFAULT_MODEL = "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"
# Raise this whenever a score changes, so that cached suggestions expire.
RULES = "1"

# These bound the calls to the model, and their length, whatever the length of the texts.
SENTENCES, MOST_CLAUSES, MOST_WINDOWS, MOST_TOKENS = 6, 4, 8, 512
# With fewer terms, a clause says too little to be judged alone.
CLAUSE_TERMS = 4
# A translation shares no words, so overlap must not be able to outvote a confident model.
LEXICAL_DOUBT = 0.02
# These models are quick to see a contradiction in a text that is merely silent.
CONTRADICTED_FROM = 0.9

_CLAUSE_BREAK = re.compile(r"(?<=[,;:] )|(?<=[，；])|(?= (?:and|but|while|which|where|because) )")
_GAP = re.compile(r" (?=[.,;:](?: |$)|[。，；])")
_HUB_NAME = re.compile(r"(?:\w[\w.-]*/)?\w[\w.-]*", re.ASCII)
_ENTAILS = {"entailment", "entailed", "entails"}
_CONTRADICTS = {"contradiction", "contradicted", "contradicts"}


class Reading(NamedTuple):
    """The model's probabilities for one premise. A two-class model never contradicts."""

    entails: float
    contradicts: float


class Entailment:
    def __init__(self, model: str | None = None) -> None:
        """`model` is a name on Hugging Face or a folder. It is loaded here, and downloaded the first time."""
        self._reader = _Reader(model or DEFAULT_MODEL)
        self.version = f"{self._reader.name}:{RULES}.{lexical.VERSION}"

    def guesses(self, case: Case, wanted: Sequence[Subject]) -> dict[Subject, Guess]:
        """Skips the kinds of label that this suggester does not offer."""
        offered = [subject for subject in wanted if subject.kind in OFFERED["nli"]]
        return {
            subject: by_words if by_words.value == "no_claim" else self._guess(case, subject, by_words.score)
            for subject, by_words in lexical.guesses(case, offered).items()
        }

    def _guess(self, case: Case, subject: Subject, overlap: float) -> Guess:
        kind, place = subject
        if kind == "coverage":
            return Guess(*self._judge(kind, case.points[place], [case.answer], "", overlap)[:2])
        # A label's key ignores the order of the texts and any repeats, so the score must too.
        texts = sorted(set(case.chunks))
        value, score, found = self._judge(kind, case.claims[place], texts, case.question, overlap)
        return Guess(value, score, [span._replace(row=case.chunks.index(texts[span.row])) for span in found])

    def _judge(
        self, kind: str, statement: str, texts: Sequence[str], question: str, overlap: float
    ) -> tuple[str, float, list[Span]]:
        best, partial, worst, contradicted = VALUES[kind][:4]
        statement = _GAP.sub("", fold(without_references(statement)))
        found = likeliest(statement, texts, context=question, most=SENTENCES)
        # The best sentence is read alone too, since a negation in a neighbour can mislead the model.
        premises = [found[:1], _filled(found, texts)] if found else _windows(texts)
        if not premises or not statement:
            return worst, 0.0, []
        whole, premise = max((self._read(statement, texts, spans), spans) for spans in premises)
        # One sentence seldom holds a whole claim, and the model does best on short pairs.
        clauses = [
            self._read(clause, texts, found[:1] + likeliest(clause, texts, most=2))
            for clause in (_clauses(statement) if found else [])
        ] or [whole]
        by_model = fmean([_odds(whole.entails), fmean(_odds(clause.entails) for clause in clauses)])
        score = round(float(expit(fmean([by_model, _odds(overlap, LEXICAL_DOUBT)]))), 4)

        if score >= lexical.BEST_FROM:
            return best, score, found or premise
        if found and whole.contradicts >= CONTRADICTED_FROM:
            return contradicted, score, found
        is_partial = score >= lexical.PARTIAL_FROM or max(clauses).entails >= 0.5
        return (partial, score, found or premise) if is_partial else (worst, score, found)

    def _read(self, statement: str, texts: Sequence[str], spans: Sequence[Span]) -> Reading:
        """Against as many of the spans, best first, as the model has room for, set in the texts' order."""
        sentences = {span: fold(texts[span.row][span.start : span.end]) for span in spans}
        while True:
            premise = " ".join(sentences[span] for span in sorted(sentences))
            if len(sentences) == 1 or self._reader.fits(premise, statement):
                return self._reader.read(premise, statement)
            sentences.popitem()


def _odds(probability: float, doubt: float = 1e-4) -> float:
    return float(logit(min(max(probability, doubt), 1 - doubt)))


def _filled(found: list[Span], texts: Sequence[str]) -> list[Span]:
    """A paraphrase may share no word, so spare room goes to the sentences nearest the best one."""
    best = found[0]
    others = (Span(best.row, *span) for span in passage(texts[best.row]).spans)
    nearest = sorted(others, key=lambda span: abs(span.start - best.start))
    return list(dict.fromkeys(found + nearest))[:SENTENCES]


def _windows(texts: Sequence[str]) -> list[list[Span]]:
    """With no shared word to go by, as for a translation: the opening of each text, then what follows."""
    windows = []
    for first in range(0, SENTENCES * MOST_WINDOWS, SENTENCES):
        for row, text in enumerate(texts):
            if spans := passage(text).spans[first : first + SENTENCES]:
                windows.append([Span(row, *span) for span in spans])
    return windows[:MOST_WINDOWS]


def _clauses(statement: str) -> list[str]:
    """Empty for a statement that is one clause."""
    clauses, rest = [], ""
    for piece in _CLAUSE_BREAK.split(statement):
        rest += piece
        if len(terms(stated_words(rest))) >= CLAUSE_TERMS:
            clauses.append(rest)
            rest = ""
    # The last clause may be a little shorter, because unsupported details are often added there.
    if clauses and len(terms(stated_words(rest))) < CLAUSE_TERMS - 1:
        clauses[-1] += rest
    else:
        clauses.append(rest)
    size = ceil(len(clauses) / MOST_CLAUSES)
    joined = ["".join(clauses[i : i + size]).strip(" ,;:") for i in range(0, len(clauses), size)]
    return joined if len(joined) > 1 else []


class _Reader:
    """The model itself. Nothing else touches torch or transformers."""

    def __init__(self, model: str) -> None:
        # Send Hugging Face no usage data and no request to convert weights. Transformers reads these when imported.
        os.environ["HF_HUB_DISABLE_TELEMETRY"] = os.environ["DISABLE_SAFETENSORS_CONVERSION"] = "1"
        try:
            import torch
            from transformers import AutoConfig, AutoModelForSequenceClassification, AutoTokenizer
        except ImportError as error:
            raise AnnotatorError(
                "The nli suggester needs PyTorch and Transformers. In a clone, run: pip install '.[nli]'"
            ) from error

        folder = _folder(model)
        source = str(folder or model)
        # bfloat16 is about three times as fast, but only where the processor has instructions for it.
        is_native = torch.cpu.get_capabilities().get("avx512_bf16")
        with _explained(model, is_folder=folder is not None):
            config = AutoConfig.from_pretrained(source, trust_remote_code=False)
            self._entails, self._contradicts = _classes(model, config.id2label)
            self._tokenizer = AutoTokenizer.from_pretrained(source, trust_remote_code=False)
            self._network, loaded = AutoModelForSequenceClassification.from_pretrained(
                source,
                trust_remote_code=False,
                # The alternative to safetensors is a pickle, which can hold code.
                use_safetensors=True,
                dtype=torch.bfloat16 if is_native else torch.float32,
                output_loading_info=True,
            )
        # Transformers fills missing weights with random numbers, so the scores would be noise.
        if loaded["missing_keys"] or len(self._tokenizer) <= len(self._tokenizer.all_special_ids) + 2:
            raise AnnotatorError(
                "The model {model} lacks some of its weights or its tokenizer. Download or save it again.",
                model=quoted(model, 200),
            )
        self._network.requires_grad_(False)
        self._room = min(MOST_TOKENS, self._tokenizer.model_max_length)
        self.name = f"{folder.name}@{_fingerprint(folder)}" if folder else model

    def fits(self, premise: str, statement: str) -> bool:
        return bool(
            len(self._tokenizer(encodable(premise), encodable(statement), verbose=False).input_ids)
            <= self._room
        )

    def read(self, premise: str, statement: str) -> Reading:
        # One pair at a time, so that padding cannot make a score depend on its neighbours.
        pair = self._tokenizer(
            encodable(premise),
            encodable(statement),
            truncation=True,
            max_length=self._room,
            return_tensors="pt",
        )
        chances = self._network(**pair).logits[0].float().softmax(0).tolist()
        return Reading(chances[self._entails], sum(chances[place] for place in self._contradicts))


def _folder(model: str) -> Path | None:
    """None for a name on Hugging Face."""
    # RuntimeError is for the home of an unknown user.
    with suppress(OSError, RuntimeError):
        path = Path(model).expanduser()
        if (path / "config.json").is_file():
            return path.resolve()
        if _HUB_NAME.fullmatch(model) and not path.exists():
            return None
    raise AnnotatorError(
        "{model} is not a folder with a config.json. Give the folder of a saved model, or its name on Hugging Face.",
        model=quoted(model, 200),
    )


def _fingerprint(folder: Path) -> str:
    """Identifies the model in a folder, whose name stays the same when the model is trained again."""
    parts = []
    for path in [folder / "config.json", *sorted(folder.glob("*.safetensors"))]:
        with path.open("rb") as file:
            parts.append(file_digest(file, "sha256").hexdigest())
    return digest(*parts)[:8]


def _classes(model: str, labels: Mapping[int, str]) -> tuple[int, list[int]]:
    """Which output means entailment, and which contradiction. Models differ in their order."""
    entails = [place for place, label in labels.items() if label.lower() in _ENTAILS]
    if len(entails) != 1 or len(labels) < 2:
        raise AnnotatorError(
            "{model} is not an NLI model: its labels are {labels}, and one of them must be entailment. Try {default}.",
            model=quoted(model, 200),
            labels=quoted(", ".join(labels.values())),
            default=DEFAULT_MODEL,
        )
    return entails[0], [place for place, label in labels.items() if label.lower() in _CONTRADICTS]


@contextmanager
def _explained(model: str, *, is_folder: bool) -> Iterator[None]:
    try:
        yield
    except AnnotatorError:
        raise
    # The tokenizer and weight readers raise a bare Exception for a damaged file.
    except Exception as error:
        causes: list[BaseException] = [error]
        while cause := causes[-1].__cause__:
            causes.append(cause)
        # Transformers calls a refusal a failure to connect, so the status is read from the cause.
        statuses = {getattr(getattr(cause, "response", None), "status_code", None) for cause in causes}
        is_unreached = any(type(cause).__name__ == "LocalEntryNotFoundError" for cause in causes)
        name = quoted(model, 200)
        if statuses & {401, 403, 404}:
            raise AnnotatorError(
                "Hugging Face has no model {model} that you may download. Check the name, or give a folder.",
                model=name,
            ) from error
        if is_unreached and not is_folder:
            raise AnnotatorError(
                "Hugging Face could not be reached to download {model}. Check the network, set HF_ENDPOINT to a "
                "mirror, or download the model elsewhere and give its folder.",
                model=name,
            ) from error
        raise AnnotatorError(
            "The model {model} could not be loaded: {problem}. It needs its config, its tokenizer and safetensors "
            "weights, and no code of its own.",
            model=name,
            problem=quoted(error, 200),
        ) from error
