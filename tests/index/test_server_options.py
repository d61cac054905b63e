"""The settings that only a server has."""

import dataclasses
import json
import unicodedata

import pytest

from connector.errors import StoreError
from connector.index.base import Stamp
from connector.index.query.words import fold, stemmer
from connector.index.results import Search
from connector.index.server import ServerIndex, mapping
from connector.index.settings import LANGUAGES
from tests.support.indexed import make_file, ranked, span


def changed(settings, **changes):
    return ServerIndex(dataclasses.replace(settings, **changes))


def test_the_stemming_language_is_chosen_when_an_index_is_made(server_settings, caplog):
    file = make_file("a.pdf", "Die alten Häuser")
    with changed(server_settings) as english, changed(server_settings, language="German") as german:
        english.prepare()
        german.prepare()
        assert "until pagedex index --rebuild" in caplog.text
        staged = german.start_rebuild()
        staged.write([file])
        german.finish_rebuild(staged)
        (hit,) = english.search(Search("altes Haus")).files[0].hits
    assert [hit.snippet[start:end] for start, end in hit.highlights] == ["alten", "Häuser"]


def test_the_server_has_a_stemmer_for_every_language(server):
    analyzers, filters = {}, {}
    for language in LANGUAGES:
        body = mapping.definition(dataclasses.replace(server.settings, language=language), Stamp("i", "g"), "alias")
        filters[language] = body["settings"]["analysis"]["filter"]["stem"]
        analyzers[language] = {"tokenizer": "standard", "filter": [language]}
        assert stemmer(language)("test")
    name = server.settings.index
    server.request("PUT", f"/{name}", {"settings": {"analysis": {"filter": filters, "analyzer": analyzers}}})
    for language in LANGUAGES:
        assert server.request("POST", f"/{name}/_analyze", {"analyzer": language, "text": "test"})["tokens"]


def test_the_server_and_the_embedded_index_see_the_same_words(server):
    text = "Ærøskøbing's İstanbul GROẞE œuvre, x² ﬁn Việt Ёж мой ΆΛΦΑΣ 𠮷野家 ｶﾅ a_b 3.14 ภาษา كِتَاب co\u00adop ❤\ufe0f"
    text += " happily possibly technology relational skies is agreed"
    with ServerIndex(server.settings) as index:
        index.prepare()
    for field, stem in {"content.exact": str, "content": stemmer("english")}.items():
        tokens = server.request("POST", f"/{server.settings.index}/_analyze", {"field": field, "text": text})["tokens"]
        assert [each["token"] for each in tokens] == [stem(word) for word in fold(text).split()]


def test_the_server_ends_words_at_the_characters_that_the_embedded_index_does(server):
    """Of those that every Python knows: the tokenizer's ranges are a fixed list."""
    known = [chr(code) for code in range(0x20100) if unicodedata.ucd_3_2_0.category(chr(code)) not in {"Cn", "Cs"}]
    # Compatibility characters are left out: `fold` alone splits a fraction, or a ligature of several words.
    probes = [f"a{each}b" for each in known if unicodedata.is_normalized("NFKC", each)]
    with ServerIndex(server.settings) as index:
        index.prepare()
    counts = []
    for start in range(0, len(probes), 2000):
        some = probes[start : start + 2000]
        body = {"field": "content.exact", "text": " ".join(f"{probe} end" for probe in some)}
        tokens = server.request("POST", f"/{server.settings.index}/_analyze", body)["tokens"]
        counts += [len(words.split()) for words in " ".join(each["token"] for each in tokens).split(" end")[:-1]]
    assert [probe for probe, count in zip(probes, counts, strict=True) if count != len(fold(probe).split())] == []


def test_shards_and_replicas_are_applied(server):
    with changed(server.settings, shards=3, replicas=0) as index:
        index.prepare()
        index.write([make_file(f"{number}.pdf", *["word"] * 5, data=str(number // 2)) for number in range(6)])
        index.refresh()
        assert ranked(index, "word", pages_per_file=1) == ["0.pdf:1", "2.pdf:1", "4.pdf:1"]
    (made,) = server.request("GET", f"/{server.settings.index}/_settings").values()
    assert (made["settings"]["index"]["number_of_shards"], made["settings"]["index"]["number_of_replicas"]) == (
        "3",
        "0",
    )


def test_pages_go_through_the_ingest_pipeline_and_a_missing_one_stops_the_run(server):
    name, file = server.settings.index, make_file("a.pdf", "text")
    with changed(server.settings, pipeline=name) as index:
        index.prepare()
        with pytest.raises(StoreError, match="create the ingest pipeline"):
            index.write([file])
        server.request("PUT", f"/_ingest/pipeline/{name}", {"processors": [{"uppercase": {"field": "content"}}]})
        try:
            index.write([file])
        finally:
            server.request("DELETE", f"/_ingest/pipeline/{name}")
        assert index.read(span(file))[0].page.text == "TEXT"


def test_metadata_never_changes_the_mapping(server):
    path = f"/{server.settings.index}/_mapping"
    with ServerIndex(server.settings) as index:
        index.prepare()
        before = json.dumps(server.request("GET", path))
        assert index.write([make_file("a.eml", "text", meta={"raw": {f"X-{n}": ["v"] for n in range(2100)}})]) == {}
    assert json.dumps(server.request("GET", path)) == before
