"""The settings that only a server has."""

import dataclasses
import json

import pytest

from connector.errors import StoreError
from connector.index.base import Stamp
from connector.index.server import ServerIndex, mapping
from connector.index.settings import LANGUAGES
from tests.support.indexed import make_file, ranked, span


def changed(settings, **changes):
    return ServerIndex(dataclasses.replace(settings, **changes))


def test_the_language_for_peoples_own_queries_is_chosen_when_an_index_is_made(server, caplog):
    file = make_file("a.pdf", "Die alten Häuser")
    with changed(server.settings) as english, changed(server.settings, language="German") as german:
        english.prepare()
        german.prepare()
        assert "until pagedex index --rebuild" in caplog.text
        staged = german.start_rebuild()
        staged.write([file])
        german.finish_rebuild(staged)
        own = {"query": {"match_phrase": {"content": "altes Haus"}}}
        assert server.request("POST", f"/{server.settings.index}/_search", own)["hits"]["total"]["value"] == 1


def test_the_server_has_a_stemmer_for_every_language(server):
    analyzers, filters = {}, {}
    for language in LANGUAGES:
        body = mapping.definition(dataclasses.replace(server.settings, language=language), Stamp("i", "g"), "alias")
        filters[language] = body["settings"]["analysis"]["filter"]["stem"]
        analyzers[language] = {"tokenizer": "standard", "filter": [language]}
    name = server.settings.index
    server.request("PUT", f"/{name}", {"settings": {"analysis": {"filter": filters, "analyzer": analyzers}}})
    for language in LANGUAGES:
        assert server.request("POST", f"/{name}/_analyze", {"analyzer": language, "text": "test"})["tokens"]


def test_peoples_own_queries_find_folded_words_and_their_stems(server):
    text = "Ærøskøbing's GROẞE Ёж ΆΛΦΑΣ 𠮷野家 ｶﾅ a_b co\u00adop happily"
    exact = "aeroskobing s grosse еж αλφασ 𠮷 野 家 カ ナ a b coop happily"
    stemmed = "aeroskob s gross еж αλφασ 𠮷 野 家 カ ナ a b coop happili"
    with ServerIndex(server.settings) as index:
        index.prepare()
    for field, words in {"content.exact": exact, "content": stemmed}.items():
        tokens = server.request("POST", f"/{server.settings.index}/_analyze", {"field": field, "text": text})["tokens"]
        assert [each["token"] for each in tokens] == words.split()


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
