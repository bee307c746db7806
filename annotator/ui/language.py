"""English is written in the code. Other languages map those sentences to their own."""

import json
from functools import cache
from pathlib import Path

from annotator.model.messages import Message


def language_of(locale: str | None) -> str:
    """From a browser's locale, or its Accept-Language header."""
    return "zh" if (locale or "").lower().startswith("zh") else "en"


@cache
def translations(language: str) -> dict[str, str]:
    path = Path(__file__).parent / "locales" / f"{language}.json"
    return {} if language == "en" else dict(json.loads(path.read_text(encoding="utf-8")))


def translate(text: str, language: str) -> str:
    message = text if isinstance(text, Message) else Message(text)
    values = {n: translate(v, language) if isinstance(v, Message) else v for n, v in message.values.items()}
    return Message(translations(language).get(message.template, message.template), **values)
