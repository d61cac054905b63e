"""Signing in with the password of a real domain."""

from contextlib import ExitStack

import pytest
from fastapi.testclient import TestClient

from connector.access.sessions import GUESSES_PER_ACCOUNT
from tests.support.domain import PASSWORD
from tests.support.web import Site, StillBackend
from tests.support.workspace import Workspace


@pytest.fixture(scope="module")
def backend(domain, tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("sign-in"))
    legal = domain.group("legal")
    workspace.source["readers"] = [f"group:{legal}"]
    workspace.settings["access"] = {"ldap": domain.options(), "groups_seconds": 0}
    workspace.write("a.txt", "secret")
    workspace.index()
    with ExitStack() as held:
        opened = StillBackend(workspace, held)
        opened.legal = legal
        yield opened


@pytest.fixture
def ann(domain, backend):
    name = domain.user("ann")
    domain.change(backend.legal, member=[domain.dn(domain.group("inner", name))])
    return name


def signed_in(backend, name, password=PASSWORD, token=None):
    site = Site(backend, token)
    site.answer = site.post("/?q=secret", data={"username": name, "password": password})
    return site


@pytest.mark.parametrize("token", [None, "hush"])
def test_a_member_of_a_nested_group_signs_in_and_finds_its_files(domain, backend, ann, token):
    assert 'name="username"' in Site(backend, token).get("/").text
    assert Site(backend, token).get("/api/search?q=secret").status_code == 401
    site = signed_in(backend, f" EXAMPLE\\{ann.upper()}", token=token)
    assert site.answer.url.query == b"q=secret"
    assert site.get("/api/reader").json() == {"name": ann, "admin": False, "sign_out": True}
    assert site.search("secret")["total_files"] == 1
    assert signed_in(backend, domain.user("bob"), token=token).search("secret")["total_files"] == 0


def test_signing_out_ends_the_session_on_the_server(backend, ann):
    site = signed_in(backend, ann)
    cookie = {"Cookie": f"pagedex-8480={site.cookies['pagedex-8480']}"}
    assert site.get("/api/reader", headers=cookie).status_code == 200
    site.post("/sign-out")
    assert site.get("/api/reader", headers=cookie).status_code == 401


def test_leaving_a_group_and_being_disabled_reach_a_session(domain, backend, ann):
    site = signed_in(backend, ann)
    domain.change(backend.legal, member=[])
    assert site.search("secret")["total_files"] == 0
    domain.change(ann, userAccountControl=[514])
    assert site.get("/api/reader").status_code == 401


def test_while_the_directory_is_down_nobody_finds_a_file_or_signs_in(domain, backend, ann, monkeypatch):
    site = signed_in(backend, ann)
    down = domain.settings(url=f"ldaps://{domain.address}:6360")
    with monkeypatch.context() as patch:
        patch.setattr(backend.retriever.policy.readers.directory, "_settings", down)
        assert site.get("/api/search?q=secret").status_code == signed_in(backend, ann).answer.status_code == 503
    assert site.search("secret")["total_files"] == 1


def test_wrong_passwords_and_unknown_names_look_alike_and_are_throttled(backend, ann):
    site, pages = Site(backend), []
    for name in (ann, "<nobody>"):
        passwords = ["", *["wrong"] * (GUESSES_PER_ACCOUNT - 1), PASSWORD]
        answers = [site.post("/", data={"username": name, "password": each}) for each in passwords]
        assert [each.status_code for each in answers] == [401] * GUESSES_PER_ACCOUNT + [429]
        pages.append([each.text.replace(ann, "&lt;nobody&gt;") for each in answers])
    assert pages[0] == pages[1]
    assert not site.cookies


def test_a_password_is_neither_asked_for_nor_accepted_over_plain_http(backend, ann):
    site = Site(backend, "hush", host="0.0.0.0")
    remote, form = {"Host": "search.example.org"}, {"username": ann, "password": PASSWORD}
    for answer in (site.get("/", headers=remote), site.post("/", data=form, headers=remote)):
        assert (answer.status_code, "only over HTTPS" in answer.text, "username" in answer.text) == (401, True, False)
    answer = site.post("/", data=form, headers=remote | {"X-Forwarded-Proto": "https"}, follow_redirects=False)
    assert "Secure" in answer.headers["set-cookie"]


@pytest.mark.parametrize(("peer", "second"), [("127.0.0.1", 401), ("192.0.2.1", 429)])
def test_guesses_are_throttled_by_address_which_only_a_local_proxy_may_name(backend, monkeypatch, peer, second):
    monkeypatch.setattr("connector.access.sessions.GUESSES_PER_ADDRESS", 1)
    site = TestClient(Site(backend).app, base_url="http://127.0.0.1:8480", client=(peer, 1))
    tries = enumerate(["198.51.100.1", "198.51.100.2", "198.51.100.3, 198.51.100.1"])
    answers = [site.post("/", data={"username": f"n{at}"}, headers={"X-Forwarded-For": each}) for at, each in tries]
    assert [each.status_code for each in answers] == [401, second, 429]
