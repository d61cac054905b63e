"""Every route, as a reader who may not open a file. A new route fails here unless it treats that file as missing."""

import re
from contextlib import ExitStack

import pytest
from starlette.routing import Mount

from tests.support.assistant import connected, over_http
from tests.support.pdfs import make_pdf
from tests.support.servers import scratch_server
from tests.support.web import Site, StillBackend, zipped
from tests.support.workspace import Workspace

TOKEN = "hush"
BARE = {"Authorization": f"Bearer {TOKEN}"}
OWNER, STRANGER = BARE | {"X-User": "ann"}, BARE | {"X-User": "bob", "X-Groups": "sales"}
ADMIN = BARE | {"X-User": "cy", "X-Groups": "sales, IT"}
# A route belongs here only if nothing that it gives comes from the index.
WITHOUT_FILES = {"/", "/static", "/openapi.json", "/healthz", "/readyz"}
TRIED_APART = {"/mcp"}
FOR_ADMINS = {"/api/status", "/api/failures", "/metrics"}
QUERIES = [
    *("salaries", "apples", "salaries OR apples", '"salaries rise"', "apples -salaries", "what are the salaries"),
    *("salarie", "salaires", "sal*", "*aries", "s*ries", "type:pdf", "source:hr", "path:payroll", "dept:payroll"),
]


def workspace_with(folder):
    workspace = Workspace(folder)
    (folder / "hr").mkdir()
    hr = {"name": "hr", "url": str(folder / "hr"), "readers": ["user:ann"], "tags": {"dept": "payroll"}}
    workspace.settings["sources"].append(hr)
    workspace.settings["access"] = {"user_header": "X-User", "groups_header": "X-Groups", "admins": ["group:it"]}
    workspace.write("open.txt", "Apples keep well")
    pdf = make_pdf(folder / "hr/payroll.pdf", ["Salaries rise, and so do apples"])
    (folder / "hr/payroll.zip").write_bytes(zipped({"inner.pdf": pdf.read_bytes()}))
    (folder / "hr/copy.txt").write_text("Apples keep well")
    return workspace


@pytest.fixture(scope="module")
def sites(request, tmp_path_factory):
    """One with the hidden files, and one whose index never had them.

    Bob joins the source's readers after the pass, so only each file's own rules keep him out.
    """
    with ExitStack() as held:
        workspace, opened = workspace_with(tmp_path_factory.mktemp("readers")), []
        for data in ("with", "without"):
            workspace.settings["data"] = str(workspace.folder / data)
            if getattr(request, "param", None) == "server":
                workspace.use(held.enter_context(scratch_server()).settings)
            workspace.index(*([workspace.docs] if opened else []))
            workspace.settings["sources"][1]["readers"].append("user:bob")
            opened.append(Site(StillBackend(workspace, held), TOKEN))
        yield opened


def routes_of(router, prefix=""):
    for route in router.routes:
        if inner := getattr(route, "original_router", None):
            yield from routes_of(inner, prefix)
        else:
            yield prefix + route.path, {"MOUNT"} if isinstance(route, Mount) else route.methods


def addresses(site, path):
    """With every query, and for every hidden file."""
    ids = [each["file"]["id"] for each in site.backend.retriever.export() if each["source"] == "hr"]
    filled = {re.sub(r"\{\w+\}", "1", path.replace("{file_id}", each)) for each in ids}
    asked = [{"q": query} for query in QUERIES]
    asked += [each | more for each in asked[:6] for more in ({"scope": "file"}, {"match": "best"})]
    return [(each, parameters) for each in sorted(filled) for parameters in asked[: 1 if "{file_id}" in path else None]]


def answer(site, address, parameters, headers):
    """Without what differs between any two indexes: times of indexing, and scores, which count every page's words."""
    response = site.get(address, params=parameters, headers=headers)
    body = re.sub(rb"\d+(\.\d+)?e-\d+|\d+\.\d+|\d{4}-\d\d-\d\dT[\d:]+Z", b"", response.content)
    return response.status_code, body, {**response.headers, "content-length": None}


@pytest.mark.parametrize("sites", ["embedded", "server"], indirect=True)
def test_on_every_route_a_hidden_file_answers_exactly_as_a_missing_one(sites):
    site, without = sites
    routes = [each for each in routes_of(site.app) if each[0] not in WITHOUT_FILES | FOR_ADMINS | TRIED_APART]
    assert {"/api/search", "/api/files/{file_id}/original/{name}"} <= {path for path, _ in routes}
    for path, methods in routes:
        assert methods <= {"GET", "HEAD"}, f"{path} cannot be tried from here: give it a test of its own"
        differs = False
        for address, parameters in addresses(site, path):
            seen = answer(site, address, parameters, OWNER)  # first, so that it is in every cache
            for headers in (STRANGER, ADMIN, BARE) if parameters == {"q": QUERIES[0]} else [STRANGER]:
                hidden = answer(site, address, parameters, headers)
                assert hidden == answer(without, address, parameters, headers), (address, parameters)
            differs |= seen[0] == 200 and seen != hidden
        assert differs, f"{path} showed its owner nothing more, so it was not really tried"


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_to_every_mcp_tool_a_hidden_file_is_a_missing_one(sites, mode):
    hidden = [each for each in sites[0].backend.retriever.export() if each["source"] == "hr"]
    calls = {
        "id": [{"id": f"{each['file']['id']}:{each['page']['number']}"} for each in hidden],
        "query": [{"query": query, "match": match} for query in QUERIES for match in ("best", "all")],
    }
    with ExitStack() as held:
        owner, stranger, elsewhere = (
            held.enter_context(connected(over_http(f"{site.base_url}/mcp", headers, site.app), mode=mode))
            for site, headers in ((sites[0], OWNER), (sites[0], STRANGER), (sites[1], STRANGER))
        )
        for tool in owner.tools():
            (needed,), differs = tool.input_schema["required"], False
            for arguments in calls[needed]:
                seen, refused, missing = (each.call(tool.name, **arguments) for each in (owner, stranger, elsewhere))
                assert refused == missing, (tool.name, arguments)
                differs |= not seen.is_error and seen != refused
            assert differs, f"{tool.name} showed its owner nothing more, so it was not really tried"


@pytest.mark.parametrize("path", sorted(FOR_ADMINS))
def test_what_names_every_file_is_for_admins_and_the_bare_token(sites, path):
    statuses = [sites[0].get(path, headers=each).status_code for each in (OWNER, STRANGER, BARE | {"X-User": ""})]
    assert statuses == [403] * 3
    assert [sites[0].get(path, headers=each).status_code for each in (ADMIN, BARE)] == [200] * 2
    assert Site(sites[0].backend).get(path).status_code == 403  # without a token, nobody is an admin


def test_a_proxys_header_is_believed_only_with_the_token(sites):
    site = Site(sites[0].backend, TOKEN)
    for headers in ({"X-User": "ann"}, OWNER | {"Authorization": "Bearer wrong"}):
        assert site.get("/api/search?q=salaries", headers=headers).status_code == 401
        assert Site(site.backend).get("/api/search?q=salaries", headers=headers).json()["hits"] == []
    site.post("/", data={"token": TOKEN})
    assert site.get("/api/search?q=salaries", headers={"X-User": "ann"}).json()["hits"] == []
    assert site.get("/api/reader", headers=[*STRANGER.items(), ("X-User", "ann")]).status_code == 403


@pytest.mark.parametrize(
    ("user", "groups", "finds"),
    [("ANN", "", True), ("ann@other.org", "", False), ("OTHER\\ann", "", False), ("bob", "ann,user:ann", False)],
)
def test_names_of_other_domains_and_of_groups_are_not_the_users(sites, user, groups, finds):
    found = sites[0].get("/api/search?q=salaries", headers=BARE | {"X-User": user, "X-Groups": groups})
    assert bool(found.json()["hits"]) == finds


def test_a_proxys_user_is_never_this_machines_superuser(sites):
    readers = sites[0].backend.retriever.policy.readers
    assert "uid:0" in readers.named("root").principals - readers.from_proxy("root").principals
    assert {"uid:1", "group:daemon"} & readers.from_proxy("daemon").principals == {"uid:1"}


def test_a_reader_learns_of_unfinished_work_only_where_it_tells_of_no_hidden_file(workspace):
    workspace.source["readers"] = ["user:ann"]
    (workspace.folder / "home").mkdir()
    workspace.settings["sources"].append({"name": "home", "url": str(workspace.folder / "home"), "permissions": True})
    workspace.settings["access"] = {"user_header": "X-User", "groups_header": "X-Groups", "admins": ["group:it"]}
    workspace.index()
    with ExitStack() as held:
        site = Site(StillBackend(workspace, held), TOKEN)
        site.backend.causes = {"docs": ["indexing"], "home": ["first_pass", "ocr"]}
        told = [site.get("/api/search?q=a", headers=each).json()["incomplete"] for each in (OWNER, STRANGER, ADMIN)]
    assert told == [["first_pass", "indexing"], ["first_pass"], ["first_pass", "ocr"]]
