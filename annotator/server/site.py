"""Where the app is reached, and how."""

import importlib.util
import ipaddress
import re
import socket
import ssl
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from annotator.model.messages import AnnotatorError, quoted

LOOPBACK = ("127.0.0.1", "localhost", "::1")
WILDCARDS = {"0.0.0.0": "127.0.0.1", "::": "::1"}


@dataclass(frozen=True)
class Site:
    host: str = "127.0.0.1"
    port: int | None = None
    # The address that people open, where a proxy or a name stands in front. It may have a path.
    url: str | None = None
    certificate: Path | None = None
    key: Path | None = None
    # A TOML file with Streamlit's [auth] table.
    oidc: Path | None = None

    def __post_init__(self) -> None:
        if self.url and not re.fullmatch(r"https?://[\w.:\[\]-]+(/[\w.~-]+)*/?", self.url):
            raise AnnotatorError(
                "--url takes an address such as https://example.com/review, not {url}.", url=quoted(self.url)
            )
        if bool(self.certificate) != bool(self.key):
            raise AnnotatorError("TLS needs both --tls-cert and --tls-key.")
        if self.certificate:
            try:
                ssl.create_default_context(ssl.Purpose.CLIENT_AUTH).load_cert_chain(
                    self.certificate, self.key
                )
            except OSError as error:
                raise AnnotatorError(
                    "{file} cannot be read: {cause}.", file=self.certificate, cause=error
                ) from error

    @property
    def base(self) -> str:
        """The path before every route: empty, or like /review."""
        return urlsplit(self.url or "").path.rstrip("/")

    @property
    def is_secure(self) -> bool:
        return bool(self.certificate) or (self.url or "").startswith("https:")

    def address(self, port: int) -> str:
        if self.url:
            return self.url.rstrip("/") + "/"
        name = (
            socket.gethostname()
            if self.host in WILDCARDS
            else f"[{self.host}]"
            if ":" in self.host
            else self.host
        )
        return f"{'https' if self.certificate else 'http'}://{name}:{port}/"

    def answers_to(self, name: str | None) -> bool:
        """Whether the app may be reached under this host name. Any other name may be DNS rebinding."""
        if name in (*LOOPBACK, self.host.lower(), urlsplit(self.url or "").hostname):
            return name is not None
        if self.host in LOOPBACK:
            return False
        try:
            return bool(ipaddress.ip_address(name or ""))
        except ValueError:
            return name == socket.gethostname().lower()

    def secrets(self) -> dict[str, Any] | None:
        if not self.oidc:
            return None
        if not importlib.util.find_spec("authlib"):
            raise AnnotatorError(
                "Company sign-in needs an extra package. In a clone, run: pip install '.[oidc]'"
            )
        try:
            auth = tomllib.loads(self.oidc.read_text(encoding="utf-8")).get("auth", {})
        except (OSError, ValueError) as error:
            raise AnnotatorError("{file} cannot be read: {cause}.", file=self.oidc, cause=error) from error
        needed = ("redirect_uri", "cookie_secret", "client_id", "client_secret", "server_metadata_url")
        if missing := [name for name in needed if not auth.get(name)]:
            raise AnnotatorError(
                "The [auth] table of {file} lacks {names}.", file=self.oidc, names=", ".join(missing)
            )
        return {"auth": auth}
