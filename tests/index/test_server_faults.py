"""Faults of a server end in the right index or a clear error. The relay injects those that a real one won't show."""

import dataclasses
import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from connector.errors import BusyError, ConfigError, IndexMissingError, QueryError, StoreError, StoreUnavailableError
from connector.index.cancellation import Cancellation
from connector.index.results import Search
from connector.index.server import ServerIndex
from tests.support.indexed import found, in_export_order, make_file, ranked, span

FILES = [make_file(f"{number}.pdf", "one " * 500, "two " * 500) for number in range(20)]


@pytest.fixture
def connect(relay):
    with ExitStack() as stack:
        yield lambda **changes: stack.enter_context(ServerIndex(dataclasses.replace(relay.settings, **changes)))


@pytest.fixture
def index(connect):
    opened = connect()
    opened.prepare()
    return opened


def assert_all_are_written(index):
    assert index.write(FILES) == {}
    assert list(index.export()) == in_export_order(*FILES)


def test_requests_go_through_the_official_client_and_are_bounded_by_bytes(connect, relay):
    index = connect(bulk_bytes=20_000)
    index.prepare()
    assert_all_are_written(index)
    bulks = [request for request in relay.requests if request.path.endswith("_bulk")]
    assert 15_000 < max(len(request.body) for request in bulks) <= 20_000
    assert {each.headers["content-type"] for each in bulks} == {
        "application/vnd.elasticsearch+x-ndjson; compatible-with=8"
    }


def test_after_429_only_what_was_rejected_is_sent_again(index, relay):
    unlucky = f"{FILES[3][0].placement.file_id}:2"
    relay.fail(429, times=2)
    relay.reject_items(lambda name: name == unlucky)
    assert_all_are_written(index)
    assert [len(ids) for ids in relay.written[:3]] + relay.written[3:] == [40, 40, 40, [unlucky]]


def test_transient_errors_lose_nothing(index, relay):
    relay.fail(503)
    relay.drop()
    relay.drop(after=True)
    relay.reject_items(lambda name: True, 503)
    relay.fail(502, path="_search")
    assert_all_are_written(index)
    assert len(relay.written) == 5


def test_an_outage_ends_in_an_error_and_the_index_works_afterwards(connect, relay):
    index = connect(retry_seconds=0.5)
    index.prepare()
    relay.fail(503, path="", times=None)
    with pytest.raises(StoreUnavailableError, match="HTTP 503"):
        index.write(FILES)
    relay.heal()
    relay.reject_items(lambda name: name.endswith(":2"), times=None)
    with pytest.raises(StoreUnavailableError, match="HTTP 429"):
        index.write(FILES)
    relay.heal()
    assert_all_are_written(index)


def test_closing_the_index_ends_a_write_that_is_waiting_out_an_outage(connect, relay):
    index, refused = connect(retry_seconds=3600), threading.Event()
    index.prepare()
    relay.inject(lambda request: refused.set(), times=None)
    with ThreadPoolExecutor(1) as pool:
        writing = pool.submit(index.write, FILES)
        refused.wait()
        index.close()
        assert isinstance(writing.exception(), StoreUnavailableError)


def test_413_makes_batches_smaller_and_refuses_only_a_page_that_can_never_fit(index, relay):
    huge = make_file("huge.txt", "word " * 10_000)
    relay.max_body = 50_000
    refused = index.write([*FILES[:10], huge, *FILES[10:]])
    assert list(refused) == [huge[0].placement.file_id]
    assert "more than the server takes" in refused[huge[0].placement.file_id]
    assert list(index.export()) == in_export_order(*FILES)
    assert len(relay.written) < 25


def test_a_page_that_the_mapping_refuses_fails_its_file_only(index):
    odd = make_file("odd.pdf", "text", meta={"surprise": "field"})
    refused = index.write([odd, *FILES])
    assert list(refused) == [odd[0].placement.file_id]
    assert "surprise" in refused[odd[0].placement.file_id]
    assert index.sources() == {"docs": 40}


def test_an_index_deleted_in_the_middle_of_a_write_is_not_created_by_it(index, relay, server):
    def delete_first(request):
        server.delete_indices()
        return relay.forward(request)

    before = index.stamp()
    relay.inject(delete_first)
    with pytest.raises(IndexMissingError):
        index.write(FILES)
    assert server.indices() == []
    assert index.prepare().identity != before.identity


def test_a_read_only_index_says_so_and_can_still_be_searched(index, server):
    index.write(FILES[:1])
    index.refresh()
    server.block()
    for change in (lambda: index.write(FILES), lambda: index.delete([span(FILES[0])])):
        with pytest.raises(StoreUnavailableError, match=r"is blocked.*read-only"):
            change()
    assert ranked(index, "one") == ["0.pdf:1"]
    assert list(index.export()) == in_export_order(FILES[0])
    server.block(False)
    assert_all_are_written(index)


def test_a_full_disk_on_the_server_is_not_retried_like_a_full_queue(index, relay):
    relay.reject_items(lambda name: True, 429, "cluster_block_exception", times=None)
    with pytest.raises(StoreUnavailableError, match="free disk space"):
        index.write(FILES)
    assert len(relay.written) == 1


def test_lost_answers_to_creating_and_swapping_do_no_harm(connect, relay, server):
    index = connect()
    relay.drop(after=True, path=f"{server.settings.index}-")
    index.prepare()
    staged = index.start_rebuild()
    staged.write(FILES)
    relay.drop(after=True, path="_aliases")
    index.finish_rebuild(staged)
    assert (index.sources(), len(server.indices())) == ({"docs": 40}, 1)


def test_hits_lost_from_a_stream_are_an_error(index, relay):
    index.write([make_file("long.pdf", *["word"] * 1100)])
    index.refresh()
    relay.drop(after=True, path="_search/scroll")
    with pytest.raises(StoreUnavailableError, match="500 hits were lost"):
        found(index, "word")


def test_an_answer_from_only_some_shards_is_not_taken(index, relay):
    index.write(FILES)
    relay.inject(
        lambda request: (200, b'{"_shards": {"total": 2, "successful": 1}, "hits": {"hits": []}}'), path="_search"
    )
    assert len(list(index.export())) == 40


@pytest.mark.parametrize("behind_an_alias", [False, True])
def test_an_index_that_pagedex_did_not_create_is_never_changed(connect, relay, server, behind_an_alias):
    name = server.settings.index
    server.request(
        "PUT", f"/{name}-theirs" if behind_an_alias else f"/{name}", {"aliases": {name: {}} if behind_an_alias else {}}
    )
    index = connect()
    for use in (index.prepare, index.start_rebuild, lambda: index.write(FILES), lambda: index.delete([span(FILES[0])])):
        with pytest.raises(StoreError, match="not an index that Pagedex created"):
            use()
    assert {request.method for request in relay.requests} == {"GET"}


def test_a_newer_schema_is_refused(index, server):
    path = f"/{server.settings.index}/_mapping"
    (described,) = server.request("GET", path).values()
    server.request("PUT", path, {"_meta": {"pagedex": described["mappings"]["_meta"]["pagedex"] | {"schema": 99}}})
    for use in (index.prepare, lambda: index.search(Search("one"))):
        with pytest.raises(StoreError, match=r"newer Pagedex.*upgrade"):
            use()


def test_wrong_credentials_and_an_unknown_authority_are_named(connect):
    with pytest.raises(StoreError, match="refused the credentials") as refusal:
        connect(api_key="wrong-secret").stamp()
    assert "wrong-secret" not in str(refusal.value)
    with pytest.raises(StoreError, match="ca_certificate"):
        connect(ca_certificate=None).stamp()
    with pytest.raises(ConfigError, match="there is no file"):
        connect(ca_certificate="absent.pem").stamp()
    assert connect(ca_certificate=None, verify_certificates=False).stamp() is None


def test_every_spelling_of_credentials_is_sent(connect, relay):
    assert connect(api_key="test-id:test-secret").stamp() is None
    relay.authorization = "Basic YW5uOnBAc3M="
    assert connect(api_key=None, username="ann", password="p@ss").stamp() is None
    assert connect(api_key=None, url=relay.settings.url.replace("//", "//ann:p%40ss@")).stamp() is None


def test_a_user_needs_no_cluster_privilege_and_a_reader_no_more_than_reading(index, connect, relay):
    index.write(FILES[:1])
    index.refresh()
    relay.fail(403, path="/")
    reader = connect()
    assert ranked(reader, "one") == ["0.pdf:1"]
    relay.fail(403, path="_refresh")
    assert list(reader.export()) == in_export_order(FILES[0])
    relay.fail(403)
    with pytest.raises(StoreError, match="privileges"):
        reader.write(FILES)


def test_an_old_server_and_another_kind_of_server_are_named(connect, relay):
    relay.version = "7.17.9"
    with pytest.raises(StoreError, match=r"runs Elasticsearch 7\.17\.9"):
        connect().stamp()
    relay.inject(lambda request: (200, b"<html>Welcome</html>"), path="/")
    with pytest.raises(StoreError, match="does not answer as Elasticsearch"):
        connect().stamp()


def test_an_unreachable_server_is_named_without_its_password(connect):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(StoreUnavailableError, match=f"cannot reach http://{address}: Connection refused"):
            connect(url=f"http://ann:secret@{address}", retry_seconds=0).prepare()


def test_a_new_placement_neither_reads_nor_sends_the_text(index, relay):
    index.write(FILES[:1])
    relay.requests.clear()
    assert index.place([(dataclasses.replace(FILES[0][0].placement, tags=("a=b",)), range(1, 3))]) == set()
    assert not [
        each.path for each in relay.requests if b"one one" in each.body or each.path.endswith(("get", "search"))
    ]
    assert [page["tags"] for page in index.export()] == [["a=b"]] * 2


def test_a_cancelled_search_hangs_up_on_the_server(index, relay):
    cancellation, over = Cancellation(), threading.Event()

    def never_answer(request):
        cancellation.cancel()
        over.wait()

    relay.inject(never_answer, path="_search")
    try:
        with pytest.raises(BusyError, match="cancelled"):
            cancellation.run(lambda: index.search(Search("one")))
    finally:
        over.set()
    assert [each.path.endswith("_search") for each in relay.requests].count(True) == 1
    assert ranked(index, "one") == []


def search_failure(status, cause):
    """As OpenSearch 3.5 words it."""
    error = {"root_cause": [], "type": "search_phase_execution_exception", "reason": "", "caused_by": cause}
    return status, json.dumps({"error": error, "status": status}).encode()


def test_whole_files_are_searched_within_the_server_s_limit_on_buckets(index, relay):
    def limited(request):
        composite = json.loads(request.body).get("aggs", {}).get("all", {}).get("composite", {})
        if composite.get("size", 0) > 8:
            return search_failure(503, {"type": "too_many_buckets_exception", "reason": "too many buckets"})
        return relay.forward(request)

    index.write(FILES)
    index.refresh()
    relay.inject(limited, path="/_search", times=None)
    assert len(found(index, "one two", scope="file")) == 40


def test_a_server_that_forbids_expensive_queries_is_explained(index, relay):
    reason = "[wildcard] queries cannot be executed when 'search.allow_expensive_queries' is set to false."
    relay.inject(lambda request: search_failure(400, {"type": "exception", "reason": reason}), path="_search")
    with pytest.raises(QueryError, match=r"forbids.*leave out wildcards"):
        index.search(Search("path:a"))
