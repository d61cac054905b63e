"""Cutting a document's own text where LibreOffice breaks its pages."""

from bisect import bisect_right
from contextlib import ExitStack
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import accumulate, pairwise

from connector.content.metadata import Metadata
from connector.content.writer import XhtmlWriter
from connector.language.scripts import word_pattern
from connector.parsers.base import Input
from connector.parsers.external.libreoffice import to_pdf
from connector.parsers.office.documents.doc import open_doc
from connector.parsers.office.documents.flow import Block, Flow, write_flow, write_pages
from connector.parsers.office.documents.odt import open_odt
from connector.parsers.office.documents.rtf import open_rtf
from connector.parsers.office.encryption import decrypted
from connector.parsers.office.ole.writer import SIGNATURE
from connector.parsers.office.word.rendering import page_texts

_SURE_RUN, _NEAR, _SLACK = 5, 3, 200
_LEAST_SHARE_FOUND = 0.5
_SHORT_PAGE_CHARACTERS = 1000  # too little to run over, so saved pages this short need no rendering


def write_rendered(source: Input, out: XhtmlWriter, metadata: Metadata) -> None:
    with source.path.open("rb") as stream:
        start = stream.read(len(SIGNATURE))
    suffix = ".doc" if start == SIGNATURE else ".odt" if start.startswith(b"PK") else ".rtf"
    with {".doc": open_doc, ".odt": open_odt, ".rtf": open_rtf}[suffix](source, out, metadata) as flow:
        locked = "encrypted" in metadata
        saved = flow.basis == "saved"
        if (saved and flow.longest_page < _SHORT_PAGE_CHARACTERS) or (locked and suffix == ".odt"):
            write_flow(flow, out)
            return
        with ExitStack() as stack:
            plain = replace(source, path=stack.enter_context(decrypted(source))) if locked else source
            rendering = page_texts(stack.enter_context(to_pdf(plain, suffix)))
        # A conversion without a window saves the breaks, and the count, of a layout that it has not finished.
        confirmed = saved and len(rendering) == len(flow.pages)
        if not confirmed and (pages := paginate(flow, rendering)):
            write_pages(pages, "rendered", out)
        else:
            write_flow(flow, out)


def paginate(flow: Flow, rendering: list[str]) -> list[list[Block]]:
    """The flow's blocks on the rendered pages, or no pages if the rendering shows too little of their text."""
    blocks = [block for page in flow.pages for block in page]
    starts = list(accumulate((len(block.text) + 1 for block in blocks), initial=0))
    found = list(word_pattern().finditer("\n".join(block.text for block in blocks)))
    words, places = [word[0].casefold() for word in found], [word.start() for word in found]
    spans, matched = _spans(words, rendering)
    if matched < len(words) * _LEAST_SHARE_FOUND:
        return []
    forced = [starts[count] for count in accumulate(map(len, flow.pages), initial=0)]
    cuts, following = [], starts[-1]
    for span in reversed(spans[1:]):  # a page that shows none of the text starts, and ends, where the next starts
        if span:
            previous, first = places[span[0] - 1] if span[0] else -1, places[span[1]]
            natural = (options[bisect_right(options, first) - 1] for options in (forced, starts))
            following = next((place for place in natural if place > previous), first)
        cuts.append(following)
    return [_between(blocks, starts, *bounds) for bounds in pairwise([0, *reversed(cuts), starts[-1]])]


def _spans(words: list[str], rendering: list[str]) -> tuple[list[tuple[int, int] | None], int]:
    """For each page, the first word that earlier pages left and the first that it shows; and how many were found."""
    spans: list[tuple[int, int] | None] = []
    done = matched = 0
    for text in rendering:
        shown = [word.casefold() for word in word_pattern().findall(text)]
        runs = _runs(words[done : done + 2 * len(shown) + _SLACK], shown)
        spans.append((done, done + runs[0].start) if runs else None)
        done += runs[-1].stop if runs else 0
        matched += sum(map(len, runs))
    return spans, matched


def _runs(words: list[str], shown: list[str]) -> list[range]:
    """The runs of the next words that a page shows. One that leaps ahead, or is short and alone, is chance."""
    runs: list[range] = []
    ours = theirs = 0
    for start, at, size in SequenceMatcher(None, words, shown, autojunk=False).get_matching_blocks()[:-1]:
        skipped, extra = start - ours, at - theirs
        adjoins = skipped <= _NEAR and (extra <= _NEAR or not runs)
        if adjoins or (size >= _SURE_RUN and skipped <= extra + size * _SURE_RUN):
            runs.append(range(start, start + size))
            ours, theirs = start + size, at + size
    return runs


def _between(blocks: list[Block], starts: list[int], start: int, end: int) -> list[Block]:
    parts = []
    for index in range(bisect_right(starts, start) - 1, bisect_right(starts, end - 1) if start < end else 0):
        block, first, last = blocks[index], max(start - starts[index], 0), end - starts[index]
        asides = tuple(aside for aside in block.asides if first <= min(aside[0], len(block.text)) < last)
        earlier_cells = "\t" * block.text.count("\t", 0, first) if block.table else ""
        parts.append(replace(block, text=earlier_cells + block.text[first:last], asides=asides))
    return parts
