"""A page's text in the `search` object of its document."""

from connector.index import page_text
from connector.index.page_text import ZONES, Bridge, PageText
from connector.index.server.clauses import BRIDGE, PAGE_BREAK
from connector.index.server.connection import Json
from connector.language.analysis import Tokens
from connector.language.stemming import DEFAULT_LANGUAGE


def text_fields(text: PageText, zone_tokens: list[Tokens], bridge: Bridge | None) -> Json:
    """Pagedex searches `words` and `stems`. `margin`, `about` and `context` are there for people's own queries."""
    zones = dict(zip(ZONES, zone_tokens, strict=True))
    said = page_text.labelled(f"{text.about}\n{text.properties}")
    fields: Json = {
        "margin": text.margin,
        "about": "\n".join(value for _, value in said),
        "about_labels": "\n".join(label for label, _ in said),
        "context": text.context,
        "language": text.language,
        "words": {zone: words for zone, tokens in zones.items() if (words := tokens.all_words)},
        "stems": {zone: stems for zone, tokens in zones.items() if (stems := tokens.all_stems)},
    }
    if bridge:
        fields[BRIDGE], fields["stems"][BRIDGE] = (f" {PAGE_BREAK} ".join(ends) for ends in bridge)
    return fields


def stored_text(source: Json) -> PageText:
    """As much as a snippet needs. A document that another program wrote has no `search` object."""
    search = source.get("search", {})
    said = zip(search.get("about_labels", "").split("\n"), search.get("about", "").split("\n"), strict=False)
    about = "\n".join(f"{label}\t{value}" for label, value in said if value)
    language = search.get("language", DEFAULT_LANGUAGE)
    return PageText(source.get("content", ""), search.get("margin", ""), about, "", "", language)
