"""Which addresses and key variables a judge may have, and where its key comes from."""

import os
import re
from ipaddress import ip_address
from urllib.parse import urlsplit

from annotator.model.messages import AnnotatorError
from annotator.model.suggestions import Judge


def check_judge(judge: Judge) -> None:
    """No error message quotes the judge's settings, since one may be an API key pasted in the wrong place."""
    if not judge.model.strip() or not _is_plain(judge.url):
        raise AnnotatorError(
            "A judge needs a model's name and an http or https address with no user, password or query, "
            "such as http://localhost:11434/v1."
        )
    # The name must end in API_KEY, or a project's settings could send any secret in the environment to any address.
    if judge.key_variable is not None and not re.fullmatch(
        r"([A-Za-z_]\w*)?API_KEY", judge.key_variable, re.ASCII
    ):
        raise AnnotatorError(
            "Give the name of the environment variable that holds the key, not the key. "
            "It must end in API_KEY, such as DEEPSEEK_API_KEY."
        )


def key_of(judge: Judge) -> str:
    if judge.key_variable is None:
        return ""
    key = os.environ.get(judge.key_variable, "").strip()
    # The HTTP library would refuse any other value, and quote the key in its error.
    if not re.fullmatch(r"[!-~]+", key):
        raise AnnotatorError(
            "The environment variable {name} is not set, or holds something other than a key.",
            name=judge.key_variable,
        )
    return key


def is_loopback(url: str) -> bool:
    host = (urlsplit(url).hostname or "").rstrip(".")
    try:
        address = ip_address(host)
    except ValueError:
        return bool(re.fullmatch(r"(.+\.)?localhost|127(\.[0-9]+)+", host))
    address = getattr(address, "ipv4_mapped", None) or address
    # vLLM prints 0.0.0.0 as its address, and people copy it.
    return address.is_loopback or address.is_unspecified


def _is_plain(url: str) -> bool:
    if re.search(r"[\s@?#\\]", url) or not url.isprintable():
        return False
    try:
        parts = urlsplit(url)
        return (
            parts.scheme in ("http", "https")
            and bool((parts.hostname or "").encode("idna"))
            and parts.port != 0
        )
    except ValueError:
        return False
