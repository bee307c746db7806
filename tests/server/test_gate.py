import stat
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.driver import Driver
from tests.support import Server, response, write_lines

PATHS = [
    "/",
    "/results",
    "/api/export/gold",
    "/api/card/save",
    "/api/call",
    "/card/main.js",
    "/media/x",
    "/_stcore/health",
    "/_stcore/metrics",
    "/?token=wrong",
    "/?token=错",
]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gate")
    with Server(
        "serve", write_lines(folder / "base.jsonl", [response()]), "--project", folder / "p"
    ) as server:
        server.project = Driver(folder / "p")
        yield server


@pytest.fixture
def owner(server):
    with requests.Session() as session:
        session.get(server.link)
        yield session


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize("method", ["GET", "POST"])
def test_everything_needs_the_link(server, path, method):
    assert requests.request(method, server.url + path).status_code == 401


def test_the_socket_needs_the_link(server):
    with pytest.raises(InvalidStatus, match="403"):
        connect(f"ws://127.0.0.1:{server.port}/_stcore/stream", proxy=None)


def test_the_link_signs_in_and_leaves_the_address(server):
    reply = requests.get(server.link + "&run=base", allow_redirects=False)
    assert reply.headers["location"] == "/?run=base"
    assert "HttpOnly" in reply.headers["set-cookie"]


@pytest.mark.parametrize(
    "headers", [{"Origin": "http://127.0.0.1:1"}, {"Origin": "null"}, {"Host": "other.test"}]
)
def test_other_sites_are_refused(server, owner, headers):
    assert owner.get(server.url + "/api/export/gold").json()["id"] == "q1"
    assert owner.get(server.url + "/api/export/gold", headers=headers).status_code == 403


def test_a_browser_cannot_make_the_calls_of_the_command_line(server, owner):
    assert owner.post(server.url + "/api/call", json={"method": "status"}).status_code == 401
    assert owner.post(server.url + "/api/card/export", json={}).status_code == 404


def test_a_tab_of_another_project_cannot_save(server, owner):
    body = {"scope": "other/owner", "client": "tab", "events": []}
    assert owner.post(server.url + "/api/card/save", json=body).status_code == 409


def test_only_the_owner_can_read_the_files(server):
    server.project.save("r1", "tab", [{"type": "flag", "sequence": 1, "run": "base", "id": "q1"}])
    files = [server.project.path, *server.project.path.rglob("*")]
    assert {file.name for file in files if stat.S_IMODE(file.stat().st_mode) & 0o077} == set()


def test_eight_sessions_save_while_metrics_run(project, load, serve, exported):
    """Field fault 24."""
    load([response(f"q{n}") for n in range(200)])
    serve()

    def work(reviewer):
        client = Driver(project.path)
        for start in range(0, 200, 5):
            events = [
                {
                    "type": "label",
                    "sequence": n + 1,
                    "run": "base",
                    "id": f"q{n}",
                    "kind": "note",
                    "value": reviewer,
                }
                for n in range(start, start + 5)
            ]
            assert client.save(reviewer, "tab", events)["acknowledged"] == start + 5
        return {card["note"] for card in client.cards("base", ["q0", "q199"], reviewer)}

    reviewers = [f"r{n}" for n in range(8)]
    with ThreadPoolExecutor(8) as pool:
        sessions = [pool.submit(work, reviewer) for reviewer in reviewers]
        while not all(session.done() for session in sessions):
            assert project.metrics()["counts"]["responses"] == 200
    assert [session.result() for session in sessions] == [{reviewer} for reviewer in reviewers]
    labels = exported("labels")
    assert len(labels) == 1600
    assert all(line["value"] == line["reviewer"] for line in labels)
