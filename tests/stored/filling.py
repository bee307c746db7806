"""A small project with something in every table and setting. Its text was written by a model."""

from annotator.store.listing import Selection
from tests.scripted_llm import ScriptedLLM
from tests.support import label, write_lines

# For each topic: the document, its title, its two sentences, the question and its point.
TOPICS = {
    "backups": (
        *(
            "ops-1",
            "Backups",
            "Backups are kept for 35 days in two regions.",
            "Older ones are deleted each night.",
        ),
        *("How long are backups kept?", "35 days"),
    ),
    "refunds": (
        *(
            "售后-2",
            "退款",
            "退款在收到退货后七个工作日内原路退回。",
            "运费由买家承担，质量问题除外，详情请咨询𠮷田客服。",
        ),
        *("退款要等多久？", "七个工作日"),
    ),
    "contracts": (
        *("legal-3", "Contracts", "A contract renews itself every twelve months.", "Notice takes 30 days."),
        *("When does a contract renew?", "Every twelve months"),
    ),
}


def fill(project, folder, text=str):
    """Every id, name and text goes through `text` on its way in."""
    with project:
        _import(project, folder, text)
        _staff(project, text)
        _label(project, folder, text)
        _use_the_card(project, text)
        _edit(project, text)
        _assist(project, text)


def _import(project, folder, text):
    corpus, questions, old, new = [], [], [], []
    for topic, parts in TOPICS.items():
        doc, title, first, second, question, point = map(text, parts)
        passage = {"doc_id": doc, "chunk_id": text(f"{topic}#1"), "title": title, "text": f"{first} {second}"}
        other = {"doc_id": text("menu"), "chunk_id": text("menu#1"), "text": text("Lunch is at noon.")}
        corpus.append(
            passage | {"version": text("v2"), "access": text("legal") if topic == "contracts" else None}
        )
        questions.append(
            {
                "id": text(topic),
                "question": question,
                "history": [{"role": text("user"), "content": text("Hello, 你好")}],
                "answer_points": [point],
                "ground_truth_answer": first,
                "evidence": [{"doc_id": doc, "quote": first}],
                "expected_keywords": [point],
                **{field: text(f"a {field}") for field in ("type", "category", "difficulty", "source")},
                text("team"): text("运维"),
            }
        )
        common = {
            "id": text(topic),
            "latency_ms": 840,
            "rewritten_query": title,
            text("region"): text("east"),
        }
        common |= {"tool_scores": {text("tool:faithfulness"): 0.5}, "dropped_by_rerank": [other]}
        old.append(
            {**common, "answer": first + " [1]", "claims": [first + " [1]"], "retrieved": [passage, other]}
        )
        new.append({**common, "answer": second, "claims": [second], "retrieved": [other]})
    new[-1] |= {"error": text("Timed out")}
    corpus.append({"doc_id": text("draft"), "text": text("An unsigned offer."), "access": text("legal")})
    corpus.append(
        {
            "doc_id": text("hours"),
            "text": text("The help desk is open from nine to five on each working day."),
        }
    )
    questions.append(
        {
            "id": text("open"),
            "question": text("Who signs?"),
            "ground_truth_answer": text("The director signs."),
        }
    )
    questions[-1] |= {"relevant_doc_ids": [text("draft")]}
    questions.append(
        {"id": text("bare"), "question": text("几点开门？"), "ground_truth_answer": text("早上九点开门。")}
    )
    logs = [{"query": text("Can I pay by card?"), "answer": text("No idea."), "feedback": "thumbs_down"}]

    def load(name, rows, **options):
        project.import_files(write_lines(folder / f"{name}.jsonl", rows), **options)

    load("corpus", [corpus[0] | {"text": text("An earlier wording.")}])
    load("corpus", corpus)
    load("questions", questions)
    project.freeze(text("v1"))
    load("logs", logs, kind="logs", run=text("traffic"), config={"git_commit": None})
    for name, rows in (("old", old), ("new", new)):
        config = {"git_commit": text("0a1b2c3"), "index_version": text(name), text("prompt"): text(name)}
        load(name, rows, run=text(name), config=config)
    unnamed = [{"text": corpus[1]["text"]}, {"chunk_id": corpus[0]["chunk_id"]}]
    restricted = {"doc_id": corpus[2]["doc_id"], "text": text("A contract may be ended by a signed letter.")}
    load("gone", [new[0] | {"retrieved": [restricted]}], run=text("trial"), config={"git_commit": None})
    gold = {"id": text("by id"), "question": text("Where?"), "relevant_chunk_ids": [corpus[0]["chunk_id"]]}
    load("ids", [gold | {"retrieved": unnamed}], run=text("ids"), config={"git_commit": None})
    note = label("note", text("Made on a run that is deleted."), id_=text("backups"), run=text("trial"))
    load("note", [note | {"reviewer": text("李明"), "labelled_by": "model"}])
    project.rename_run(text("trial"), text("gone"))
    offer = {"doc_id": text("files/draft"), "text": text("An unsigned offer.")}
    load(
        "offer", [{"id": text("open"), "retrieved": [offer]}], run=text("offer"), config={"git_commit": None}
    )
    project.delete_run(text("gone"))
    project.set_baseline(text("old"))
    project.purge(document=text("draft"), confirm=True)
    project.purge(run=text("offer"), confirm=True)


def _staff(project, text):
    project.set_address("http://127.0.0.1:8501/")
    project.add_user(text("Ann"), groups=[text("legal")], email=text("ann@example.com"))
    project.add_user(text("李明"))
    project.add_user(text("Vic"), role="viewer")
    project.set_guidelines(text("Read every chunk. 请读完每一段。"))
    project.add_queue(text("first pass"), text("new"), [text("Ann"), text("李明")], share=0.5)
    project.set_thresholds({next(iter(project.thresholds())): 0.5})
    project.set_targets("type", {text("a type"): 0.5})
    project.rename_cause("incomplete", text("Left something out"))


def _label(project, folder, text):
    rows, cause = [], project.add_cause(text("Wrong tone"))
    for topic, parts in TOPICS.items():
        _, _, first, second, _, point = map(text, parts)
        marks = {
            "old": [
                ("answerable", "yes"),
                ("evidence", "relevant", text(f"{topic}#1")),
                ("evidence", "irrelevant", text("menu#1")),
                ("support", "supported", first + " [1]"),
                ("citation", "right", first + " [1]"),
                ("coverage", "covered", point),
                ("correctness", "correct"),
                ("task_completed", "yes"),
            ],
            "new": [
                ("support", "unsupported", second),
                ("coverage", "missing", point),
                ("cause", "yes", cause),
                ("note", text("Answers another question. 答非所问。")),
                ("preference", "worse", text("old")),
            ],
        }
        for run, own in marks.items():
            for mark in (*own, ("refusal", "answered"), ("relevancy", "on_topic")):
                rows += [
                    label(*mark, id_=text(topic), run=text(run), reviewer=text(name), labelled_by="model")
                    for name in ("Ann", "李明")
                ]
    rows[-1] |= {"value": "partial"}
    rows.append(rows[-2] | {"reviewer": "owner", "adjudication": True})
    project.import_files(write_lines(folder / "labels.jsonl", rows))


def _use_the_card(project, text):
    events = [
        {"type": "open"},
        {"type": "label", "kind": "note", "value": text("A first thought")},
        {"type": "label", "kind": "note", "value": None},
        {"type": "point", "value": {"text": text("In two regions"), "importance": "okay"}},
        {"type": "tag", "field": "regression", "value": True},
        {"type": "flag"},
        {"type": "spend", "seconds": 12.5},
    ]
    place = {"run": text("new"), "id": text("backups")}
    sent = [{**event, **place, "sequence": number} for number, event in enumerate(events, 1)]
    assert project.save(text("Ann"), text("tab"), sent)["refused"] == []


def _edit(project, text):
    project.edit_question(text("refunds"), {"question": text("退款需要等多久？")}, same_meaning=True)
    project.add_gold(text("bare"), {"doc_id": text("hours"), "quote": text("from nine to five")})
    project.tag(Selection(), text("audience"), text("customers"), reviewer=text("Ann"))
    project.add_question({"id": text("written"), "question": text("Is there a trial?"), "answerable": False})
    project.split(holdout=0.3)
    project.freeze(text("第二版"))


def _assist(project, text):
    project.suggest(text("old"))
    project.set_rubric("support", text("Be strict about numbers."))
    project.show_verdicts(True)
    with ScriptedLLM() as model:
        project.add_judge(text("judge"), model.url)
        project.suggest(text("new"), using="llm")
        assert project.draft_points()["new"]
        assert project.draft_questions(1)["new"]
