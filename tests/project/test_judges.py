import json

import pytest

from annotator import AnnotatorError
from annotator.store.queue import Filter
from tests.scripted_llm import Reply, ScriptedLLM
from tests.support import chunk, command, response

KEY = "sk-0123456789abcdefghij"
PASSAGE = "Backups are kept for 35 days in two regions. Older ones are deleted each night."


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr("annotator.assist.llm.endpoint.PAUSE", 0)
    with ScriptedLLM() as server:
        yield server


def test_the_command_shows_calls_before_and_after_and_keeps_no_key(project, load, server, exported):
    load([response("q1"), response("q2")], "secret-run-name")
    command("judge", "add", "m", "--url", server.url, "--key-from", "TEST_API_KEY", project=project)
    assert "TEST_API_KEY is not set" in command("suggest", "--with", "llm", project=project).stderr
    env = {"TEST_API_KEY": KEY}
    assert "10 calls" in command("suggest", "--with", "llm", "--dry-run", project=project, env=env).stdout
    assert server.requests == []

    done = command("suggest", "--with", "llm", project=project, env=env)
    assert "To send: 10 calls" in done.stderr
    assert "Sent: 10 calls, 1,000 prompt tokens and 200 reply tokens" in done.stdout
    assert {seen.headers["authorization"] for seen in server.requests} == {f"Bearer {KEY}"}
    assert not any("secret-run-name" in seen.text or "a#1" in seen.text for seen in server.requests)
    lines = exported("suggestions")
    assert {line["source"] for line in lines} == {"llm"}
    assert {line["kind"] for line in lines} == {"support", "coverage", "evidence", "relevancy", "correctness"}
    stored = b"".join(file.read_bytes() for file in project.path.rglob("*") if file.is_file())
    assert KEY.encode() not in stored + (done.stdout + done.stderr).encode()
    assert project.audit_log()[1]["action"] == "sending"


def test_restricted_text_is_never_sent(project, load, server):
    secret = chunk("contract", f"The quokka contract. {PASSAGE}", access="legal")
    load([chunk("a", PASSAGE), secret], "corpus")
    bare = {"answer_points": [], "ground_truth_answer": "The quokka says so."}
    load(
        [
            response("open", "a", answer_points=[], ground_truth_answer="35 days."),
            response("own", "a", access="legal", **bare),
            response("row", retrieved=[{"doc_id": "contract", "chunk_id": "contract#1"}], **bare),
        ]
    )
    project.add_judge("m", server.url)
    summaries = [project.suggest("base", using="llm"), project.draft_points(), project.draft_questions()]
    assert [(each["restricted"], each["new"] > 0) for each in summaries] == [(2, True), (2, True), (1, True)]
    assert not any("quokka" in seen.text or "about own" in seen.text for seen in server.requests)


def test_a_fault_loses_no_finished_work_and_invents_no_score(project, load, server, exported):
    load([response(f"q{n}") for n in range(8)])
    project.add_judge("m", server.url)
    server.rule = lambda seen: (
        Reply("No.", 401) if len(server.requests) > 20 else Reply("?") if seen.kind == "relevancy" else None
    )
    with pytest.raises(AnnotatorError, match="refused access"):
        project.suggest("base", using="llm")
    kept = exported("suggestions")
    assert kept and "relevancy" not in {line["kind"] for line in kept}

    server.rule = lambda seen: None
    server.script(Reply(status=429), Reply(status=500))
    resumed = project.suggest("base", using="llm")
    assert (resumed["cached"], resumed["new"]) == (len(kept), 8 * 8 - len(kept))


def test_only_the_kind_whose_rubric_changed_is_judged_again(project, load, server):
    load([response()])
    project.add_judge("m", server.url)
    project.suggest("base", using="llm")
    usual = project.rubric()["support"]
    project.set_rubric("support", "Numbers must match to the digit.")
    project.suggest("base", using="llm")
    assert [(seen.kind, "to the digit" in seen.text) for seen in server.requests[5:]] == [("support", True)]
    project.set_rubric("support", " ")
    assert project.rubric()["support"] == usual


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_a_rubric_file_is_read_as_people_save_it(project, load, tmp_path, encoding):
    load([response()])
    (tmp_path / "rubric.txt").write_bytes("数字必须完全一致。\r\n单位也要一致。".encode(encoding))
    assert command("judge", "rubric", "support", tmp_path / "rubric.txt", project=project).returncode == 0
    assert project.rubric()["support"] == "数字必须完全一致。\n单位也要一致。"


def test_judges_are_averaged_and_their_disagreements_go_first(project, load, server, exported):
    load([response("q0")], "early")
    project.add_judge("one", server.url)
    project.add_judge("two", server.url)
    project.suggest("early", using="llm")
    load([response(f"q{n}") for n in range(2)])
    server.values["two", "correctness"] = "wrong"
    assert project.suggest("base", using="llm")["disagreements"] == 1

    found = {
        e["source"]: e
        for e in exported("suggestions", run="base")
        if (e["id"], e["kind"]) == ("q1", "correctness")
    }
    assert {source: each["value"] for source, each in found.items()} == {
        "llm:one": "correct",
        "llm:two": "wrong",
        "llm": None,
    }
    assert found["llm"]["score"] == pytest.approx((found["llm:one"]["score"] + found["llm:two"]["score"]) / 2)
    assert project.upcoming("base", "r1", Filter(order="disagreements"))["cards"][0]["id"] == "q1"


def test_drafted_points_count_only_once_accepted_and_stay_marked(project, load, server, exported):
    load(
        [
            {"id": "q1", "question": "How long?", "ground_truth_answer": PASSAGE},
            {"id": "q2", "question": "Where?", "evidence": [{"doc_id": "a", "quote": "In two regions."}]},
            {"id": "q3", "question": "Why?"},
        ]
    )
    before = exported("gold")
    project.add_judge("m", server.url)
    assert project.draft_points()["new"] == 2
    assert exported("gold") == before

    drafted = project.next_drafted_points()
    project.decide_points("q1", [drafted["points"][0], " "])
    project.decide_points("q2", [])
    assert [line["answer_points"] for line in exported("gold")] == [
        [{"text": drafted["points"][0], "importance": "vital", "generated": True}],
        [],
        [],
    ]
    assert (project.next_drafted_points(), project.draft_points()["asked"]) == (None, 0)


def test_drafted_questions_wait_in_the_inbox_with_their_source_as_gold(
    project, load, server, serve, exported
):
    load(
        [
            chunk("a", PASSAGE),
            chunk(
                "b", "备份每晚运行一次，并在两个地区各保存一份。超过三十五天的备份会被自动删除，无法再恢复。"
            ),
        ],
        "corpus",
    )
    project.add_judge("m", server.url)
    serve()
    for _ in range(3):  # Each passage is asked about once.
        assert command("draft", "questions", "--count", "1", project=project).returncode == 0
    assert (len(server.requests), exported("gold")) == (2, [])
    [batch] = project.inbox()
    project.decide_batch(batch["name"], "accepted")
    lines = exported("gold")
    assert sorted(line["relevant_doc_ids"] for line in lines) == [["a"], ["b"]]
    assert all(line["generated"] and all(p["generated"] for p in line["answer_points"]) for line in lines)
    assert "Backups are kept for 35 days" in json.dumps([line["evidence"] for line in lines])
