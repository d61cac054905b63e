"""Both transports, with the official client and the real command."""

import io
import json
import subprocess
from base64 import b64decode

import httpx
import pytesseract
import pytest
from PIL import Image

from tests.support.assistant import command, connected, over_http
from tests.support.daemon import Running
from tests.support.pdfs import make_pdf
from tests.support.workspace import COMMAND, Workspace, environment

ANSWER = "The notice period in Berlin is three months."
TOKEN = {"Authorization": "Bearer hush"}


@pytest.fixture(scope="module")
def handbook(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("mcp"))
    make_pdf(workspace.docs / "handbook.pdf", ["Welcome to the firm.", "The Berlin office has a garden.", ANSWER])
    (workspace.folder / "hr").mkdir()
    (workspace.folder / "hr/pay.txt").write_text("Salaries rise in May")
    workspace.settings["sources"].append({"url": str(workspace.folder / "hr"), "readers": ["user:daemon"]})
    workspace.settings["daemon"] = {"token": "hush"}
    workspace.index()
    return workspace


def from_question_to_page(assistant):
    best = assistant.ask("search", query="How long is the notice period for the Berlin office?")["results"][0]
    assert (best["title"], best["page"]) == ("handbook.pdf, page 3", 3)
    assert assistant.ask("fetch", id=best["id"])["text"] == ANSWER
    picture, citation = assistant.ask("view", id=best["id"])
    assert ANSWER in pytesseract.image_to_string(Image.open(io.BytesIO(b64decode(picture.data))))
    assert citation.text == best["title"]
    return best


def test_a_desktop_assistant_gets_from_a_question_to_the_pages_text_and_picture(handbook):
    with connected(command("-c", handbook.config, "--as", "nobody")) as assistant:
        assert from_question_to_page(assistant)["url"] == f"{(handbook.docs / 'handbook.pdf').as_uri()}#page=3"
        assert assistant.ask("search", query="salaries")["results"] == []
        tools = {tool.name: tool.annotations.read_only_hint for tool in assistant.tools()}
        assert tools == dict.fromkeys(("search", "fetch", "view", "outline"), True)


def test_the_daemon_serves_old_and_new_clients_that_have_the_token(handbook):
    daemon = Running(handbook)
    try:
        assert httpx.post(f"{daemon.url}/mcp", json={}, trust_env=False).status_code == 401
        for mode in ("auto", "legacy"):
            with connected(over_http(f"{daemon.url}/mcp", TOKEN), mode=mode) as assistant:
                link, _, page = from_question_to_page(assistant)["url"].partition("#")
        assert page == "page=3"
        original = daemon.get(link.removeprefix(daemon.url), headers=TOKEN)
        assert original.content == (handbook.docs / "handbook.pdf").read_bytes()
        daemon.stop()
    finally:
        daemon.close()


def test_standard_output_carries_only_the_protocol_and_the_end_of_input_ends_it(handbook):
    client = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    view = {"name": "view", "arguments": {"id": handbook.export()[0]["file"]["id"]}}
    arguments = [*COMMAND, "mcp", "--verbose", "-c", handbook.config]
    with subprocess.Popen(arguments, stdin=-1, stdout=-1, text=True, env=environment()) as server:
        for number, (method, parameters) in enumerate([("initialize", client), ("tools/call", view)]):
            request = {"jsonrpc": "2.0", "id": number, "method": method, "params": parameters}
            print(json.dumps(request), file=server.stdin, flush=True)
            assert json.loads(server.stdout.readline())["id"] == number
        assert (server.communicate(timeout=90)[0], server.returncode) == ("", 0)
