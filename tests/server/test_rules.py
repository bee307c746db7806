"""Every route, page, download and operation, as everyone who might ask for it."""

import json
from socket import create_connection
from typing import NamedTuple
from unittest.mock import Mock

import pytest
import requests
import streamlit as st
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from annotator.formats.writers.files import FORMATS
from annotator.project.access import link_credential
from annotator.server.launch import launch
from annotator.server.routes import CARD_CALLS
from annotator.server.rules import rule_for
from annotator.server.site import Site
from annotator.ui.app import CREDENTIAL_HEADER
from tests.driver import Driver
from tests.server.restricted import MARKER, TELLING, calls, fill
from tests.support import Server, free_port, response

NOBODY, OWNER = set(), {"owner"}
LABELLERS = {"owner", "reviewer", "outside-reviewer"}
READERS = {"owner", "viewer", "outside-viewer"}
SIGNED_IN = LABELLERS | READERS
EVERYONE = ["stranger", "revoked", *sorted(SIGNED_IN)]

CLOSED_PAGE = b"Your role does not include this page"
SOCKET = "/_stcore/stream"
# Each of the app's routes: a request for it, and who gets through.
ROUTES = {
    "/api/call": ("POST /api/call", NOBODY),
    "/api/card/{name}": ("POST /api/card/search", LABELLERS),
    "/api/export/{what}": ("GET /api/export/gold", OWNER),
    "/card/{name:path}": ("GET /card/main.js", LABELLERS),
    "": ("GET /", SIGNED_IN),
    SOCKET: (f"GET {SOCKET}", SIGNED_IN),
    "/_stcore/health": ("GET /_stcore/health", SIGNED_IN),
    "/_stcore/host-config": ("GET /_stcore/host-config", SIGNED_IN),
    "/_stcore/upload_file/{session_id}/{file_id}": ("OPTIONS /_stcore/upload_file/a/b", OWNER),
    "/_stcore/metrics": ("GET /_stcore/metrics", NOBODY),
    "/_stcore/bidi-components/{path:path}": ("GET /_stcore/bidi-components/a", NOBODY),
    "/_stcore/agent/interact": ("POST /_stcore/agent/interact", NOBODY),
    "/_stcore/agent/openapi.json": ("GET /_stcore/agent/openapi.json", NOBODY),
    "/_stcore/agent/mcp": ("POST /_stcore/agent/mcp", NOBODY),
    "/media/{file_id:path}": ("GET /media/a", NOBODY),
    "/component/{path:path}": ("GET /component/a", NOBODY),
    "/auth/login": ("GET /auth/login", SIGNED_IN),
    "/auth/logout": ("GET /auth/logout", SIGNED_IN),
    "/oauth2callback": ("GET /oauth2callback", SIGNED_IN),
}
DOWNLOADS = [
    f"/api/export/{what}?format={name}" + "&run=base" * (what in ("run", "reviews"))
    for name, format_ in FORMATS.items()
    for what in format_.exports
]
REQUESTS = [
    *ROUTES.values(),
    *((f"POST /api/card/{name}", LABELLERS) for name in CARD_CALLS),
    *((f"GET {path}", OWNER) for path in DOWNLOADS),
    ("GET /a/route/with/no/rule", NOBODY),
]
PAGES = {
    **dict.fromkeys(["review", "progress"], LABELLERS),
    **dict.fromkeys(["results", "triage", "compare", "runs", "cases"], READERS),
    **dict.fromkeys(
        ["questions", "inbox", "health", "assist", "team", "agreement", "import", "export"], OWNER
    ),
}


def token_of(link):
    return link.partition("token=")[2]


class Shown(NamedTuple):
    page: str
    pages: set[str]
    sent: bytes
    faults: list[str]


class App(Server):
    def sign_in(self, link):
        with requests.Session() as session:
            session.get(link, allow_redirects=False)
            return {"Cookie": "; ".join(f"{name}={value}" for name, value in session.cookies.items())}

    def ask(self, who, request, body=None, **headers):
        method, path = request.split()
        body = {"scope": f"{self.project_id}/{who}", **(body or {})} if method == "POST" else None
        headers = self.cookies[who] | headers
        return requests.request(method, self.url + path, json=body, headers=headers, allow_redirects=False)

    def socket(self, who, host="127.0.0.1", **headers):
        return connect(
            f"ws://{host}:{self.port}{SOCKET}",
            sock=create_connection(("127.0.0.1", self.port)),
            additional_headers=self.cookies[who] | headers,
            max_size=None,
        )

    def page(self, who, address, **headers):
        """All that the server sends to a browser that opens this address."""
        opening = BackMsg()
        opening.rerun_script.page_name, _, opening.rerun_script.query_string = address.partition("?")
        page, pages, sent, faults = "", {}, b"", []
        with self.socket(who, **headers) as socket:
            socket.send(opening.SerializeToString())
            while True:
                sent += (data := socket.recv(30))
                message = ForwardMsg.FromString(data)
                if message.HasField("navigation"):
                    # The first page's address is empty.
                    pages = {
                        each.page_script_hash: each.url_pathname or each.page_name.lower()
                        for each in message.navigation.app_pages
                    }
                    page = pages[message.navigation.page_script_hash]
                element = message.delta.new_element
                if element.HasField("exception") or element.alert.format == element.alert.ERROR:
                    faults.append(element.exception.message or element.alert.body)
                if message.HasField("script_finished"):
                    return Shown(page, set(pages.values()), sent, faults)


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rules")
    project = Driver(folder / "p")
    fill(project, folder)
    with project:
        project_id = project.id
    with App("serve", "--project", project.path) as app:
        app.project, app.project_id = project, project_id
        app.links = {name: project.new_link(name) for name in SIGNED_IN}
        app.links["revoked"] = project.add_user("revoked", role="owner")
        app.cookies = {"stranger": {}} | {name: app.sign_in(link) for name, link in app.links.items()}
        project.revoke("revoked")
        yield app


def test_every_route_has_a_rule_and_a_row_in_the_table(project, monkeypatch):
    found = []
    monkeypatch.setattr("sys.setswitchinterval", Mock())
    monkeypatch.setattr(st.App, "_create_runtime", Mock())
    monkeypatch.setattr(st.App, "run", lambda app, config: found.extend(app._build_starlette_app().routes))
    launch(project.handle, Site(port=free_port()), print)
    assert {route.path for route in found} == set(ROUTES)
    assert [request for request, _ in ROUTES.values() if not rule_for(request.split()[1])] == []


@pytest.mark.parametrize("who", EVERYONE)
def test_routes_and_downloads(app, who):
    refusal = 403 if who in SIGNED_IN else 401
    for request, allowed in REQUESTS:
        reply = app.ask(who, request)
        if who in allowed:
            assert reply.status_code not in (401, 403, 500), request
        else:
            assert reply.status_code == (401 if request == "POST /api/call" else refusal), request
            assert MARKER not in reply.text


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://other.test"},
        {"Host": "other.test"},
        {"Host": "other.test", "Origin": "http://other.test"},
    ],
)
def test_no_route_answers_another_origin_or_host_name(app, headers):
    for request, _ in REQUESTS:
        assert app.ask("owner", request, **headers).status_code == 403, request
    origin = {name: value for name, value in headers.items() if name == "Origin"}
    with pytest.raises(InvalidStatus, match="403"):
        app.socket("owner", headers.get("Host", "127.0.0.1"), **origin)


@pytest.mark.parametrize("who", ["stranger", "revoked"])
def test_no_page_without_a_sign_in(app, who):
    assert {app.ask(who, f"GET /{page}").status_code for page in PAGES} == {401}
    assert requests.get(app.links["revoked"]).status_code == 401
    with pytest.raises(InvalidStatus, match="403"):
        app.socket(who)


@pytest.mark.parametrize("who", sorted(SIGNED_IN))
def test_pages(app, who):
    theirs = {page for page, allowed in PAGES.items() if who in allowed}
    for page in PAGES:
        shown = app.page(who, page)
        assert (shown.pages, shown.page, shown.faults) == (set(PAGES), page, []), page
        assert (CLOSED_PAGE in shown.sent) == (page not in theirs), page
        assert not (who.startswith("outside") and MARKER.encode() in shown.sent), page


@pytest.mark.parametrize("address", ["cases?run=base&metric=count:responses", "triage?run=base"])
def test_pages_show_a_groups_text_only_inside_it(app, address):
    assert MARKER.encode() in app.page("viewer", address).sent
    outside = app.page("outside-viewer", address)
    assert (MARKER.encode() in outside.sent, outside.faults) == (False, [])


@pytest.mark.parametrize("name", CARD_CALLS)
def test_no_card_route_gives_a_groups_text_to_someone_outside_it(app, name):
    def sent_to(who):
        bodies = json.loads(json.dumps(calls(name), default=vars))
        replies = [app.ask(who, f"POST /api/card/{name}", body) for body in bodies]
        assert {reply.status_code for reply in replies} == {200}
        return "".join(reply.text for reply in replies)

    assert MARKER in sent_to("reviewer") or name not in TELLING["reviewer"]
    assert MARKER not in sent_to("outside-reviewer")


def test_links_are_stored_only_hashed(app):
    stored = b"".join(file.read_bytes() for file in app.project.path.rglob("*") if file.is_file())
    assert link_credential(token_of(app.links["viewer"])).encode() in stored
    assert [name for name, link in app.links.items() if token_of(link).encode() in stored] == []


def test_the_browser_cannot_say_who_it_is(app, exported):
    claim = {CREDENTIAL_HEADER: link_credential(token_of(app.links["owner"]))}
    assert app.ask("stranger", "GET /api/export/gold", **claim).status_code == 401
    assert app.ask("viewer", "GET /api/export/gold", **claim).status_code == 403
    assert CLOSED_PAGE in app.page("viewer", "team", **claim).sent

    note = {"type": "label", "sequence": 1, "run": "new", "id": "open", "kind": "note", "value": "Whose?"}
    events = [note | {"reviewer": "owner", "adjudication": True}]
    body = {"reviewer": "owner", "client": "claiming", "events": events}
    as_owner = body | {"scope": f"{app.project_id}/owner"}
    assert app.ask("reviewer", "POST /api/card/save", as_owner, **claim).status_code == 409
    assert app.ask("reviewer", "POST /api/card/save", body, **claim).status_code == 200
    [saved] = [line for line in exported("labels", app.project) if line["value"] == "Whose?"]
    assert (saved["reviewer"], saved.get("adjudication", False)) == ("reviewer", False)


@pytest.mark.parametrize("name", ["project", "actor", "args", "name"])
def test_an_unknown_argument_is_refused(app, name):
    assert app.ask("reviewer", "POST /api/card/search", {"words": "text", name: "owner"}).status_code == 400


def test_revoking_ends_an_open_tab(app):
    app.cookies["r2"] = app.sign_in(app.project.add_user("r2"))
    with app.socket("r2") as socket:
        app.project.revoke("r2")
        with pytest.raises(ConnectionClosed):
            socket.recv(10)
    assert app.ask("r2", "POST /api/card/search", {"words": "text"}).status_code == 401


def test_the_audit_log_has_sign_ins_imports_exports_and_deletions(app, load):
    load([response("open")], "extra", app.project)
    assert app.ask("owner", "GET /api/export/labels").status_code == 200
    app.project.delete_run("extra")
    log = app.project.audit_log()
    assert [(line["action"], line["who"]) for line in log[:3]] == [
        ("deletion", "owner"),
        ("export", "owner"),
        ("import", "owner"),
    ]
    assert {line["who"] for line in log if line["action"] == "sign-in"} >= SIGNED_IN
    assert MARKER not in json.dumps(log)
