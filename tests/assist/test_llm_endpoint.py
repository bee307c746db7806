import logging
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from email.utils import formatdate

import pytest

from annotator.assist.llm import endpoint as module
from annotator.assist.llm.address import check_judge, is_loopback
from annotator.assist.llm.drafting import draft_points
from annotator.assist.llm.endpoint import Endpoint
from annotator.assist.llm.usage import Usage, estimate_tokens
from annotator.model.messages import AnnotatorError
from annotator.model.suggestions import Judge
from tests.scripted_llm import Reply, ScriptedLLM

KEY = "sk-made-up-0123456789abcdef"
POINT = "Backups are kept for 35 days."


@pytest.fixture
def server():
    with ScriptedLLM() as server:
        yield server


@pytest.fixture
def waits(monkeypatch):
    waits = []
    monkeypatch.setattr(Endpoint, "_wait", lambda self, seconds: waits.append(seconds))
    return waits


@pytest.fixture
def connect(server, waits, monkeypatch):
    monkeypatch.setenv("TEST_API_KEY", KEY)
    with ExitStack() as stack:
        yield lambda variable=None, url=server.url, **options: stack.enter_context(
            closing(Endpoint(Judge("model", url, variable), Usage(), **options))
        )


def ask(endpoint, source=POINT):
    return draft_points(endpoint, "How long?", [source])


@pytest.mark.parametrize(
    "judge",
    [
        *(
            Judge("model", url)
            for url in (
                *("", KEY, "localhost:11434", "ftp://localhost", "http://", "http://[::1", "http://a..b"),
                *(f"http://me:{KEY}@localhost", f"http://localhost/v1?key={KEY}", f"http://localhost/#{KEY}"),
                *(f"http://localhost:{KEY}", "http://local\nhost"),
            )
        ),
        *(
            Judge("model", "http://localhost", name)
            for name in (KEY, "", "HOME", "$A_API_KEY", "A_API_KEY\n")
        ),
        Judge(" ", "http://localhost"),
    ],
)
def test_a_judge_that_could_hold_a_key_is_refused_without_an_echo(judge):
    with pytest.raises(AnnotatorError) as caught:
        check_judge(judge)
    assert KEY not in "".join(traceback.format_exception(caught.value))


def test_loopback_is_known_by_its_many_spellings():
    for host in ("localhost:11434", "LOCALHOST.", "127.0.0.2", "127.1", "[::1]:80", "0.0.0.0:8000"):
        check_judge(Judge("qwen3:8b", f"http://{host}/v1", "QWEN_API_KEY"))
        assert is_loopback(f"http://{host}/v1")
    assert not any(
        is_loopback(f"https://{host}") for host in ("localhost.example", "127.example", "192.0.2.1")
    )


@pytest.mark.parametrize("variable", [None, "TEST_API_KEY"])
def test_only_the_named_variable_is_taken_from_the_environment(server, connect, monkeypatch, variable):
    with ScriptedLLM() as other:
        for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
            monkeypatch.setenv(f"OPENAI_{name}", "ambient")
        monkeypatch.setenv(
            "OPENAI_CUSTOM_HEADERS", "X-A: ambient\nAuthorization: ambient\nUser-Agent: ambient"
        )
        for name in ("OPENAI_BASE_URL", "HTTP_PROXY", "http_proxy", "ALL_PROXY"):
            monkeypatch.setenv(name, other.url)
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        assert ask(connect(variable)) == [POINT]
    [seen] = server.requests
    assert not other.requests and "ambient" not in repr(seen)
    assert seen.path == "/v1/chat/completions"
    assert seen.headers.get("authorization") == (variable and f"Bearer {KEY}")


@pytest.mark.parametrize("value", [None, " ", f"{KEY}\nmore", f"{KEY}密"])
def test_a_missing_key_stops_before_any_call(connect, monkeypatch, value):
    if value:
        monkeypatch.setenv("ABSENT_API_KEY", value)
    with pytest.raises(AnnotatorError, match="ABSENT_API_KEY is not set"):
        connect("ABSENT_API_KEY")


def test_a_redirect_is_not_followed(server, connect):
    with ScriptedLLM() as other, pytest.raises(AnnotatorError, match="HTTP 307"):
        server.script(Reply(status=307, headers={"Location": f"{other.url}/chat/completions"}))
        ask(connect("TEST_API_KEY"))
    assert not other.requests


@pytest.mark.parametrize(
    ("status", "said", "cause"),
    [
        (401, "Incorrect key", "refused access"),
        (403, "No", "refused access"),
        (404, "model not found", "does not serve model"),
        (402, "Insufficient Balance", "quota"),
        (400, "Arrearage", "quota"),
    ],
)
def test_a_lasting_fault_stops_every_call_and_hides_the_key(server, connect, caplog, status, said, cause):
    caplog.set_level(logging.DEBUG)
    server.script(Reply(f"{said}: '{KEY}' {KEY[:12]}… sk-***cdef", status))
    endpoint = connect("TEST_API_KEY")
    for _ in range(2):
        with pytest.raises(AnnotatorError, match=f"{cause}.*{said}") as caught:
            ask(endpoint)
    shown = "".join(traceback.format_exception(caught.value)) + caplog.text
    assert "made-up" not in shown and "cdef" not in shown
    assert len(server.requests) == 1


def test_a_key_in_a_reply_is_not_kept(server, connect):
    server.script(Reply({"points": [f"It is {KEY}"]}))
    assert ask(connect("TEST_API_KEY")) == ["It is [key]"]


def test_no_connection_is_named(connect):
    with ScriptedLLM() as gone:
        endpoint = connect(url=gone.url)
    with pytest.raises(AnnotatorError, match="Cannot connect"):
        ask(endpoint)


def test_passing_faults_are_waited_out(server, connect, waits):
    told = ("7", formatdate(0, usegmt=True), "soon")
    server.script(*(Reply("insufficient_quota", 429, {"Retry-After": wait}) for wait in told))
    endpoint = connect()
    assert ask(endpoint) == [POINT]
    assert waits[:2] == [7, 0] and 4 <= waits[2] <= 5
    server.script(Reply(status=503), Reply(drop=True))
    assert ask(endpoint) == [POINT]
    assert endpoint.usage == Usage(calls=7, prompt_tokens=200, completion_tokens=40)


def test_a_time_out_is_retried_and_then_fails_only_its_call(server, connect):
    server.rule = lambda seen: Reply(hang=True)
    endpoint = connect(timeout=0.3)
    assert ask(endpoint) is None
    assert endpoint.usage == Usage(calls=3, failed_calls=1)


@pytest.mark.parametrize(("wait", "calls"), [("0", 7), ("86400", 1)])
def test_a_limit_that_does_not_lift_stops_the_run(server, connect, wait, calls):
    server.rule = lambda seen: Reply(status=429, headers={"Retry-After": wait})
    with pytest.raises(AnnotatorError, match="quota or rate limit"):
        ask(connect())
    assert len(server.requests) == calls


def test_a_malformed_reply_is_asked_for_once_more(server, connect):
    server.script(Reply("Sure!"), Reply(), Reply(""), Reply('{"points": ["cut'))
    endpoint = connect()
    assert (ask(endpoint), ask(endpoint)) == ([POINT], None)
    assert server.requests[0].text != server.requests[1].text
    assert endpoint.usage.as_dict() == {
        "calls": 4,
        "prompt_tokens": 400,
        "completion_tokens": 80,
        "bad_replies": 3,
        "failed_calls": 1,
    }


@pytest.mark.parametrize(
    "reply", [Reply(status=500), Reply(raw="<html>"), Reply(raw='{"choices": []}'), Reply("No.")]
)
def test_only_failures_in_a_row_stop_the_run(server, connect, monkeypatch, reply):
    monkeypatch.setattr(module, "MOST_FAILURES", 2)
    monkeypatch.setattr(module, "MOST_UNUSABLE", 2)
    server.rule = lambda seen: None if POINT in seen.text else reply
    endpoint = connect()
    assert [ask(endpoint, source) for source in ("Bad.", POINT, "Bad.")] == [None, [POINT], None]
    with pytest.raises(AnnotatorError, match="2 calls in a row"):
        ask(endpoint, "Bad.")


@pytest.mark.parametrize(
    "reply",
    [
        Reply("This model's maximum context length is 4096 tokens.", 400),
        Reply("request (9000 tokens) exceeds the available context size (4096 tokens)", 400),
        Reply("Range of input length should be [1, 30720]", 400),
        Reply("data_inspection_failed", 400),
        Reply(status=413),
        Reply(prompt_tokens=4096),
    ],
)
def test_a_long_or_filtered_text_fails_only_its_call(server, connect, reply):
    count = module.MOST_FAILURES + 1
    server.script(*[reply] * count)
    endpoint = connect()
    assert [ask(endpoint, POINT * 1000) for _ in range(count)] == [None] * count
    assert ask(endpoint) == [POINT]
    assert (endpoint.usage.calls, endpoint.usage.failed_calls) == (count + 1, count)


@pytest.mark.parametrize(
    ("complaints", "form", "others"),
    [
        ([], "json_schema", {"temperature"}),
        (["This response_format type is unavailable now"], "json_object", {"temperature"}),
        (["'temperature' does not support 0"], "json_schema", set()),
        (["No schemas", "Json mode is not supported"], None, {"temperature"}),
        (["Bad request"] * 3, None, set()),
        (
            ["parameter.enable_thinking must be set to false"],
            "json_schema",
            {"temperature", "enable_thinking"},
        ),
    ],
)
def test_options_follow_the_servers_complaints(server, connect, complaints, form, others):
    server.script(*(Reply(complaint, 400) for complaint in complaints))
    endpoint = connect()
    assert ask(endpoint) == ask(endpoint) == [POINT]
    accepted, following = (seen.body for seen in server.requests[len(complaints) :])
    assert accepted == following
    assert accepted.pop("response_format", {}).get("type") == form
    assert set(accepted) == {"model", "messages", *others}


def test_options_stay_when_dropping_them_did_not_help(server, connect):
    server.script(*[Reply(status=400)] * 4)
    endpoint = connect()
    assert (ask(endpoint), ask(endpoint)) == (None, [POINT])
    assert server.requests[-1].body == server.requests[0].body


def test_threads_share_an_endpoint_until_it_is_closed(connect):
    endpoint, sources = connect(), [f"Point {number}." for number in range(24)]
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(lambda source: ask(endpoint, source)[0], sources)) == sources
    endpoint.close()
    assert ask(endpoint) is None
    assert endpoint.usage == Usage(calls=24, prompt_tokens=2400, completion_tokens=480)


def test_chinese_is_estimated_by_the_character():
    english, chinese = (estimate_tokens([{"content": text * 100}]) for text in ("word ", "备份保留。"))
    assert 100 <= english <= 160 and 300 <= chinese <= 500
