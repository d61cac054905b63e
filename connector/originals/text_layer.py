"""The words and comments of a PDF's page, each with its place on the page as that is drawn."""

import unicodedata
from collections.abc import Iterator
from itertools import groupby

import pymupdf
from pymupdf import mupdf

from connector.parsers.pdf import bidi, mupdf_glyphs

Placed = tuple[str, tuple[float, float, float, float]]
"""A text and its (left, top, right, bottom), as fractions of the page's width and height."""


def placed_texts(page: pymupdf.Page) -> tuple[list[Placed], list[Placed]]:
    """The words in reading order, and the comments.

    They are read from the list of commands that also draws the page. `Page.get_text` undoes the rotation first, and
    `rotation_matrix` does not restore it if the page has a UserUnit, or a CropBox that reaches past its MediaBox.
    """
    drawing = page.get_displaylist()
    area = drawing.rect
    shown = pymupdf.Matrix(1, 0, 0, 1, -area.x0, -area.y0) * pymupdf.Matrix(1 / area.width, 1 / area.height)
    options = mupdf.FzStextOptions(mupdf.FZ_STEXT_CLIP)
    text_page = pymupdf.TextPage(mupdf.FzStextPage(drawing.this, options))

    def placed(found: Iterator[tuple[str, pymupdf.Rect]]) -> list[Placed]:
        boxes = ((text, (box * shown) & (0, 0, 1, 1)) for text, box in found if text.strip("\ufffd"))
        return [(unicodedata.normalize("NFKC", text), tuple(box)) for text, box in boxes if not box.is_empty]

    return placed(_words(text_page)), placed(_comments(page))


def _words(text_page: pymupdf.TextPage) -> Iterator[tuple[str, pymupdf.Rect]]:
    found = text_page.extractWORDS()
    if not any(bidi.has_right_to_left(entry[4]) for entry in found):
        yield from ((entry[4], pymupdf.Rect(entry[:4])) for entry in found)
        return
    blocks = (block["lines"] for block in text_page.extractRAWDICT()["blocks"] if "lines" in block)
    for lines in blocks:
        if any(abs(line["dir"][1]) > 0.1 for line in lines):
            area = pymupdf.Rect(lines[0]["bbox"])
            for line in lines:
                area |= line["bbox"]
            yield from ((entry[4], box) for entry in found if (box := pymupdf.Rect(entry[:4])) in area)
        else:
            for glyphs, top, bottom in mupdf_glyphs.glyph_rows(lines):
                yield from _row_words(glyphs, top, bottom)


def _row_words(glyphs: list[bidi.Glyph], top: float, bottom: float) -> Iterator[tuple[str, pymupdf.Rect]]:
    """MuPDF's own words have the letters of a ligature, such as lam-alef, the wrong way round."""
    runs: list[list[bidi.Glyph]] = [[]]
    for glyph in sorted(glyphs, key=lambda glyph: glyph.left + glyph.right):
        if glyph.text.isspace() or (runs[-1] and glyph.left - runs[-1][-1].right > glyph.size * bidi.WORD_GAP):
            runs.append([])
        runs[-1] += [] if glyph.text.isspace() else [glyph]
    from_the_right = bidi.mostly_right_to_left("".join(glyph.text for glyph in glyphs))
    words = [
        (bidi.reading_order(run, from_the_right), pymupdf.Rect(run[0].left, top, run[-1].right, bottom))
        for run in runs
        if run
    ]
    in_order = words[::-1] if from_the_right else words
    for against, group in groupby(in_order, lambda word: _runs_against(word[0], from_the_right)):
        yield from list(group)[:: -1 if against else 1]


def _runs_against(word: str, from_the_right: bool) -> bool:
    return any(map(str.isalpha, word)) and bidi.has_right_to_left(word) != from_the_right


def _comments(page: pymupdf.Page) -> Iterator[tuple[str, pymupdf.Rect]]:
    for annotation in page.annots():
        if text := annotation.info["content"]:
            box = mupdf.pdf_bound_annot(annotation.this)
            yield f"{text}\n{annotation.info['title']}", pymupdf.Rect(box.x0, box.y0, box.x1, box.y1)
