"""What counts for how much in a score, and the parts of a result that both indexes build alike."""

from collections.abc import Iterable

from connector.index.query.marks import Marker
from connector.index.results import Hit, Search
from connector.model import Document

# Beside a match in the page's own text, which weighs 1. `derived.PageText` says what each is.
MARGIN_WEIGHT = 0.05
ABOUT_WEIGHT = 0.3
CONTEXT_WEIGHT = 0.5
BRIDGE_SCORE = 1e-7  # below what any word scores: a phrase that is whole on a page comes before one that is split

# A score is multiplied by these if the query's words are within NEAR_DISTANCE other words, and again if in a row.
NEAR_FACTOR = 2.0
ROW_FACTOR = 3.0
NEAR_DISTANCE = 10

MAX_COPIES = 100


def make_hit(marker: Marker, score: float, document: Document, margin: str, about: str) -> Hit:
    """The hit's document is whole, except for `meta.raw`, which may be large."""
    document.get("meta", {}).pop("raw", None)
    return Hit(score, *marker.snippet(document.get("content", ""), margin, about), document)


def in_order(hits: Iterable[Hit], request: Search) -> tuple[Hit, ...]:
    """A file's best hits, as they are shown."""
    return tuple(sorted(hits, key=lambda hit: hit.document["page"]["number"]) if request.in_page_order else hits)
