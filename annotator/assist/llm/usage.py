"""Calls and tokens: estimated before a run, and counted during it."""

import math
import re
from dataclasses import asdict, dataclass
from threading import Lock

from annotator.assist.llm.prompts import Messages

_HAN_AND_KIN = re.compile("[\u2e80-\ud7af\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff]")


@dataclass
class Usage:
    # Every request sent, including retries.
    calls: int = 0
    # As the server reports them.
    prompt_tokens: int = 0
    completion_tokens: int = 0
    # Replies in which anything that was asked for is missing or invalid.
    bad_replies: int = 0
    # Prompts that yielded nothing, after every retry.
    failed_calls: int = 0

    def __post_init__(self) -> None:
        self._lock = Lock()

    def add(self, **counts: int) -> None:
        with self._lock:
            for name, count in counts.items():
                setattr(self, name, getattr(self, name) + count)

    def as_dict(self) -> dict[str, int]:
        with self._lock:
            return asdict(self)


def estimate_tokens(messages: Messages) -> int:
    """A prompt's size, roughly. Tokenizers differ, most of all on Chinese."""
    text = "".join(message["content"] for message in messages)
    dense = len(_HAN_AND_KIN.findall(text))
    return math.ceil(0.75 * dense + (len(text) - dense) / 3.6) + 5 * len(messages)
