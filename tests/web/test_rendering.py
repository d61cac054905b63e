import io
import os
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed

import pytest
from PIL import Image, ImageOps

from connector.originals import files, pictures
from connector.web import worker_queue
from tests.support import needs
from tests.support.pdfs import make_pdf, make_scan, picture_of, png
from tests.support.web import Site, serving


def inked_and_marked(site, query):
    """The box around all that is printed on the best hit's picture, and the boxes of its marks."""
    page = site.page_of(query)
    picture = Image.open(io.BytesIO(site.get(f"{page}/picture").raise_for_status().content))
    ink = ImageOps.invert(picture.convert("L")).point(lambda value: value > 128 and 255).getbbox()
    boxes = site.get(f"{page}/marks", params={"q": query}).json()["boxes"]
    return pytest.approx([edge / size for edge, size in zip(ink, picture.size * 2, strict=True)], abs=0.01), boxes


@pytest.mark.parametrize("query", ['"walnuts and apples fall"', "nested easement", "the known vault"])
def test_the_marks_lie_on_the_words_also_in_a_member_and_behind_a_password(site, query):
    ink, boxes = inked_and_marked(site, query)
    assert boxes == [ink]


def test_the_marks_lie_on_the_words_of_scans(workspace):
    needs.program("tesseract", "tesseract-ocr")
    make_scan(workspace.docs / "scan.pdf", ["The tenant pays the deposit"])
    workspace.write("photo.png", png(picture_of("The landlord keeps the garden")))
    workspace.index()
    with serving(workspace) as site:
        for query in ("the tenant pays the deposit", "the landlord keeps the garden"):
            ink, boxes = inked_and_marked(site, query)
            assert boxes == [ink]


def test_a_picture_is_narrowed_on_request_but_never_enlarged(site):
    answers = (site.get(site.page_of("walnuts") + "/picture", params={"width": width}) for width in (1, 800, 9000))
    assert [Image.open(io.BytesIO(answer.content)).width for answer in answers] == [1, 800, 1600]


def test_a_remote_file_is_drawn_and_served(workspace, store, tmp_path):
    content = make_pdf(tmp_path / "a.pdf", ["Distant herons"]).read_bytes()
    store.put("ü/a #1.pdf", content)
    workspace.source.update(url=store.url(), options=store.options)
    workspace.index()
    with serving(workspace) as site:
        ink, boxes = inked_and_marked(site, "distant herons")
        assert boxes == [ink]
        assert site.original_of("herons").content == content


def test_other_formats_have_no_picture(site):
    assert site.get(site.page_of("keep") + "/picture").status_code == 422


def test_only_the_indexed_bytes_are_drawn(workspace, tmp_path):
    changed, linked = (make_pdf(workspace.docs / f"{word}.pdf", [word]) for word in ("changed", "linked"))
    workspace.index()
    make_pdf(changed, ["other"])
    linked.symlink_to(linked.rename(tmp_path / "outside.pdf"))
    with serving(workspace) as site:
        assert site.get(site.page_of("changed") + "/picture").status_code == 409
        assert site.get(site.page_of("linked") + "/picture").status_code == 404
        assert site.get(site.page_of("changed")).json()["text"] == "changed"


def test_a_drawing_that_kills_its_worker_costs_only_that_picture(site, monkeypatch):
    with Site(site.backend.without_caches()) as fresh:
        address = fresh.page_of("walnuts") + "/picture"
        with monkeypatch.context() as patch:
            patch.setattr(pictures, "Draw", lambda *_: lambda report: os._exit(7))
            answer = fresh.get(address)
        assert (answer.status_code, answer.json()["error"]) == (422, "the parser crashed: exit status 7")
        assert fresh.get(address).status_code == 200


def test_while_the_workers_are_busy_few_pictures_wait_and_searches_go_on(site, monkeypatch):
    free, executor, calls = threading.Event(), site.backend.extractor.executor, []
    call = executor.call

    def held_up(*arguments):
        calls.append(arguments)
        free.wait(60)
        return call(*arguments)

    monkeypatch.setattr(executor, "call", held_up)
    monkeypatch.setattr(worker_queue, "_WAITING", 2)
    with Site(site.backend.without_caches()) as fresh, ThreadPoolExecutor(6) as threads:
        address = fresh.page_of("walnuts") + "/picture"
        answers = as_completed([threads.submit(fresh.get, address) for _ in range(6)])
        try:
            assert [next(answers).result().status_code for _ in range(2)] == [503, 503]
            assert fresh.search("walnuts")["total_pages"] == 1
        finally:
            free.set()
        assert [each.result().status_code for each in answers] == [200] * 4
    assert len(calls) == 1


def test_old_copies_leave_the_disk(workspace, monkeypatch):
    monkeypatch.setattr(files, "_KEPT_COPIES", 2)
    words = ["one", "two", "three", "four"]
    for word in words:
        make_pdf(workspace.docs / f"{word}.pdf", [word])
    workspace.index()
    with serving(workspace) as site:
        for word in words:
            site.get(site.page_of(word) + "/picture").raise_for_status()
        assert len(list(site.backend.extractor.scratch.glob("shown-*"))) == 2
