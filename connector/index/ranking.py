"""What counts for how much in a score, and the parts of a result that both indexes build alike."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from connector.blocks.lines import heading_at
from connector.index.page_text import FILE_NAME, PageText, labelled
from connector.index.query.marks import Marker, excerpt
from connector.index.query.tree import Row, Together
from connector.index.results import Hit, Search
from connector.language.scripts import characters_per_word
from connector.model import Document

# `PageText` says what each zone is.
OWN_WEIGHTS = {"body": 1.0, "margin": 0.05, "about": 0.3, "properties": 0.3}
CONTEXT_WEIGHT = 0.5
BRIDGE_SCORE = 1e-7  # below what any word scores: a phrase that is whole on a page comes before one that is split
CHECKED_SCORE = 5.0  # that of a fairly rare word, for a match that was found by reading the page
UNSCORED = 1e-9  # for a page that matches by a filter or an exclusion alone, beside others that have a word

# A score is multiplied by these if the query's words are within NEAR_DISTANCE other words, and again if in a row.
NEAR_FACTOR = 2.0
ROW_FACTOR = 3.0
NEAR_DISTANCE = 10
VERBATIM_FACTOR = 10.0  # for numbers or a passage exactly as typed: BM25 says little if all the words are common

MAX_COPIES = 100


def near_distance(row: Row) -> int:
    """Each word is looked for once, so its repeats are among the others."""
    repeats = len(row.words) - len(set(row.words))
    return repeats + NEAR_DISTANCE * max(characters_per_word(word.text[0]) for word in row.words)


def rows_to_raise(together: Together) -> Iterator[tuple[Sequence[Row], float]]:
    """Rows of one stream, and the factor for a page that has any. `4 7 2` as it was typed comes before `4.7.2`."""
    yield together.rows, ROW_FACTOR
    if together.rows[0].strict != together.rows[0]:
        yield [row.strict for row in together.rows], VERBATIM_FACTOR
    if together.verbatim:
        yield together.verbatim, VERBATIM_FACTOR


def make_hit(marker: Marker, score: float, document: Document, text: PageText) -> Hit:
    """The hit's document is whole, except for `meta.raw`, which may be large. Its heading is the match's."""
    document.get("meta", {}).pop("raw", None)
    marker = marker.for_file(document["file"].get("checksum"))
    if found := marker.placed_snippet(text.body, text.language):
        _set_heading(document["page"], text.body, found[0])
        return Hit(score, *found[1], document)
    if snippet := marker.snippet(text.margin, text.language):
        return Hit(score, *snippet, document)
    for label, value in labelled(f"{text.about}\n{text.properties}"):
        if snippet := (marker.name_snippet if label == FILE_NAME else marker.snippet)(value, text.language):
            opening = f"{label[:1].upper()}{label[1:]}: "
            marks = tuple((start + len(opening), end + len(opening)) for start, end in snippet[1])
            return Hit(score, opening + snippet[0], marks, document, label)
    return Hit(score, *excerpt(text.body, (0, 0), []), document)


def with_notes(hits: Iterator[Hit], notes: tuple[str, ...]) -> Iterator[Hit]:
    return (replace(hit, notes=notes) for hit in hits) if notes else hits


def _set_heading(page: Document, text: str, offset: int) -> None:
    if heading := heading_at(offset, text, page.get("structure"), page.get("heading"), page.get("previous_heading")):
        page["heading"] = heading
    else:
        page.pop("heading", None)


def in_order(hits: Iterable[Hit], request: Search) -> tuple[Hit, ...]:
    """A file's best hits, as they are shown."""
    return tuple(sorted(hits, key=lambda hit: hit.document["page"]["number"]) if request.in_page_order else hits)
