import json

import pytest

from connector import Metadata, Page
from connector.documents import FileInfo
from connector.ingest.extract.content import content_of
from connector.ingest.extract.meta import meta
from connector.strategies.results.result import Result


def test_known_keys_are_typed_and_the_rest_stays_raw():
    given = {
        "title": ["A\nreport", "Other"],
        "author": ["A", "B"],
        "created": ["2020-01-02T03:04:05+01:00"],
        "location": ["48.1,11.5"],
        "pages": ["3"],
    }
    assert meta(Metadata(given), None) == {
        "title": "A report",
        "author": ["A", "B"],
        "created": "2020-01-02T02:04:05Z",
        "location": {"lat": 48.1, "lon": 11.5},
        "raw": {"title": ["Other"], "pages": ["3"]},
    }


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("created", "spring"),
        ("created", "0000-00-00"),
        ("date", "1601-01-01T00:00:00Z"),
        ("date", "9999-12-31T23:00-05:00"),
        ("location", "nan,0"),
        ("location", "91,0"),
    ],
)
def test_a_value_that_its_field_cannot_hold_is_kept_raw(key, value):
    assert meta(Metadata({key: [value]}), None) == {"raw": {key: [value]}}


def test_long_values_and_many_keys_are_capped_and_say_so():
    found = meta(Metadata({"creator_tool": ["x" * 40_000], **{f"header {n}": ["value"] for n in range(2100)}}), None)
    assert found["creator_tool"] == "x" * 1999 + "…"
    assert len(found["raw"]) == 200
    assert found["raw"]["pagedex:left_out"] == ["1901 values"]
    assert len(json.dumps(meta(Metadata({f"key {n}": ["y" * 2000] for n in range(100)}), None))) < 17_000


def test_the_language_of_the_text_beats_the_declared_one():
    declared = Metadata({"language": ["en-US"]})
    german = Page(1, "Der Vertrag beginnt am ersten Tag des Monats und endet, ohne dass es einer Kündigung bedarf.")

    def language(page):
        content, _ = content_of(FileInfo(1, "text/plain", None), Result((page,), declared), None)
        return content.meta["language"]

    assert language(german) == "de"
    assert language(Page(1, "12 34")) == "en"
