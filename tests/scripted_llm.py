"""An OpenAI-compatible server on loopback that says what a test tells it to.

    with ScriptedLLM() as server:
        judge = Judge("agreeable", server.url)
        server.script(Reply(status=429), Reply(hang=True), Reply("not JSON"))
        ...
        server.requests[0].headers["authorization"]

`requests` holds a `Seen` for each request: `path`, `headers` (names in lower case), `body`, and from the
body `model`, `text` (all its messages), `kind` (a label's kind, "points" or "question") and `data`.

A request gets the first of these that there is:
1. the next reply given to `script`, where `Reply()` is a valid answer;
2. `server.rule(seen)`, if a test set that function and it returns a `Reply`;
3. a valid answer that depends only on the prompt and the model's name. A name with "harsh" in it gives each
   kind's failing value (score 0.1), "unsure" gives partial (0.5), and any other the best value (0.9).
   `server.values[model, kind] = value` overrules that. A quote is its text's first sentence. Points are the
   sources' sentences, and a question asks about the passage's first sentence.

Every answer reports 100 prompt tokens and 20 completion tokens. A 429 says Retry-After: 0 unless given
headers. To skip the pauses after other faults, set `annotator.assist.llm.endpoint.PAUSE` to 0. Nothing
ends a `hang` but the client's time-out or `server.release()`.
"""

import json
import re
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Lock, Thread
from typing import Any, Self

from annotator.model.labels import VALUES

_LISTS = {"evidence": "chunks", "support": "claims", "coverage": "points"}


@dataclass(frozen=True)
class Reply:
    # What the model says, or an error's message. Anything but text is sent as JSON.
    content: object = None
    status: int = 200
    headers: dict[str, str] | None = None
    # Seconds before the answer.
    delay: float = 0
    hang: bool = False
    # Closes the connection without an answer.
    drop: bool = False
    # The whole body, in place of a completion or an error.
    raw: str | None = None
    prompt_tokens: int = 100


@dataclass(frozen=True)
class Seen:
    path: str
    headers: dict[str, str]
    body: dict[str, Any]

    @property
    def model(self) -> str:
        return str(self.body["model"])

    @property
    def text(self) -> str:
        return "\n".join(message["content"] for message in self.body["messages"])

    @property
    def data(self) -> dict[str, Any]:
        return dict(json.JSONDecoder().raw_decode(self.body["messages"][-1]["content"])[0])

    @property
    def kind(self) -> str:
        for kind, values in VALUES.items():
            if f"value is one of: {', '.join(values)}." in self.body["messages"][0]["content"]:
                return kind
        return "question" if "passage" in self.data else "points"


class ScriptedLLM:
    def __init__(self) -> None:
        self.requests: list[Seen] = []
        self.values: dict[tuple[str, str], str] = {}
        self.rule: Callable[[Seen], Reply | None] = lambda seen: None
        self._script: deque[Reply] = deque()
        self._lock, self._released = Lock(), Event()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.respond = self._respond
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self) -> Self:
        Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.release()
        self._server.shutdown()
        self._server.server_close()

    def script(self, *replies: Reply) -> None:
        self._script.extend(replies)

    def release(self) -> None:
        self._released.set()

    def answer(self, seen: Seen) -> dict[str, Any]:
        kind, data = seen.kind, seen.data
        if kind == "points":
            return {"points": [sentence for source in data["sources"] for sentence in _sentences(source)][:6]}
        if kind == "question":
            quote = _sentences(data["passage"])[0]
            return {
                "quote": quote,
                "question": f"{quote[:80].rstrip('.。')}?",
                "answer": quote,
                "points": [quote],
            }
        rank = 2 if "harsh" in seen.model else 1 if "unsure" in seen.model else 0
        value = self.values.get((seen.model, kind), VALUES[kind][rank])
        if value == "covered" and not data["answer"].strip():
            value = "missing"
        score = {VALUES[kind][0]: 0.9, "no_claim": 0.9, "partial": 0.5}.get(value, 0.1)
        if kind not in _LISTS:
            return {"reason": "Scripted.", "value": value, "score": score}
        results = []
        for entry in data[_LISTS[kind]]:
            source = data["chunks"][0] if kind == "support" else data.get("answer", entry["text"])
            results.append(
                {"id": entry["id"], "quotes": _sentences(source)[:1], "value": value, "score": score}
            )
        return {"results": results}

    def _respond(self, seen: Seen) -> tuple[Reply, str]:
        with self._lock:
            self.requests.append(seen)
            scripted = self._script.popleft() if self._script else None
        reply = scripted or self.rule(seen) or Reply()
        self._released.wait(None if reply.hang else reply.delay)
        if reply.raw is not None:
            return reply, reply.raw
        if reply.status != 200:
            return reply, json.dumps({"error": {"message": reply.content or "Scripted fault."}})
        content = self.answer(seen) if reply.content is None else reply.content
        message = {
            "role": "assistant",
            "content": content if isinstance(content, str) else json.dumps(content),
        }
        usage = {"prompt_tokens": reply.prompt_tokens, "completion_tokens": 20}
        return reply, json.dumps({"choices": [{"message": message, "finish_reason": "stop"}], "usage": usage})


def _sentences(text: str) -> list[str]:
    """Only those with some words in them, unless there are none."""
    pieces = [piece.strip() for piece in re.split(r"(?<=[。！？])|(?<=[.!?])\s|\n", text) if piece.strip()]
    return [piece[:500] for piece in pieces if len(re.findall(r"[^\W_]", piece)) > 1] or pieces


class _Server(ThreadingHTTPServer):
    request_queue_size = 64
    respond: Callable[[Seen], tuple[Reply, str]]


class _Handler(BaseHTTPRequestHandler):
    server: _Server

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        reply, text = self.server.respond(Seen(self.path, headers, body))
        if reply.drop:
            return
        usual = {"Retry-After": "0"} if reply.status == 429 else {}
        # The client may have given up by now.
        with suppress(ConnectionError):
            self.send_response(reply.status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(text.encode())))
            for name, value in (usual if reply.headers is None else reply.headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(text.encode())

    def log_message(self, format: str, *args: object) -> None:
        pass
