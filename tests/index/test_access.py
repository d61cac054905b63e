from dataclasses import replace

from connector.access.rules import Rule, Rules
from connector.access.visibility import Visibility
from connector.index.results import Search
from connector.index.server import ServerIndex, access
from tests.support import elastic_spec, needs
from tests.support.indexed import make_file


def file_with(name, *checks):
    rules = Rules.of(*([Rule(each[0] == "+", f"group:{each[1:]}") for each in check.split()] for check in checks))
    return [
        page._replace(placement=replace(page.placement, access=rules)) for page in make_file(name, f"secret {name}")
    ]


def test_rules_that_the_lists_do_not_settle_are_fetched_in_parts_by_valid_requests(relay, monkeypatch):
    if not elastic_spec.available():
        needs.missing("Elastic's API specification (scripts/elastic-spec)")
    monkeypatch.setattr(access, "_IDS_AT_ONCE", 2)
    files = [file_with(f"both-{number}", f"+a +x{number}", f"+b +y{number}") for number in range(5)]
    files += [file_with("order", "+a -b +c"), file_with("denied", "-b +a"), file_with("half", "+a", "+c")]
    visibility = Visibility(frozenset({"everyone", "group:a", "group:b"}), frozenset({"docs"}), frozenset({"docs"}))
    with ServerIndex(relay.settings) as index:
        index.prepare()
        index.write(files)
        index.refresh()
        found = [hit.document["file"]["filename"] for hit in index.search_all(Search("secret", visibility=visibility))]
        assert index.search(Search("secret", visibility=visibility, facets=True)).total_files == len(found)
    assert sorted(found) == [*(f"both-{number}" for number in range(5)), "order"]
    assert elastic_spec.errors(relay.requests) == []


def test_a_hidden_page_does_not_decide_how_a_passage_is_read(index):
    hidden = file_with("2 keys open every door and 4.7 locks close every gate", "+b")
    index.write([hidden, file_with("9.2 keys open every door", "+a")])
    index.refresh()
    visibility = Visibility(frozenset({"everyone", "group:a"}), frozenset({"docs"}), frozenset({"docs"}))
    for query, hits in {'"2 keys open every door"': 1, '"7 locks close every gate"': 0}.items():
        results = index.search(Search(query, visibility=visibility))
        assert (results.total_pages, sum("as it was typed" in note for note in results.notes)) == (hits, hits)
