import html
import json
import random
from urllib.parse import quote

import numpy as np
import pytest

from annotator.text.copies import ProtectedText, Wording
from annotator.text.letters import HashSet

SECRET = "The severance for the chief executive is 910,000 dollars, paid in March to the office in Genève."
CHINESE = "首席执行官的离职补偿金为九十一万元，于三月份一次性支付到其个人账户。"
FOOTER = "This document belongs to the company and may not be shared outside it without written consent."
LUNCH = "Lunch is served in the canteen on the second floor, from noon until two on all working days."
PARKING = "Visitors may park behind the east wing, provided that they have registered at the front desk."


def protecting(*passages, public=(), others=()):
    return ProtectedText(
        {"hr": [Wording(passages)]},
        lambda: [Wording([text]) for text in public],
        lambda: [Wording([text]) for text in others],
    )


def is_copy(protected, text, are_quotes=True):
    return bool(protected.copies([(0, text)], are_quotes))


@pytest.mark.parametrize(
    "copy",
    [
        SECRET.upper(),
        SECRET.replace(" ", ""),
        " ".join(SECRET),
        SECRET.replace(" ", "\\n"),
        SECRET.replace(" ", "&nbsp;"),
        SECRET.replace(" ", " [2] "),
        SECRET.replace(" ", '</b> <b class="hit">'),
        " ".join(f"[{word}](https://wiki.example/{word})" for word in SECRET.split()),
        " ".join(f"**{word}**" for word in SECRET.split()),
        "".join(chr(ord(c) + 0xFEE0) if "!" <= c <= "~" else c for c in SECRET),
        "in March to the o\ufb03ce in Gene\u0300ve",
        f"{LUNCH} As they say, severance for the chief executive is 910,000 dollars! {PARKING}",
        html.escape(SECRET.replace(" ", '</b>&nbsp;<b class="hit">')),
        quote(SECRET),
        quote(CHINESE),
        "\n".join(CHINESE),
        json.dumps({"text": "\0" + CHINESE}),
        f"据悉，{CHINESE[2:19]}。",
        "\0\ud83d" + SECRET,
    ],
)
def test_a_copy_is_found_whatever_its_case_spacing_or_markup(copy):
    assert is_copy(protecting(SECRET, CHINESE), copy)


@pytest.mark.parametrize(
    "text", ["", "…", LUNCH, f"Ask the chief executive. {LUNCH}", f"食堂在二楼，{CHINESE[:15]}不在此列。"]
)
def test_a_few_shared_words_make_no_copy(text):
    assert not is_copy(protecting(SECRET, CHINESE), text)


def test_neighbouring_texts_are_matched_apart():
    halves = [LUNCH + SECRET[:25], SECRET[25:50] + PARKING, SECRET]
    assert protecting(SECRET).copies(enumerate(halves), False) == {2: {frozenset(["hr"])}}


@pytest.mark.parametrize("overlap", [0, 10])
def test_a_copy_may_span_two_passages(overlap):
    protected = protecting(LUNCH + SECRET[: 25 + overlap], SECRET[25:50] + PARKING)
    assert is_copy(protected, f"Well. {SECRET[:50]} Really.", are_quotes=False)


def test_a_copy_is_found_anywhere_in_a_very_long_text():
    protected, filler = protecting(SECRET), "x" * 39_970
    assert is_copy(protected, f"{filler} {SECRET[:45]} {filler}")
    assert is_copy(protecting(f"{filler} {SECRET} {filler}"), f"Well. {SECRET[:45]} Really.")


def test_a_footer_that_a_public_document_holds_protects_nothing():
    protected = protecting(f"{SECRET} Thank you. {FOOTER}", public=[f"{LUNCH} {FOOTER}"])
    assert not is_copy(protected, FOOTER)
    assert not is_copy(protected, "without written consent")
    assert not is_copy(protected, f"{PARKING} We will tell you. {FOOTER}")
    assert is_copy(protected, SECRET)


def test_a_few_letters_that_a_system_adds_after_a_public_footer_protect_nothing():
    protected = protecting(f"{SECRET} {FOOTER} Source: wiki", public=[f"{LUNCH} {FOOTER}"])
    assert not is_copy(protected, f"{PARKING} {FOOTER} Source: wiki")


def test_a_figure_that_ends_a_document_of_the_corpus_is_protected():
    wordings = {"hr": [Wording([f"{SECRET} {FOOTER} 910"], is_current=True)]}
    assert is_copy(ProtectedText(wordings, lambda: [Wording([f"{FOOTER} 55"])]), f"{LUNCH} {FOOTER} 910")


@pytest.mark.parametrize("template", ["{} " + FOOTER, FOOTER + " {}", LUNCH + " {} " + FOOTER])
def test_a_public_template_with_another_figure_is_protected(template):
    protected = protecting(template.format("910"), public=[template.format("55")])
    assert is_copy(protected, template.format("910"))
    assert not is_copy(protected, template.format("55"))


def test_text_that_two_other_documents_hold_beside_their_own_is_public():
    secret, with_footer = f"{SECRET} {FOOTER}", [f"{LUNCH} {FOOTER}", f"{PARKING} {FOOTER}"]
    assert not is_copy(protecting(secret, others=with_footer), FOOTER)
    assert not is_copy(protecting(secret, others=with_footer), "without written consent")
    assert is_copy(protecting(secret, others=with_footer[:1]), FOOTER)
    assert is_copy(protecting(secret, others=[secret, f"Pay policy: {secret}"]), SECRET)


def test_only_the_corpus_makes_public_what_the_corpus_holds():
    others = [Wording([f"{LUNCH} {SECRET}"]), Wording([f"{PARKING} {SECRET}"])]
    protected = ProtectedText({"hr": [Wording([SECRET], is_current=True)]}, others=lambda: others)
    assert is_copy(protected, SECRET) and is_copy(protected, "910,000 dollars")


def test_a_short_quote_is_a_copy_if_only_a_protected_text_holds_it():
    protected = protecting(SECRET, CHINESE, public=["Ask the chief executive."])
    assert is_copy(protected, "910,000 dollars") and is_copy(protected, "九十一万元，于")
    assert not is_copy(protected, "910,000 dollars", are_quotes=False)
    assert not is_copy(protected, "the chief executive")
    assert not is_copy(protected, "in March")


def test_a_short_passage_is_found_whole():
    protected = protecting(
        "The code is ZEBRA.", "PIN 4471", "Opening hours", public=["See our opening hours."]
    )
    assert is_copy(protected, f"{LUNCH} the code is zebra", are_quotes=False)
    assert is_copy(protected, "pin: 4471")
    assert not is_copy(protected, f"{LUNCH} The code is LION.")
    assert not is_copy(protected, "Opening hours")


def test_a_short_title_is_not_looked_for_in_other_texts():
    protected = ProtectedText({"hr": [Wording([SECRET], ["General provisions", PARKING])]})
    assert not is_copy(protected, f"General provisions. {LUNCH}")
    assert is_copy(protected, PARKING)


def test_each_stretch_names_all_who_hold_it():
    protected = ProtectedText({"hr": [Wording([SECRET, FOOTER])], "legal": [Wording([LUNCH, FOOTER])]})
    assert protected.copies(enumerate([FOOTER, f"{SECRET} {PARKING} {LUNCH}"]), True) == {
        0: {frozenset(["hr", "legal"])},
        1: {frozenset(["hr"]), frozenset(["legal"])},
    }


@pytest.mark.parametrize("size", [0, 1, 7, 5000])
def test_a_hash_set_agrees_with_a_set(size):
    chance = random.Random(size)
    members = [chance.getrandbits(64) for _ in range(size)]
    asked = [*members[::2], *members[:3], 0, 2**64 - 1, *(chance.getrandbits(64) for _ in range(5000))]
    hashes = HashSet([np.array(members * 2, np.uint64)])
    positions, places = hashes.find(np.array(asked, np.uint64))
    assert sorted(positions) == [place for place, each in enumerate(asked) if each in members]
    assert hashes.hashes[places].tolist() == [asked[position] for position in positions]
