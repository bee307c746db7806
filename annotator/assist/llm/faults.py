"""What a server's refusal means: try again, ask differently, give up on this call, or stop."""

import json
import re
import time
from email.utils import mktime_tz, parsedate_tz
from typing import NamedTuple

from annotator.assist.llm.prompts import Schema
from annotator.model.messages import AnnotatorError, quoted
from annotator.model.suggestions import Judge

# Used in place of an HTTP status when no response came.
UNREACHABLE, INTERRUPTED = -1, -2
# Seconds. A longer wait means a daily quota, so the job stops and can be resumed later.
LONGEST_WAIT = 120

_ABOUT_THE_TEXT = re.compile(
    r"context[ _](?:length|size|window)|input length|too long|too many tokens|maximum model length"
    r"|inspection_?failed|content[ _](?:filter|exists risk|policy)",
    re.IGNORECASE,
)
_ABOUT_THE_FORMAT = re.compile(r"response.format|json.(?:object|mode)|schema|grammar", re.IGNORECASE)


class Options(NamedTuple):
    """What a call asks for beside its messages, for as long as the server does not object."""

    # Response formats, best first. Only a schema stops a small model from echoing the data, but DeepSeek takes none.
    formats: tuple[str, ...] = ("json_schema", "json_object")
    temperature: bool = True
    # Alibaba Cloud serves some Qwen models without streaming only when told this.
    no_thinking: bool = False

    def fields(self, schema: Schema) -> dict[str, object]:
        fields: dict[str, object] = {}
        if self.formats:
            kind = self.formats[0]
            details = {kind: {"name": "reply", "schema": schema}} if kind == "json_schema" else {}
            fields["response_format"] = {"type": kind, **details}
        if self.temperature:
            fields["temperature"] = 0
        if self.no_thinking:
            fields["enable_thinking"] = False
        return fields


class Fault(NamedTuple):
    status: int
    # The server's error message, with the API key removed.
    text: str
    retry_after: str = ""

    @property
    def detail(self) -> str:
        words = quoted(self.text, 200)
        return f"HTTP {self.status}, {words}" if self.status > 0 else words

    @property
    def about_the_text(self) -> bool:
        """Whether the prompt was too long or was caught by a content filter, so that other prompts may still pass."""
        return self.status == 413 or (
            self.status in (400, 422, 500) and bool(_ABOUT_THE_TEXT.search(self.text))
        )

    @property
    def tries(self) -> int:
        if self.status == 429:
            # Doubling from a second, this outlasts a limit per minute.
            return 7 if (self.wait or 0) <= LONGEST_WAIT else 1
        passing = self.status < 0 or self.status in (408, 409) or self.status >= 500
        return 3 if passing and not self.about_the_text else 1

    @property
    def wait(self) -> float | None:
        """Retry-After holds seconds or a date."""
        if re.fullmatch(r"[0-9]+(\.[0-9]+)?", self.retry_after):
            return float(self.retry_after)
        try:
            date = parsedate_tz(self.retry_after)
            return max(0, mktime_tz(date) - time.time()) if date else None
        except ValueError, OverflowError:
            return None

    def other_options(self, sent: Options) -> Options | None:
        """What to send instead, if the server may have objected to an option."""
        if self.status not in (400, 422, 500, 501) or self.about_the_text or self._unpaid:
            return None
        if "enable_thinking" in self.text and not sent.no_thinking:
            return sent._replace(no_thinking=True)
        if "temperature" in self.text.lower() and sent.temperature:
            return sent._replace(temperature=False)
        # Some servers do not say what they dislike, but a bare 500 is more likely to pass.
        unexplained = self.status < 500
        if sent.formats and (unexplained or _ABOUT_THE_FORMAT.search(self.text)):
            return sent._replace(formats=sent.formats[1:])
        return sent._replace(temperature=False) if unexplained and sent.temperature else None

    @property
    def _unpaid(self) -> bool:
        return self.status == 402 or "arrearage" in self.text.lower()

    def lasting(self, judge: Judge) -> AnnotatorError | None:
        """The error to stop with, if a fault that outlived its tries will hit every call."""
        values = {"url": judge.url, "model": judge.model, "detail": self.detail}
        if self.status == UNREACHABLE:
            return AnnotatorError(
                "Cannot connect to {url}: {detail}. Check the address and the server.", **values
            )
        # Alibaba Cloud words its limit per minute as an exhausted quota, so a 429 is believed only now.
        if self._unpaid or self.status == 429:
            return AnnotatorError(
                "The quota or rate limit at {url} is used up: {detail}. Check the account, or go on later.",
                **values,
            )
        if self.status in (401, 403):
            return AnnotatorError("{url} refused access: {detail}. Check the key and its variable.", **values)
        if self.status in (404, 405) or 300 <= self.status < 400:
            return AnnotatorError(
                "{url} does not serve {model}: {detail}. Check the model's name and the address, "
                "which often ends in /v1. Redirects are not followed.",
                **values,
            )
        return None


def said(body: str, key: str) -> str:
    """The gist of an error's body, without the key or any part of it."""
    try:
        error = json.loads(body)
        error = error.get("error", error)
        body = error if isinstance(error, str) else f"{error['message']} {error.get('code') or ''}"
    except ValueError, AttributeError, KeyError, TypeError:
        pass
    # Servers echo a key whole, cut short, or with its middle starred out.
    parts = {key[start : start + 8] for start in range(max(1, len(key) - 7))} | {"***"} if key else set()
    return " ".join("[key]" if any(part in word for part in parts) else word for word in body.split())
