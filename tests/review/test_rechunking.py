import json
import random
import uuid

import pytest

from annotator.store.queue import Filter
from tests.support import copied, label

TEXT = (
    "Backups run nightly at one. They are kept for 35 days, in two regions. Restores need an approval first."
)
QUOTE = "kept for 35 days"


def run_of(*texts, doc="ops", **fields):
    rows = [{"doc_id": doc, "chunk_id": f"c{n}", "text": text} for n, text in enumerate(texts)]
    return [{"id": "q1", "question": "How long?", "retrieved": rows, **fields}]


def recall(project, run=None, k=5):
    estimate = project.metrics(run, k=[k])["metrics"][f"chunk_recall@{k}"]
    return estimate.get("bounds", estimate["value"])


@pytest.mark.parametrize(
    ("texts", "k", "expected"),
    [
        (["They are kept\nfor  35 da\nys, in two"], 1, 1),
        ([TEXT[:45], "Other.", TEXT[45:]], 3, 1),
        ([TEXT[:45], "Other.", TEXT[45:]], 2, 0),
        ([TEXT[:45]], 5, 0),
        ([TEXT.replace("35", "60")], 5, 0),
    ],
)
def test_a_quote_is_found_when_the_top_rows_cover_it(project, load, texts, k, expected):
    load(run_of(*texts, evidence=[{"doc_id": "ops", "quote": QUOTE}]))
    assert recall(project, k=k) == expected


def test_another_documents_words_do_not_count(project, load):
    load([{"doc_id": name, "text": TEXT} for name in ("ops", "other")], "corpus")
    load(run_of(TEXT, doc="other", evidence=[{"doc_id": "ops", "quote": QUOTE}]))
    assert recall(project) == 0


def test_the_gold_text_is_found_whatever_its_document_is_called(project, load):
    load(run_of(TEXT, doc="7f3a", evidence=[{"doc_id": "ops", "quote": QUOTE}]))
    assert project.scores().loc["q1", ["recall@1", "chunk_recall@1"]].tolist() == [1, 1]


@pytest.mark.parametrize("how", ["relevant", "irrelevant", "narrowed"])
def test_a_partly_covered_chunk_is_unresolved_until_a_person_looks(project, load, how):
    load(run_of(TEXT))
    load([label("evidence", "relevant", "c0")], "labels")
    load(run_of(TEXT[28:70]), "small")
    assert recall(project) == [0, 1]
    assert project.metrics()["counts"]["unresolved"] == 1
    if how == "narrowed":
        project.add_gold("q1", {"doc_id": "ops", "quote": QUOTE})
    else:
        load([label("evidence", how, "c0", run="small")], "more")
    assert recall(project) == (how != "irrelevant")


def test_gold_outlives_its_id_and_a_reused_id_does_not_match(project, load):
    load(run_of("Intro.", TEXT, relevant_chunk_ids=["c1"]))
    load(run_of("Intro. " + TEXT), "renumbered")
    load(run_of("Intro.", "Passwords expire."), "reused")
    assert [recall(project, run) for run in ("base", "renumbered", "reused")] == [1, 1, 0]


def test_a_quote_that_is_gone_is_stale_and_no_miss(project, load, tmp_path):
    load([{"doc_id": "ops", "text": TEXT, "version": "1"}], "corpus")
    load(run_of(TEXT, evidence=[{"doc_id": "ops", "quote": QUOTE}]))
    load([{"doc_id": "ops", "text": TEXT.replace("35", "60"), "version": "2"}], "corpus")
    load(run_of("Restores need an approval first."), "later")
    assert (recall(project, "base"), recall(project, "later")) == (None, None)
    assert project.metrics()["counts"]["stale"] == 1
    [card] = project.upcoming("later", "r1", Filter("gold"))["cards"]
    assert (card["gold"][0]["state"], card["gold"][0]["version"]) == ("stale", "2")
    assert "stale_gold" in [finding["check"] for finding in project.audit()["findings"]]
    load([label("answerable", "yes", run="later")], "labels")
    assert copied(project, ["later"], tmp_path / "copy").metrics() == project.metrics()


def test_a_gold_id_is_unresolved_in_its_document_when_a_run_drops_its_chunk_ids(project, load):
    lines = run_of(TEXT, relevant_chunk_ids=["ops#7"])
    del lines[0]["retrieved"][0]["chunk_id"]
    load(lines)
    assert recall(project) == [0, 1]


def test_a_stale_mark_stays_for_its_run_and_leaves_a_named_document_gold(project, load):
    load([{"doc_id": "ops", "text": TEXT}], "corpus")
    load(run_of(TEXT, relevant_doc_ids=["ops"]))
    load([label("evidence", "relevant", "c0")], "labels")
    load(
        [
            {"doc_id": "ops", "text": TEXT.replace("35", "60")},
            {"doc_id": "other", "text": "Passwords expire."},
        ],
        "corpus",
    )
    load(run_of("Passwords expire.", doc="other"), "later")
    assert (recall(project, "base"), recall(project, "later")) == (1, None)
    found = project.compare("base", "later")
    assert found["metrics"]["recall@5"]["delta"] == -1
    assert any("gone from its document" in note for note in found["notes"])


def test_labels_on_the_corpus_text_do_not_carry_to_other_text_under_its_id(project, load):
    def corpus(*texts):
        load([{"doc_id": "ops", "chunk_id": f"c{n}", "text": text} for n, text in enumerate(texts)], "corpus")

    def values(run):
        [card] = project.cards(run, ["q1"], "r1")
        return [each["value"] for each in card["judgements"] if each["kind"] in ("evidence", "support")]

    corpus(TEXT, "Passwords expire.")
    load(run_of("", "", answer="35 days."))
    marks = [
        ("evidence", "relevant", "c0"),
        ("evidence", "irrelevant", "c1"),
        ("support", "supported", "35 days."),
    ]
    load([label(*mark) for mark in marks], "labels")
    load(run_of("", "", answer="35 days."), "later")
    assert values("later") == values("base") == ["relevant", "irrelevant", "supported"]
    corpus("The office closes at six.", "Passwords expire.")
    load(run_of("", "", answer="35 days."), "revised")
    assert values("revised") == [None, "irrelevant", None]
    load([label("evidence", "irrelevant", "c0", run="revised")], "more")
    corpus(TEXT, "Passwords expire.")
    load(run_of("", "", answer="35 days."), "reverted")
    assert values("reverted") == values("later") == values("base") == ["relevant", "irrelevant", "supported"]


def test_a_run_of_ids_keeps_its_text_when_the_corpus_is_cut_anew(project, load):
    def corpus(*texts):
        return load(
            [{"doc_id": "ops", "chunk_id": f"c{n}", "text": t} for n, t in enumerate(texts)], "corpus"
        )

    def run(id_):
        return [
            {
                "id": "q1",
                "question": "How long?",
                "relevant_chunk_ids": ["c0"],
                "retrieved": [{"chunk_id": id_}],
            }
        ]

    corpus(TEXT)
    load(run("c0"), "old")
    corpus("A new first paragraph.", TEXT)
    load(run("c1"), "new")
    assert project.set_chunking("old") == 1  # The lines of both runs give the same gold id.
    assert [project.scores(name)["chunk_recall@5"].tolist() for name in ("old", "new")] == [[1], [1]]
    assert load(run("c0"), "old")["unchanged_runs"] == ["old"]


def covered(span, rows):
    return set(range(*span)) <= {place for row in rows for place in range(*row)}


@pytest.mark.parametrize("marking", ["selected", "whole chunk"])
def test_cmrc_under_three_other_chunkings(project, load, public_data, marking):
    """The truth comes from the character offsets that the data set's annotators marked."""
    data = json.loads((public_data / "cmrc2018" / "cmrc2018_trial.json").read_text(encoding="utf-8"))["data"]
    paragraphs = [paragraph for entry in data for paragraph in entry["paragraphs"]]
    generator, cases = random.Random(3), {}

    def chunks(text, size, step):
        return [(start, min(start + size, len(text))) for start in range(0, len(text), step)]

    def line(id_, doc, text, rows, name):
        retrieved = [
            {"doc_id": doc, "chunk_id": f"{name}{a}", "text": text[a:b]} for a, b in rows if text[a:b].strip()
        ]
        return {"id": id_, "question": id_, "retrieved": retrieved}

    for paragraph in paragraphs:
        text = paragraph["context"]
        for qa in paragraph["qas"]:
            start = qa["answers"][0]["answer_start"]
            answer = start, start + len(qa["answers"][0]["text"])
            holder = next((c for c in chunks(text, 200, 100) if c[0] <= start and answer[1] <= c[1]), None)
            if holder and start >= 0:
                cases[qa["id"]] = paragraph["id"], text, holder, answer
    with project:
        load([{"doc_id": p["id"], "text": p["context"]} for p in paragraphs], "corpus")
        first = [line(id_, doc, text, [holder], "m") for id_, (doc, text, holder, _) in cases.items()]
        if marking == "selected":
            for each, (doc, text, (low, high), (a, b)) in zip(first, cases.values(), strict=True):
                context = {"before": text[max(low, a - 24) : a], "after": text[b : min(high, b + 24)]}
                each["evidence"] = [{"doc_id": doc, "quote": text[a:b], **context}]
        load(first)
        if marking == "whole chunk":
            load(
                [label("evidence", "relevant", x["retrieved"][0]["chunk_id"], x["id"]) for x in first],
                "labels",
            )
        for size, step in ((60, 60), (150, 120), (400, 400)):
            rankings = {}
            for id_, (_, text, _, _) in cases.items():
                rows = chunks(text, size, step)
                rankings[id_] = generator.sample(rows, min(len(rows), generator.randint(1, 5)))
            load([line(id_, *cases[id_][:2], rows, "n") for id_, rows in rankings.items()], f"size{size}")
            scores = project.scores(k=[5])["chunk_recall@5"]
            queued = {
                id_
                for (id_,) in project.db.rows(
                    "SELECT question_id FROM scores.facts WHERE unresolved AND run = ?", [f"size{size}"]
                )
            }
            wrong = []
            for id_, (_, text, holder, answer) in cases.items():
                span, rows = answer if marking == "selected" else holder, rankings[id_]
                is_hit = covered(span, rows + [(i, i + 1) for i in range(*span) if text[i].isspace()])
                is_open = (
                    marking != "selected" and not is_hit and any(a < span[1] and b > span[0] for a, b in rows)
                )
                if (scores[id_], id_ in queued) != (is_hit, is_open):
                    wrong.append(id_)
            assert len(cases) > 950
            assert len(wrong) <= len(cases) / 100
            assert set(wrong) <= queued


def on_card(project, reviewer, *events):
    sent = [{"run": "base", "id": "q1", "sequence": n, **event} for n, event in enumerate(events, 1)]
    assert project.save(reviewer, uuid.uuid4().hex, sent)["refused"] == []


def test_taking_gold_back_leaves_a_colleagues_and_nothing_to_restore(project, load, exported):
    load(run_of(TEXT))
    added = {
        "type": "gold",
        "evidence": {"doc_id": "ops", "chunk_id": "c0", "quote": TEXT, "whole_chunk": True},
    }
    withdrawn = added | {"present": "withdrawn"}
    on_card(project, "r1", added)
    on_card(project, "r2", added, withdrawn)
    assert len(exported("gold")[0]["evidence"]) == 1
    mark = {"type": "label", "kind": "evidence", "target": "c0"}
    on_card(project, "r1", withdrawn, mark | {"value": "relevant"}, mark | {"value": None})
    assert exported("gold")[0]["evidence"] == []


def test_a_quote_follows_the_verdict_on_the_chunk_that_it_was_selected_in(project, load):
    load(run_of(TEXT, "Other.", answerable=True))
    selected = {"doc_id": "ops", "chunk_id": "c0", "quote": QUOTE, "from_run": True}
    on_card(project, "r1", {"type": "gold", "evidence": selected})
    load([label("evidence", "relevant", "c0"), label("evidence", "irrelevant", "c1")], "first")
    assert recall(project) == 1
    load([label("evidence", "irrelevant", "c0", reviewer="r2")], "second")
    assert (recall(project), project.metrics()["counts"]["disputed"]) == (None, 1)
    load([label("evidence", "irrelevant", "c0", reviewer="owner", adjudication=True)], "decided")
    assert recall(project) == 0


def test_a_chunk_marked_before_the_corpus_came_is_found_after_it_is_cut_anew(project, load):
    def corpus(*texts):
        load([{"doc_id": "ops", "chunk_id": f"c{n}", "text": t} for n, t in enumerate(texts)], "corpus")

    load([{"id": "q1", "question": "How long?", "retrieved": [{"chunk_id": "c0"}]}])
    load([label("evidence", "relevant", "c0")], "labels")
    corpus(TEXT)
    corpus("A new first paragraph.", TEXT)
    load([{"id": "q1", "retrieved": [{"chunk_id": "c0"}, {"chunk_id": "c1"}]}], "new")
    assert project.scores("new")["chunk_mrr"].tolist() == [0.5]
