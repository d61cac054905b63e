import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pymupdf
import pytest
from PIL import Image

from connector.errors import ParseError
from connector.model import Limits
from connector.parsers.base import Input
from connector.parsers.external import libreoffice
from tests.support import needs
from tests.support.word import docx, field, p, picture


@pytest.fixture
def installed():
    needs.program("soffice", "libreoffice-writer")


@pytest.fixture
def server():
    class Recorder(BaseHTTPRequestHandler):
        def parse_request(self):
            seen.append(self.raw_requestline)
            return super().parse_request()

    seen = []
    with HTTPServer(("127.0.0.1", 0), Recorder) as http:
        threading.Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{http.server_port}", seen
        http.shutdown()


def linking_docx(path, image, text):
    body = p("visible", picture('r:link="image"'), field(f'INCLUDETEXT "{text}"', "cached"))
    body += p(field(f'INCLUDEPICTURE "{image}" \\d', "cached"))
    body += p('<w:r><w:pict><v:shape style="width:9pt;height:9pt"><v:imagedata r:id="image"/></v:shape></w:pict></w:r>')
    docx(path, body, links=[("image", "image", image)])


def linking_odt(path, image, text):
    prefixes = ("office", "text", "draw")
    namespaces = " ".join(
        f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n.replace("aw", "awing")}:1.0"' for n in prefixes
    )
    path.write_text(
        f'<?xml version="1.0"?><office:document {namespaces} xmlns:xlink="http://www.w3.org/1999/xlink" '
        'office:mimetype="application/vnd.oasis.opendocument.text"><office:body><office:text><text:p>visible'
        f'<draw:frame><draw:image xlink:href="{image}"/></draw:frame></text:p><text:section text:name="linked">'
        f'<text:section-source xlink:href="{text}" text:filter-name="Text"/><text:p>cached</text:p></text:section>'
        "</office:text></office:body></office:document>"
    )


def linking_rtf(path, image, text):
    fields = (f'INCLUDEPICTURE "{image}" \\\\d', f'INCLUDETEXT "{text}"')
    path.write_text(r"{\rtf1 visible " + "".join(r"{\field{\*\fldinst " + f + r"}{\fldrslt x}}" for f in fields) + "}")


def linking_doc(path, image, text):
    linking_odt(flat := path.with_suffix(".fodt"), image, text)
    profile = f"-env:UserInstallation={libreoffice._profile().as_uri()}"
    subprocess.run(["soffice", profile, "--convert-to", "doc", "--outdir", path.parent, flat], check=True)
    assert image.rpartition("/")[2].encode("utf-16-le") in path.read_bytes()


LINKING = {".doc": linking_doc, ".docx": linking_docx, ".fodt": linking_odt, ".rtf": linking_rtf}


def rendered(path):
    with libreoffice.to_pdf(Input(path), path.suffix) as pdf, pymupdf.open(pdf) as document:
        return document[0].get_text(), [image[2:4] for image in document[0].get_images()]


@pytest.mark.parametrize("suffix", LINKING)
def test_a_link_to_a_server_is_not_followed(installed, server, tmp_path, suffix):
    url, seen = server
    LINKING[suffix](path := tmp_path / f"linking{suffix}", f"{url}/a.png", f"{url}/a.txt")
    assert "visible" in rendered(path)[0]
    assert seen == []


@pytest.mark.parametrize("suffix", LINKING)
def test_a_link_to_a_local_file_is_not_followed(installed, tmp_path, suffix):
    Image.effect_noise((37, 37), 50).save(image := tmp_path / "a.png")
    (private := tmp_path / "a.txt").write_text("private")
    LINKING[suffix](path := tmp_path / f"linking{suffix}", image.as_uri(), private.as_uri())
    text, pictures = rendered(path)
    assert "visible" in text
    assert "private" not in text
    assert (37, 37) not in pictures


def test_a_conversion_is_stopped_before_the_workers_limit(installed, tmp_path):
    source = Input(docx(tmp_path / "a.docx", p("text")), limits=Limits(parse_seconds=0.04))
    with pytest.raises(ParseError, match=r"did not finish in 0\.03 seconds"), libreoffice.to_pdf(source, ".docx"):
        pass


def test_without_libreoffice_the_remedy_names_the_package(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(libreoffice, "_MAC_PROGRAM", "absent")
    assert "apt install libreoffice-writer" in libreoffice.unavailable()
