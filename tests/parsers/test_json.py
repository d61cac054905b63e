import json

import pytest

from connector.content.decoding import CHUNK
from connector.parsers.json import JsonParser
from tests.support.texts import parse, texts


@pytest.mark.parametrize(
    ("content", "text"),
    [
        (
            '{"name":"Jos\\u00e9 \\"J\\"","price":2.50,"url":"http://a/b"}',
            'name: José "J"\nprice: 2.50\nurl: http://a/b',
        ),
        ('{\r\n  "a" : "one\\ntwo"\r\n}', "a: one\ntwo"),
        ('{"a": 1}\n{"a": 2}\n', "a: 1\na: 2"),
        ('// the "first\n{"a": 1, /* why */\n"b": 2,}', '// the "first\na: 1\n/* why */\nb: 2'),
        ('{"path": "C:\\data", "cut": "off', "path: C:\\data\ncut: off"),
        ("[" * 100_000 + '"deep"' + "]" * 100_000, "deep"),
    ],
    ids=["escapes", "spacing", "lines", "comments", "slips", "nesting"],
)
def test_keys_and_values_are_read_as_people_save_them(tmp_path, content, text):
    assert texts(parse(JsonParser(), tmp_path, content)) == [text]


def test_a_string_that_spans_chunks_is_unescaped_whole(tmp_path):
    content = json.dumps(["café, crème " * (CHUNK // 10)])
    assert set(" ".join(texts(parse(JsonParser(), tmp_path, content))).split()) == {"café,", "crème"}
