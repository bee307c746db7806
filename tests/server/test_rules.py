"""Every route, page, download and operation, as everyone who might ask for it."""

import inspect
import json
from dataclasses import replace
from functools import cache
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

from annotator import Project
from annotator.formats.writers.files import FORMATS
from annotator.model.messages import AnnotatorError
from annotator.model.people import QUEUE, Person
from annotator.project.access import link_credential
from annotator.project.base import OPERATIONS
from annotator.project.permissions import ALLOWED, OF_THE_CARD
from annotator.server.launch import launch
from annotator.server.rules import rule_for
from annotator.server.site import Site
from annotator.store.queue import Filter
from annotator.ui.app import CREDENTIAL_HEADER
from tests.support import Server, chunk, free_port, full_labels, label, response, write_lines

# In every text of the access group "legal", and in no other.
MARKER = "quokka"
PEOPLE = {
    "reviewer": Person("reviewer", "reviewer", ("legal",)),
    "viewer": Person("viewer", "viewer", ("legal",)),
    "outside-reviewer": Person("outside-reviewer", "reviewer", ("sales",)),
    "outside-viewer": Person("outside-viewer", "viewer", ()),
}
NOBODY, OWNER = set(), {"owner"}
LABELLERS = {"owner", "reviewer", "outside-reviewer"}
READERS = {"owner", "viewer", "outside-viewer"}
SIGNED_IN = LABELLERS | READERS
EVERYONE = ["stranger", "revoked", *sorted(SIGNED_IN)]

SOCKET = "/_stcore/stream"
# Each of the app's routes: a request for it, and who gets through.
ROUTES = {
    "/api/call": ("POST /api/call", NOBODY),
    "/api/card/{name}": ("POST /api/card/search", LABELLERS),
    "/api/export/{what}": ("GET /api/export/gold", OWNER),
    "/card": ("GET /card/main.js", LABELLERS),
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
    *((f"POST /api/card/{name}", LABELLERS) for name in OF_THE_CARD),
    *((f"GET {path}", OWNER) for path in DOWNLOADS),
    ("GET /a/route/with/no/rule", NOBODY),
]
PAGES = {
    **dict.fromkeys(["review", "progress"], LABELLERS),
    **dict.fromkeys(["results", "triage", "compare", "runs", "cases"], READERS),
    **dict.fromkeys(["questions", "inbox", "health", "team", "agreement", "import", "export"], OWNER),
}

# Restricted: by its own field, by a retrieved document, by a retrieved row's field, by its gold, by its response.
CLOSED = ["own", "retrieves", "row", "gold", "answer"]
IDS = ["open", *CLOSED]


def fill(project, folder, with_corpus=True):
    def secret(id_, docs="abc", **fields):
        return response(id_, docs, answer=f"Backups last 35 days. They run nightly. {MARKER} {id_}.") | fields

    contract = chunk("contract", f"The text of the {MARKER} contract.", title=MARKER, access="legal")
    memo = chunk("memo", f"The text of the {MARKER} memo.", access=["legal", "board"])
    named = {name: contract[name] for name in ("doc_id", "chunk_id")}
    questions = [
        {"id": id_, "question": f"What about {id_}?", "relevant_doc_ids": ["a"], "topic": "backups"}
        for id_ in IDS
    ]
    questions[1] |= {"question": f"What about {MARKER}?", "access": "legal", "topic": MARKER, MARKER: "x"}
    questions[4] |= {"evidence": [{"doc_id": "contract", "quote": f"the {MARKER} contract"}]}
    rows = [
        response("open", dropped_by_rerank=[contract]),
        secret("own", question=questions[1]["question"], variant=MARKER),
        secret("retrieves", retrieved=[chunk("a"), named if with_corpus else contract]),
        secret("row", retrieved=[chunk("a"), memo]),
        secret("gold"),
        secret("answer", access="legal"),
    ]
    labels = [
        *full_labels("open", supported=False),
        *(each for id_ in ("own", "gold") for each in full_labels(id_, supported=False)),
        *(label("support", "unsupported", f"{MARKER} {id_}.", id_) for id_ in CLOSED),
        *(label("note", f"A note on {MARKER}.", id_=id_) for id_ in CLOSED),
    ]
    files = {
        "corpus": [*map(chunk, "abc"), contract] if with_corpus else [],
        "questions": questions,
        "base": rows,
        "new": [row | {"retrieved": row["retrieved"][1:]} for row in rows],
        "labels": labels,
    }
    with project:
        for name, lines in files.items():
            if lines:
                project.import_files(write_lines(folder / f"{name}.jsonl", lines))
        for person in PEOPLE.values():
            project.add_user(person.name, role=person.role, groups=person.groups)
        project.metrics("base")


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
    project = Project(folder / "p")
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
    launch(project, Site(port=free_port()), print)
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
        assert (shown.pages, shown.faults) == (theirs, []), page
        assert shown.page == page if page in theirs else shown.page in theirs
        assert not (who.startswith("outside") and MARKER.encode() in shown.sent), page


@pytest.mark.parametrize("address", ["cases?run=base&metric=count:responses", "triage?run=base"])
def test_pages_show_a_groups_text_only_inside_it(app, address):
    assert MARKER.encode() in app.page("viewer", address).sent
    outside = app.page("outside-viewer", address)
    assert (MARKER.encode() in outside.sent, outside.faults) == (False, [])


@cache
def calls(name):
    """Arguments that ask an operation for all that it can say of the restricted questions and documents."""
    run = {"run": "base"}
    both = {"base": "base", "new": "new"}
    own = {
        "save": [
            {"client": "tab", "events": [{"type": "label", "sequence": n, **run, "id": id_, **mark}]}
            for n, (id_, mark) in enumerate(
                [(id_, {"kind": "support", "target": "None such.", "value": "supported"}) for id_ in CLOSED],
                1,
            )
        ],
        "cards": [{**run, "ids": IDS}],
        "upcoming": [
            {**run, "choice": Filter(**choice)}
            for choice in ({"show": "open"}, {"show": "all"}, {"show": "all", "ids": IDS})
        ],
        "hold": [{**run, "ids": IDS}],
        "find_responses": [{**run, "words": words} for words in ("about", *CLOSED)],
        "search": [{"words": words} for words in ("text", MARKER, "contract", "contract#1", "memo")],
        "likely_evidence": [{"question_id": id_} for id_ in IDS],
        "read_around": [
            {"doc_id": doc, "chunk_id": f"{name}#1", "text": "The text"}
            for name in ("contract", "memo")
            for doc in (name, None, "a")
        ],
        "metrics": [{**run, "by": by} for by in (None, "topic")],
        "cases": [{**run, "metric": metric} for metric in ("count:responses", "recall@5")],
        "failures": [{**run, "ids": IDS}],
        "trend": [{"metric": "recall@5"}],
        "compare": [both, {**both, "by": "topic"}, {**both, "listed_by": "recall@5"}],
        "side_by_side": [{**both, "question_id": id_} for id_ in IDS],
        "preference": [both],
    }
    return own.get(name, [run if "run" in inspect.signature(OPERATIONS[name]).parameters else {}])


def answers(project, person, name):
    named = {"reviewer": person.name} if "reviewer" in inspect.signature(OPERATIONS[name]).parameters else {}
    found = []
    for arguments in calls(name):
        try:
            found.append(getattr(project.acting_as(person), name)(**arguments, **named))
        except AnnotatorError as error:
            # Only asking for one question by its id may be refused.
            assert "question_id" in arguments, error
            found.append(str(error))
    return json.dumps(found, default=str)


@pytest.fixture(scope="module", params=[True, False], ids=["corpus", "no corpus"])
def filled(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("groups")
    project = Project(folder / "p")
    fill(project, folder, request.param)
    with project:
        yield project


TELLING = {
    "reviewer": {"cards", "upcoming", "find_responses", "slice_values", "search", "likely_evidence"},
    "viewer": {"metrics", "slice_fields", "failures", "compare", "side_by_side"},
}


@pytest.mark.parametrize("role", ALLOWED)
def test_no_operation_gives_a_groups_text_to_someone_outside_it(filled, role):
    def telling(who):
        return {name for name in sorted(ALLOWED[role]) if MARKER in answers(filled, PEOPLE[who], name)}

    # Before and after, since what one person's call leaves behind must not change what the other gets.
    assert telling(f"outside-{role}") == set()
    assert telling(role) >= TELLING[role]
    assert telling(f"outside-{role}") == set()


def test_someone_outside_a_group_keeps_the_rest(filled):
    outside = filled.acting_as(PEOPLE["outside-reviewer"])
    assert [card["id"] for card in outside.cards("base", IDS, "outside-reviewer")] == ["open"]
    assert {hit["doc_id"] for hit in outside.search("text")} == set("abc")
    assert filled.acting_as(PEOPLE["outside-viewer"]).metrics("new")["counts"]["responses"] == 1
    assert filled.metrics("new")["counts"]["responses"] == len(IDS)


def test_a_question_is_hidden_as_soon_as_it_comes_to_name_a_groups_document(project, load):
    contract = chunk("contract", f"The {MARKER} contract.", access="legal")
    quote = {"doc_id": "contract", "quote": contract["text"]}

    def save(id_, **event):
        assert project.save("r1", id_, [{"sequence": 1, "run": "base", "id": id_, **event}])["refused"] == []

    changes = {
        "field": lambda: project.edit_question("field", {"access": "legal"}),
        "editor": lambda: project.add_gold("editor", quote),
        "ids": lambda: load(
            [{"id": "ids", "question": "What about ids?", "relevant_doc_ids": ["contract"]}], "q"
        ),
        "card": lambda: save("card", type="gold", evidence=quote),
        "chunk": lambda: project.add_gold("chunk", {"chunk_id": "contract#1"}),
    }
    with project:
        load([*map(chunk, "abc"), contract], "corpus")
        load([response(way) for way in changes])
        outside = project.acting_as(PEOPLE["outside-reviewer"])
        for way, change in changes.items():
            assert len(outside.cards("base", [way], "r2")) == 1
            change()
            assert outside.cards("base", [way], "r2") == [], way


def test_a_queue_hands_a_groups_questions_only_to_its_people(filled):
    names = ["reviewer", "outside-reviewer"]
    for name in names:
        filled.add_user(f"queued-{name}", groups=PEOPLE[name].groups)
    filled.add_queue("all", "new", [f"queued-{name}" for name in names], share=1)

    def handed(name):
        acting = filled.acting_as(replace(PEOPLE[name], name=f"queued-{name}"))
        task = QUEUE + "all", acting.actor_name
        return json.dumps(
            [
                acting.upcoming(*task, Filter("all")),
                acting.cards(task[0], IDS, task[1]),
                acting.find_responses(*task, "about"),
                acting.progress(),
            ]
        )

    assert [MARKER in handed(name) for name in names] == [True, False]


@pytest.mark.parametrize("role", ALLOWED)
def test_every_other_operation_is_refused(filled, role):
    assert ALLOWED[role] <= OPERATIONS.keys()
    for name in OPERATIONS.keys() - ALLOWED[role]:
        with pytest.raises(AnnotatorError, match="role does not allow"):
            getattr(filled.acting_as(PEOPLE[role]), name)()


@pytest.mark.parametrize("name", OF_THE_CARD)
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
    assert "team" not in app.page("viewer", "team", **claim).pages

    note = {"type": "label", "sequence": 1, "run": "new", "id": "open", "kind": "note", "value": "Whose?"}
    events = [note | {"reviewer": "owner", "adjudication": True}]
    body = {"reviewer": "owner", "client": "claiming", "events": events}
    as_owner = body | {"scope": f"{app.project_id}/owner"}
    assert app.ask("reviewer", "POST /api/card/save", as_owner, **claim).status_code == 409
    assert app.ask("reviewer", "POST /api/card/save", body, **claim).status_code == 200
    [saved] = [line for line in exported("labels", app.project) if line["value"] == "Whose?"]
    assert (saved["reviewer"], saved.get("adjudication", False)) == ("reviewer", False)


@pytest.mark.parametrize("name", ["self", "actor", "args", "name"])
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
