"""Scores the evidence finder and a suggester on public labels, beside plain baselines."""

import argparse
import math
import re
import statistics
import time
from collections import Counter

import public_sets

from annotator.assist import lexical
from annotator.assist.pointers import likeliest
from annotator.assist.sentences import sentence_spans
from annotator.model.suggestions import Span, Subject
from annotator.text.figures import unbacked_figures

CLAIM = Subject("support")
LAYOUTS = {
    "WiCE, a sentence a chunk": {"per_chunk": 1},
    "WiCE, one chunk of lines": {},
    "WiCE, one chunk, spaces": {"joiner": " "},
    "WiCE, chunks of 10, spaces": {"joiner": " ", "per_chunk": 10},
}


def tokens(text):
    """Words, and pairs of Chinese characters."""
    return re.findall(r"[a-z\d]+", text.lower()) + re.findall(r"(?=([\u3400-\u9fff]{2}))", text)


def bm25(statement, texts, context=""):
    spans = [Span(row, *span) for row, text in enumerate(texts) for span in sentence_spans(text)]
    bags = [Counter(tokens(texts[row][start:end])) for row, start, end in spans]
    holders = Counter(token for bag in bags for token in bag)
    mean, wanted = statistics.fmean(bag.total() for bag in bags), set(tokens(statement))

    def score(bag):
        norm = 1.2 * (0.25 + 0.75 * bag.total() / mean)
        return math.fsum(
            math.log((len(bags) + 1) / (holders[token] + 0.5)) * bag[token] / (bag[token] + norm)
            for token in wanted & bag.keys()
        )

    return [span for span, _ in sorted(zip(spans, bags, strict=True), key=lambda pair: -score(pair[1]))]


def word_overlap(case):
    wanted = set(tokens(case.claims[0]))
    return len(wanted.intersection(tokens(" ".join(case.chunks)))) / max(1, len(wanted))


def report_finder():
    print(f"{'Finder':28} claims   first  top 3   first, by half   BM25 first  top 3")
    sets = {name: public_sets.wice(**layout) for name, layout in LAYOUTS.items()}
    for name, examples in (sets | {"CMRC 2018, 5 passages": public_sets.cmrc()}).items():
        examples = [example for example in examples if example.marked]
        first, three = public_sets.found_shares(likeliest, examples)
        even, odd = (public_sets.found_shares(likeliest, examples[half::2])[0] for half in (0, 1))
        plain = public_sets.found_shares(bm25, examples)
        print(
            f"{name:28} {len(examples):6} {first:7.1%} {three:6.1%}   {even:6.1%} {odd:7.1%}"
            f"   {plain[0]:10.1%} {plain[1]:6.1%}"
        )


def report_support(name, guesses):
    print(
        f"\n{'Support, ' + name:18} claims  AUROC   by half       r²  mean score  supported  overlap AUROC     r²"
    )
    for title, load in public_sets.SETS.items():
        examples = load()
        labels = [example.supported for example in examples]
        scores = [guesses(example.case, [CLAIM])[CLAIM].score for example in examples]
        plain = [word_overlap(example.case) for example in examples]
        even, odd = (public_sets.auroc(scores[half::2], labels[half::2]) for half in (0, 1))
        print(
            f"{title:18} {len(labels):6} {public_sets.auroc(scores, labels):6.3f}   {even:.3f} {odd:.3f}"
            f" {statistics.correlation(scores, labels) ** 2:.3f} {statistics.fmean(scores):10.2f}"
            f" {statistics.fmean(labels):10.2f} {public_sets.auroc(plain, labels):14.3f}"
            f" {statistics.correlation(plain, labels) ** 2:6.3f}"
        )


def report_figures():
    print("\nClaims with an underlined figure: supported, the rest")
    for title, load in public_sets.SETS.items():
        underlined = {True: [], False: []}
        for case, supported, _ in load():
            underlined[supported].append(bool(unbacked_figures(case.claims[0], case.chunks)))
        print(f"{title:18}", *(f"{statistics.fmean(group):6.1%}" for group in underlined.values()))


def report_time():
    print("\nMedian ms for an unseen card (10 chunks of 600 characters, 5 claims, 3 points): finder, figures")
    for title in ("WiCE", "CiteCheck"):
        cases = [example.case for example in public_sets.SETS[title]()]
        times = []
        for first in range(0, 300, 10):
            page = " ".join(case.chunks[0] for case in cases[first : first + 30])
            chunks = [page[start : start + 600] for start in range(0, 6000, 600)]
            statements = [case.claims[0] for case in cases[first : first + 8]]
            claims, points = statements[:5], statements[5:]
            start = time.perf_counter()
            for statement, texts in [
                *((claim, chunks) for claim in claims),
                *((point, claims) for point in points),
            ]:
                likeliest(statement, texts, context=cases[first].question)
            middle = time.perf_counter()
            for claim in claims:
                unbacked_figures(claim, chunks)
            times.append((middle - start, time.perf_counter() - middle))
        print(
            f"{title:18}",
            *(f"{statistics.median(column) * 1000:6.1f}" for column in zip(*times, strict=True)),
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--with", dest="suggester", choices=["lexical", "nli"], default="lexical")
    parser.add_argument("--model", help="for nli: a Hugging Face name or a folder")
    options = parser.parse_args()
    report_finder()
    if options.suggester == "nli":
        from annotator.assist.nli import Entailment

        report_support("nli", Entailment(options.model).guesses)
    else:
        report_support("lexical", lexical.guesses)
    report_figures()
    report_time()


if __name__ == "__main__":
    main()
