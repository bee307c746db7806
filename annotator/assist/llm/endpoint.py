"""Calls to one judge, repeated where that can help and stopped where it cannot."""

import random
from collections.abc import Callable
from threading import Event, Lock
from typing import Any

from pydantic import BaseModel, Field, ValidationError
lazy import openai

from annotator.assist.llm.address import check_judge, is_loopback, key_of
from annotator.assist.llm.faults import INTERRUPTED, LONGEST_WAIT, UNREACHABLE, Fault, Options, said
from annotator.assist.llm.prompts import Messages, Schema, reminded
from annotator.assist.llm.replies import json_in
from annotator.assist.llm.usage import Usage, estimate_tokens
from annotator.model.messages import AnnotatorError, Message
from annotator.model.suggestions import Judge

TIMEOUT = 120.0
# Seconds before the first retry, unless the server names a time. It doubles with each one.
PAUSE = 1.0
# Failed calls, and unusable replies, in a row. A weak model manages only some texts, so it gets more chances.
MOST_FAILURES = 5
MOST_UNUSABLE = 25


class _Said(BaseModel):
    content: str | list[dict[str, Any]] | None = None


class _Choice(BaseModel):
    message: _Said


class _Tokens(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Tokens | None = None

    @property
    def text(self) -> str:
        content = self.choices[0].message.content or ""
        return content if isinstance(content, str) else "".join(str(part.get("text", "")) for part in content)


class Endpoint:
    """A model's chat API, safe to share among threads. After one AnnotatorError, every call raises that error."""

    def __init__(self, judge: Judge, usage: Usage, timeout: float = TIMEOUT) -> None:
        check_judge(judge)
        self.judge, self.usage, self._key = judge, usage, key_of(judge)
        self._options = Options()
        self._failures = self._unusable = 0
        self._error: AnnotatorError | None = None
        self._lock, self._stopped = Lock(), Event()
        self._connect(timeout)

    def close(self) -> None:
        """Also interrupts any wait before a retry. Later calls return nothing."""
        self._stopped.set()
        self._client.close()

    def ask[T](
        self, messages: Messages, schema: Schema, read: Callable[[object], dict[int, T]], count: int = 1
    ) -> dict[int, T]:
        """`read` picks the valid entries from a reply's JSON. Fewer than `count` are asked for once more."""
        found: dict[int, T] = {}
        reply = None
        for attempt in (messages, reminded(messages)):
            reply = self._call(attempt, schema)
            if not isinstance(reply, str):
                break
            entries = read(json_in(reply))
            found = entries | found
            self.usage.add(bad_replies=len(entries) < count)
            if len(found) == count:
                break
        if reply is not None:
            self._account(reply, bool(found))
        # Entries from a first reply are worth keeping, so the next call raises the error.
        if self._error and not found:
            raise self._error
        return found

    def _account(self, last: str | Fault, yielded: bool) -> None:
        self.usage.add(failed_calls=not yielded)
        with self._lock:
            if yielded:
                self._failures = self._unusable = 0
            elif isinstance(last, str):
                self._failures, self._unusable = 0, self._unusable + 1
            elif not last.about_the_text:
                self._failures += 1
            error = last.lasting(self.judge) if isinstance(last, Fault) else None
            if not error and (self._failures >= MOST_FAILURES or self._unusable >= MOST_UNUSABLE):
                error = AnnotatorError(
                    "{count} calls in a row to {model} failed. The last: {detail}.",
                    count=max(self._failures, self._unusable),
                    model=self.judge.model,
                    detail=last.detail if isinstance(last, Fault) else Message("the reply was not valid"),
                )
            if error and not self._stopped.is_set():
                self._error = error
                self._stopped.set()

    def _call(self, messages: Messages, schema: Schema) -> str | Fault | None:
        """None once stopped. The client's own retries are off, because they would go uncounted."""
        usual = options = self._options
        repeats = 0
        while not self._stopped.is_set():
            reply = self._send(messages, options.fields(schema))
            if isinstance(reply, str):
                # New options are kept only once they have worked, so one odd refusal does not change every call.
                if options is not usual:
                    self._options = options
                return reply
            if other := reply.other_options(options):
                options = other
                continue
            repeats += 1
            if repeats >= reply.tries:
                return reply
            # The jitter keeps threads from retrying at the same moment.
            backoff = PAUSE * 2 ** (repeats - 1) * random.uniform(1, 1.25)
            self._wait(backoff if reply.wait is None else min(reply.wait, LONGEST_WAIT))
        return None

    def _wait(self, seconds: float) -> None:
        self._stopped.wait(seconds)

    def _send(self, messages: Messages, options: dict[str, object]) -> str | Fault:
        """Faults are returned, so that no error of ours is chained to one that quotes the key."""
        self.usage.add(calls=1)
        try:
            # As text, since the client does not check that a reply is a completion.
            sent = {"model": self.judge.model, "messages": messages, **options}
            body = self._client.post("/chat/completions", body=sent, cast_to=str)
        except openai.APIStatusError as error:
            answer = error.response
            return Fault(
                error.status_code, said(answer.text, self._key), answer.headers.get("retry-after", "")
            )
        except openai.APIConnectionError as error:
            cause = error.__cause__ or error
            name = type(cause).__name__
            status = UNREACHABLE if name in ("ConnectError", "ConnectTimeout", "ProxyError") else INTERRUPTED
            return Fault(status, said(f"{name}: {cause}", self._key))
        except RuntimeError:
            # Another thread closed the client.
            if self._stopped.is_set():
                return Fault(INTERRUPTED, "closed")
            raise
        return self._text_of(body, messages)

    def _text_of(self, body: str, messages: Messages) -> str | Fault:
        try:
            completion = _Completion.model_validate_json(body)
        except ValidationError:
            return Fault(INTERRUPTED, f"not a chat completion: {said(body, self._key)}")
        tokens = completion.usage or _Tokens()
        read = tokens.prompt_tokens or 0
        self.usage.add(prompt_tokens=read, completion_tokens=tokens.completion_tokens or 0)
        # Ollama cuts a long prompt to fit without saying so. The sign is a count that is too low, and round.
        if read < 0.9 * estimate_tokens(messages) and any(
            abs(read - 2**power) <= 4 for power in range(11, 19)
        ):
            return Fault(413, "the prompt was cut short")
        # A short key is a placeholder such as "ollama", which honest text may hold.
        return completion.text.replace(self._key, "[key]") if len(self._key) >= 16 else completion.text

    def _connect(self, timeout: float) -> None:
        try:
            http = openai.DefaultHttpxClient(
                follow_redirects=False,
                trust_env=not is_loopback(self.judge.url),
                event_hooks={"request": [self._set_headers]},
            )
        except ImportError, ValueError:
            # The library's message could quote the proxy's password.
            raise AnnotatorError(
                "The proxy that the environment names cannot be used. Use an HTTP proxy."
            ) from None
        self._client = openai.OpenAI(
            base_url=self.judge.url,
            api_key="replaced",
            http_client=http,
            max_retries=0,
            timeout=openai.Timeout(timeout, connect=min(timeout, 10)),
        )

    def _set_headers(self, request: Any) -> None:
        """The client adds headers from several OPENAI_ variables, so none of its own is kept."""
        request.headers.clear()
        request.headers.update(
            {
                "Host": request.url.netloc.decode(),
                "User-Agent": "rag-annotator",
                "Accept": "application/json",
                "Content-Type": "application/json",
                "Content-Length": str(len(request.content)),
            }
        )
        if self._key:
            request.headers["Authorization"] = f"Bearer {self._key}"
