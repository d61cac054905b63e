"""The server here is a loopback stand-in for Tika 3 or 4; the XHTML is that of the real Tika."""

import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from io import BytesIO
from types import SimpleNamespace
from zipfile import ZipFile

import docx
import openpyxl
import pptx
import pymupdf
import pytest

from connector.model import Limits
from connector.parsers.external import tika_server
from connector.parsers.external.tika import TikaParser
from tests.support.containers import parse_bytes, text_of

# In a process of its own, as Tika's runtime takes over signals and threads.
TIKA = """
import sys, iscc_tika
pdf = iscc_tika.PdfParserConfig().set_ocr_strategy(iscc_tika.PdfOcrStrategy.NO_OCR)
extractor = iscc_tika.Extractor().set_xml_output(True).set_pdf_config(pdf)
sys.stdout.buffer.write(extractor.extract_bytes_to_string(bytearray(sys.stdin.buffer.read()))[0].encode())
"""


def real_tika(data):
    return 200, subprocess.run([sys.executable, "-c", TIKA], input=data, capture_output=True, check=True).stdout


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setattr(tika_server, "_before_version_4", set())
    state = SimpleNamespace(answer=real_tika, requests=[], version=3)

    class Handler(BaseHTTPRequestHandler):
        def do_PUT(self):
            data = self.rfile.read(int(self.headers["Content-Length"]))
            state.requests.append((self.path, self.headers))
            if self.path == {3: "/tika", 4: "/tika/xml"}[state.version]:
                status, body = state.answer(data)
            else:
                status, body = (406, b"") if state.version == 3 else (200, b"# Markdown")
            self.send_response(status)
            self.end_headers()
            self.wfile.write(body)

    with HTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
        parser = TikaParser(f"http://user:s%40cret@127.0.0.1:{http.server_port}/")
        state.parse = lambda data, name="file", **fields: parse_bytes(parser, tmp_path, data, name, **fields)
        yield state
        http.shutdown()


def saved(document):
    document.save(buffer := BytesIO())
    return buffer.getvalue()


def pdf(*texts, attached=None):
    document = pymupdf.open()
    for text in texts:
        document.new_page().insert_text((72, 72), text)
    facts = {
        "title": "Plan",
        "author": "Zoë",
        "keywords": "a, b",
        "creator": "Pen",
        "creationDate": "D:20260303120000Z",
    }
    document.set_metadata(facts)
    if attached:
        document.embfile_add("inner.pdf", attached)
    return document.tobytes()


def words(result):
    assert result.failure is None
    return [(page.kind, page.text.split()) for page in result.pages]


def test_a_pdf_keeps_its_pages_and_its_metadata_gets_the_typed_keys(server):
    result = server.parse(pdf("one", "", "three"))
    assert words(result) == [("page", ["one"]), ("page", []), ("page", ["three"])]
    assert [result.metadata.get_all(key) for key in ("title", "author", "keywords", "creator_tool", "created")] == [
        ["Plan"],
        ["Zoë"],
        ["a", "b"],
        ["Pen"],
        ["2026-03-03T12:00:00Z"],
    ]


def test_a_slide_has_its_notes(server):
    deck = pptx.Presentation()
    for word in ("one", "two"):
        slide = deck.slides.add_slide(deck.slide_layouts[5])
        slide.shapes.title.text, slide.notes_slide.notes_text_frame.text = word, f"note{word}"
    assert words(server.parse(saved(deck))) == [("slide", ["one", "noteone"]), ("slide", ["two", "notetwo"])]


def test_a_sheet_is_a_page(server):
    book = openpyxl.Workbook()
    book.active.append(["a", "b"])
    book.create_sheet("Costs").append(["c", 4])
    result = server.parse(saved(book))
    assert [(page.kind, page.heading, page.text) for page in result.pages] == [
        ("sheet", "Sheet", "Sheet\na\tb"),
        ("sheet", "Costs", "Costs\nc\t4"),
    ]


def test_a_word_document_is_cut_at_its_headings(server):
    document = docx.Document()
    for word in ("one", "two"):
        document.add_heading(word.title())
        document.add_paragraph(word)
    assert words(server.parse(saved(document))) == [("section", ["One", "one"]), ("section", ["Two", "two"])]


def test_the_pages_of_an_embedded_file_are_not_counted(server):
    inner = pdf("inner1", "inner2")
    [first, last] = words(server.parse(pdf("one", "two", attached=inner)))
    assert (first[1], last[1][0], last[1][-2:]) == (["one"], "two", ["inner1", "inner2"])
    with ZipFile(buffer := BytesIO(), "w") as archive:
        archive.writestr("a.pdf", inner)
    assert words(server.parse(buffer.getvalue())) == [("section", ["a.pdf", "inner1", "inner2"])]


def test_the_request_holds_the_file_and_its_name_stays_text(server):
    server.answer = lambda data: (200, b"<html><body>" + data + b"</body></html>")
    assert text_of(server.parse(b"sent", 'é"\r\nX: y.pdf')) == "sent"
    path, headers = server.requests[-1]
    assert (path, headers["Accept"], headers["Authorization"]) == ("/tika", "text/xml", "Basic dXNlcjpzQGNyZXQ=")
    assert headers["Content-Disposition"] == 'attachment; filename="%C3%A9%22%0D%0AX%3A%20y.pdf"'


@pytest.mark.parametrize(
    ("answer", "status", "transient"),
    [
        ((415, b""), "unsupported", False),
        ((422, b""), "failed", False),
        ((422, b"org.apache.tika.exception.EncryptedDocumentException"), "encrypted", False),
        ((503, b""), "failed", True),
        ((302, b""), "failed", True),
        ((200, b"{}"), "failed", True),
        ((200, b"<html>" + bytes(5000)), "too_large", False),
    ],
)
def test_a_refusal_is_the_file_s_fault_or_the_server_s(server, answer, status, transient):
    server.answer = lambda _: answer
    failure = server.parse(b"x", limits=Limits(max_characters=1000)).failure
    assert (failure.status, failure.transient, "cret" in failure.message) == (status, transient, False)


def test_an_answer_that_stops_midway_is_partial(server):
    server.answer = lambda _: (200, b'<html><body><div class="page">one</div><div class="page">tw')
    result = server.parse(b"x")
    assert (result.pages[0].text, result.failure.message) == ("one", "Tika stopped before the end of the file")


def test_a_server_that_is_down_is_a_passing_fault_and_one_that_hangs_is_given_up(tmp_path):
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        parser = TikaParser(f"http://user:secret@127.0.0.1:{port.getsockname()[1]}")
        failure = parse_bytes(parser, tmp_path, b"x").failure
        assert (failure.transient, "secret" in f"{failure}{parser}") == (True, False)
        port.listen()
        assert "took over" in parse_bytes(parser, tmp_path, b"x", limits=Limits(parse_seconds=0.5)).failure.message


@pytest.mark.parametrize("url", ["tika:9998", "file:///x", "http://", "http://host:port"])
def test_a_url_must_be_a_web_address(url):
    with pytest.raises(ValueError, match="url must be"):
        TikaParser(url)


@pytest.mark.parametrize(("version", "paths"), [(3, ["/tika/xml", "/tika", "/tika"]), (4, ["/tika/xml", "/tika/xml"])])
def test_each_version_is_asked_where_it_gives_xhtml(server, version, paths):
    server.version, server.answer = version, lambda data: (200, b"<html><body><p>%b</p></body></html>" % data)
    assert [text_of(server.parse(word)) for word in (b"one", b"two")] == ["one", "two"]
    assert [path for path, _ in server.requests] == paths


def test_a_server_that_is_upgraded_costs_one_more_try(server):
    server.answer = lambda data: (200, b"<html><body><p>text</p></body></html>")
    server.parse(b"x")
    server.version = 4
    assert server.parse(b"x").failure.transient
    assert text_of(server.parse(b"x")) == "text"


@pytest.mark.parametrize(("status", "transient"), [("TIMEOUT", False), ("OOM", False), ("UNSPECIFIED_CRASH", True)])
def test_a_file_that_is_too_much_for_tika_4_is_not_sent_for_ever(server, status, transient):
    server.version, server.answer = 4, lambda data: (503, b'{"status":"%b"}' % status.encode())
    assert server.parse(b"x").failure.transient is transient


@pytest.mark.parametrize(("stopped_for", "transient"), [(0, False), (125, True)])
def test_a_stop_of_the_process_is_not_the_files_timeout(tmp_path, monkeypatch, stopped_for, transient):
    times = iter([0, 0, 0.2 + stopped_for])
    monkeypatch.setattr(tika_server, "time", SimpleNamespace(monotonic=lambda: next(times)))
    with socket.create_server(("127.0.0.1", 0)) as silent:
        parser = TikaParser(f"http://127.0.0.1:{silent.getsockname()[1]}")
        result = parse_bytes(parser, tmp_path, b"x", "file", limits=Limits(parse_seconds=0.2))
    assert result.failure.transient is transient
