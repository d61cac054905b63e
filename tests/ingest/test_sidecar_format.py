import pytest

from connector.ingest.sidecar_format import read_tags

CLEAN = "client: Müller Söhne\nmatter: 007\n"


@pytest.mark.parametrize(
    "data",
    [
        *(CLEAN.encode(charset) for charset in ("utf-8", "utf-8-sig", "utf-16", "cp1252")),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace(": ", ":\t").replace("\n", "\t\n\n").encode(),
        CLEAN.replace(" ", "\xa0").encode(),
        CLEAN.replace("ü", "u\u0308").encode(),
        f"---\n# ours\n{CLEAN}---\n".encode(),
        "external:\n  client: 'Müller Söhne'\n  matter: 007".encode(),
        "Tags:\n\tclient: Müller  Söhne\n\tmatter: 007".encode(),
        "- client: Müller Söhne\n- matter: 007".encode(),
        '{\n\t"external": {"client": "Müller Söhne",\t"matter": "007"}\n}'.encode(),
    ],
)
def test_a_sidecar_gives_the_same_tags_however_it_was_saved(data):
    assert read_tags(data) == [("client", "Müller Söhne"), ("matter", "007")]


def test_values_stay_as_typed_and_lists_repeats_and_nesting_lose_nothing():
    text = b"country: NO\nv: 1.10\nwho: [a, b]\nwho: c\ncase: {year: 2024-01-02}\ntags: [urgent]\nclient:\n"
    tags = ["=".join(pair) for pair in read_tags(text)]
    assert tags == ["country=NO", "v=1.10", "who=a", "who=b", "who=c", "case.year=2024-01-02", "=urgent", "client="]
    assert read_tags(b"") == read_tags(b"# nothing yet\n") == []


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("tags: urgent, old", ["urgent", "old"]),
        ("tags: 'Smith, John'", ["Smith, John"]),
        ("client: Smith, John # 2 matters", ["Smith, John"]),
        ("matter: 'Case #12' #13\n#14", ["Case #12"]),
        (r'{"client": "\ud842\udfb7\u7530"}', ["𠮷田"]),
    ],
)
def test_commas_comments_and_escapes_mean_what_the_writer_meant(text, values):
    assert [value for _, value in read_tags(text.encode())] == values


@pytest.mark.parametrize(
    "value", ["!urgent", "!!! read first", "&Co", "&Sons Ltd", "*new", "*new*", "@anna", "%off", ">5", "> 5000", "|a|"]
)
def test_a_value_that_starts_with_a_sign_stays_as_typed(value):
    assert read_tags(f"a: {value}\nb: [{value}, c]\nd: {value}".encode()) == [
        ("a", value),
        ("b", value),
        ("b", "c"),
        ("d", value),
    ]


def test_anchors_standard_tags_and_blocks_keep_their_meaning():
    text = b"a: &firm Acme\nb: !!str 007\nc: >-\n  two\n  lines\nd: |2\n  kept\ne: *firm"
    assert read_tags(text) == [("a", "Acme"), ("b", "007"), ("c", "two lines"), ("d", "kept"), ("e", "Acme")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("client:acme", "space after the colon"),
        ("client=acme", "space after the colon"),
        ("a: b\nmatter: Smith: appeal", "line 2"),
        ("client: {{name}}", "braces"),
        ("a: &a [*a]", "nested too deeply"),
        ("a0: &a0 []\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)), "over 1,000 values"),
        ("a: " + "b" * 3000, "characters"),
        ("#" * 300_000, "bytes"),
        ("a: b\nmatter: Case #12", "# in line 2"),
        ("matter: #12", "# in line 1"),
        ("tags: #urgent #old", "# in line 1"),
    ],
    ids=range(11),
)
def test_what_cannot_be_read_names_its_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        read_tags(text.encode())
