"""The app as a team reaches it: behind a proxy, over TLS, through a company sign-in, and in each role."""

import os
import re
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

import pytest
import requests
import trustme
from authlib.oauth2 import OAuth2Request
from oidc_provider_mock import run_server_in_thread
from playwright.sync_api import expect

from tests.browser.card import Card, values
from tests.support import Server, command, free_port, full_labels, response, write_lines

NGINX = """
daemon off;
master_process off;
pid nginx.pid;
events {}
http {
    access_log off;
    client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp;
    uwsgi_temp_path temp; scgi_temp_path temp;
    server {
        listen 127.0.0.1:PUBLIC;
        location /review/ {
            proxy_pass http://127.0.0.1:PRIVATE;
            proxy_http_version 1.1;
            proxy_set_header Host $http_host;
            proxy_set_header Upgrade $http_upgrade;
            proxy_set_header Connection "upgrade";
            proxy_read_timeout 1d;
            client_max_body_size 0;
        }
    }
}
"""
OIDC = """
[auth]
redirect_uri = "{app}/oauth2callback"
cookie_secret = "a long random text that only this test uses"
client_id = "rag-annotator"
client_secret = "from the provider"
server_metadata_url = "{provider}/.well-known/openid-configuration"
"""
# Each page's title. The card has none.
TITLES = {
    "review": None,
    "progress": "Progress",
    "results": "Results",
    "triage": "Triage",
    "compare": "Compare",
    "runs": "Runs",
    "cases?run=base&metric=recall@5": "Evidence found",
    "questions": "Questions",
    "inbox": "Inbox",
    "assist": "Assist",
    "health": "Health and versions",
    "team": "Team",
    "agreement": "Agreement",
    "import": "Import",
    "export": "Export",
}


@contextmanager
def nginx(folder, public, private):
    program = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("No nginx: apt-get install nginx-light.")
    (folder / "nginx.conf").write_text(NGINX.replace("PUBLIC", str(public)).replace("PRIVATE", str(private)))
    with subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            wait_for_port(public)
            yield
        finally:
            process.terminate()


def wait_for_port(port):
    for _ in range(200):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.05)
    raise AssertionError(f"Nothing listens on port {port}.")


def label_the_first_passage(page, server):
    card = Card(page, server).ready()
    card.press("1")
    card.shows("evidence", 0, "relevant")
    card.saved()
    return card


def test_behind_nginx_under_a_sub_path(project, load, serve, visit, exported, tmp_path):
    load([response()])
    port = free_port()
    url = f"http://127.0.0.1:{port}/review"
    server = serve("--url", url)
    with nginx(tmp_path, port, server.port):
        assert requests.get(f"{url}/").status_code == 401
        link = project.add_user("r1")
        assert link.startswith(f"{url}/?token=")
        card = label_the_first_passage(visit(link), server)
        assert card.page.url.startswith(url)
        assert "token" not in card.page.url
        card.reload().shows("evidence", 0, "relevant")
        assert [(line["reviewer"], line["value"]) for line in exported("labels")] == [("r1", "relevant")]

        owner = visit(server.link)
        owner.goto(f"{url}/export")
        with owner.expect_download() as download:
            owner.locator('a[href*="api/export"]').first.click()
        assert "What about q1?" in download.value.path().read_text(encoding="utf-8")
        owner.goto(f"{url}/import")
        owner.locator("input[type=file]").first.set_input_files(
            write_lines(tmp_path / "new.jsonl", [response("q2")])
        )
        expect(owner.get_by_text("What about q2?").first).to_be_visible()


def test_over_tls(project, load, serve, visit, exported, tmp_path):
    load([response()])
    issued = trustme.CA().issue_cert("127.0.0.1")
    issued.cert_chain_pems[0].write_to_path(tmp_path / "cert.pem")
    issued.private_key_pem.write_to_path(tmp_path / "key.pem")
    server = serve("--tls-cert", tmp_path / "cert.pem", "--tls-key", tmp_path / "key.pem")
    assert server.link.startswith("https://")
    card = label_the_first_passage(visit(server.link, ignore_https_errors=True), server)
    [cookie] = [each for each in card.page.context.cookies() if each["name"].startswith("annotator-")]
    assert cookie["secure"]
    assert values(exported("labels"), "evidence") == {"a#1": "relevant"}
    assert f"https://127.0.0.1:{server.port}/?token=" in command("user", "add", "r1", project=project).stdout


@pytest.fixture
def provider(monkeypatch):
    """The address of a provider that signs anyone in."""
    # The mock still reads fields such as `redirect_uri` from the request. Authlib 1.10 has moved them to its payload.
    monkeypatch.setattr(
        OAuth2Request, "__getattr__", lambda self, name: getattr(self.payload, name), raising=False
    )
    with run_server_in_thread() as server:
        yield f"http://127.0.0.1:{server.server_port}"


def test_company_sign_in(project, load, browser, provider, exported, tmp_path):
    load([response()])
    project.add_user("r1", email="R1@example.com")
    server = Server("serve", "--project", project.path, "--oidc", tmp_path / "oidc.toml")
    (tmp_path / "oidc.toml").write_text(OIDC.format(app=server.url, provider=provider))

    def sign_in(page, email):
        page.get_by_role("button", name="Sign in").click()
        page.get_by_placeholder("sub").fill(email)
        page.get_by_role("button", name="Authorize", exact=True).click()

    with browser.new_context(locale="en-US") as context:
        # The provider's page asks for a style sheet from elsewhere.
        context.route(re.compile("^https:"), lambda route: route.abort())
        page = context.new_page()

        def status_of(path):
            return context.request.get(server.url + path).status

        with server:
            page.goto(server.url)
            assert status_of("/card/main.js") == 401
            sign_in(page, "r2@example.com")
            expect(page.get_by_text("not been invited")).to_be_visible()
            assert status_of("/card/main.js") == status_of("/api/export/gold") == 401

            context.clear_cookies()
            page.goto(server.url)
            sign_in(page, "r1@example.com")
            card = label_the_first_passage(page, server)
            assert status_of("/api/export/gold") == 403
            assert {line["reviewer"] for line in exported("labels")} == {"r1"}
            assert [line["who"] for line in project.audit_log() if line["action"] == "sign-in"] == ["r1"]

            project.revoke("r1")
            expect(page.get_by_text("not been invited")).to_be_visible()
            expect(card.question).to_have_count(0)


@pytest.mark.parametrize(
    ("role", "theirs", "others"),
    [
        ("owner", list(TITLES), []),
        ("reviewer", list(TITLES)[:2], ["results", "team"]),
        ("viewer", list(TITLES)[2:7], ["review", "export"]),
    ],
    ids=["owner", "reviewer", "viewer"],
)
def test_each_role_has_its_own_pages(project, load, serve, visit, role, theirs, others):
    """tests/server/test_rules.py tries every other address too, without the wait for a browser."""
    load([response(), response("q2")])
    load(full_labels(supported=False), "labels")
    server = serve()
    page = visit(project.add_user(f"new-{role}", role=role))

    def content(address):
        title = TITLES[address]
        return (
            page.get_by_role("heading", name=title, exact=True) if title else page.get_by_test_id("question")
        )

    for address in theirs:
        page.goto(f"{server.url}/{address}")
        expect(content(address).first).to_be_attached()
        expect(page.get_by_test_id("stException")).to_have_count(0)
    for address in others:
        page.goto(f"{server.url}/{address}")
        expect(page.get_by_text("Your role does not include this page")).to_be_visible()
        expect(page.locator("table, [data-testid=question], [data-testid=stForm]")).to_have_count(0)
