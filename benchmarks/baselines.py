"""What Pagedex is measured against. Each runs in a process of its own: `python baselines.py NAME ARGUMENTS`."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path


def get_text(folder: str) -> None:
    import pymupdf

    print(sum(len(page.get_text()) for path in _pdfs(folder) for page in pymupdf.open(path)))


def tika(folder: str) -> None:
    print(sum(map(len, _tika_texts(_pdfs(folder)))))


def tika_share(folder: str) -> None:
    """Each file's path and its text, with that of its attachments, as a line of JSON."""
    import json

    paths = sorted(str(path) for path in Path(folder).rglob("*") if path.is_file())
    for path, text in zip(paths, _tika_texts(paths), strict=True):
        print(json.dumps([os.path.relpath(path, folder), text]))


def xberg(folder: str) -> None:
    import asyncio

    import xberg

    async def characters(path: str) -> int:
        config = xberg.ExtractionConfig(use_cache=False, disable_ocr=True)
        found = await xberg.extract(xberg.ExtractInput(kind="uri", uri=path), config)
        return sum(len(document.content) for document in found.results)

    print(sum(asyncio.run(characters(path)) for path in _pdfs(folder)))


def pytesseract(scan: str) -> None:
    """As it is usually called: a colour picture at 300 dpi, and Tesseract's own threads."""
    import pymupdf
    import pytesseract

    for page in pymupdf.open(scan):
        print(pytesseract.image_to_string(page.get_pixmap(dpi=300).pil_image()))


def walk(folder: str) -> None:
    for directory, _, names in os.walk(folder):
        for name in names:
            os.stat(os.path.join(directory, name))


def small_files(folder: str, database: str) -> None:
    import hashlib
    import sqlite3

    import magic

    detector = magic.Magic(mime=True)
    with sqlite3.connect(database) as connection:
        connection.execute("CREATE VIRTUAL TABLE pages USING fts5(text, path UNINDEXED, sha UNINDEXED, type UNINDEXED)")
        for directory, _, names in os.walk(folder):
            for name in names:
                with open(path := os.path.join(directory, name), "rb") as stream:
                    data = stream.read()
                row = data.decode(), path, hashlib.sha256(data).hexdigest(), detector.from_buffer(data)
                connection.execute("INSERT INTO pages VALUES (?, ?, ?, ?)", row)


def bulk(url: str, index: str, requests: str) -> None:
    """Send bulk bodies that are ready on disk, one after the other, and refresh."""
    import json
    from urllib.request import Request, urlopen

    headers = {"content-type": "application/x-ndjson"}
    for path in sorted(Path(requests).iterdir()):
        with urlopen(Request(f"{url}/{index}/_bulk", path.read_bytes(), headers)) as answer:
            if json.load(answer)["errors"]:
                sys.exit("the server refused an item")
    urlopen(Request(f"{url}/{index}/_refresh", method="POST")).close()


def _tika_texts(paths: list[str]) -> Iterator[str]:
    """Without OCR. A file that Tika refuses has no text."""
    os.environ["PATH"] = ""  # or it would start Tesseract several times for each file, only to see whether it is there
    import iscc_tika

    pdf = iscc_tika.PdfParserConfig().set_ocr_strategy(iscc_tika.PdfOcrStrategy.NO_OCR)
    extractor = iscc_tika.Extractor().set_pdf_config(pdf).set_extract_string_max_length(2**31 - 1)
    extractor = extractor.set_ocr_config(iscc_tika.TesseractOcrConfig().set_skip_ocr(True))
    for path in paths:
        try:
            yield extractor.extract_file_to_string(path)[0]
        except Exception as error:
            print(f"{path}: {error!r}", file=sys.stderr)
            yield ""


def _pdfs(folder: str) -> list[str]:
    return sorted(map(str, Path(folder).rglob("*.pdf")))


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
