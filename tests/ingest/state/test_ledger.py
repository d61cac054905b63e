from contextlib import closing

import pytest

from connector.ingest.state.ledger import Ledger
from connector.ingest.state.rows import DONE, Row

ROW = Row("docs", b"a.txt", "", "id", DONE, media_type="text/plain", checksum="c1", recipe=1, revision=1)
KEY = ("docs", b"a.txt", "")


@pytest.fixture
def ledger(tmp_path):
    with closing(Ledger(tmp_path / "ledger.sqlite")) as opened:
        yield opened


def test_a_file_that_a_bulk_query_missed_is_found_once_it_is_put(ledger):
    assert ledger.get_all([KEY]) == [None]
    assert ledger.get(*KEY) is None
    ledger.put([ROW])
    assert ledger.get(*KEY) == ROW
    assert ledger.get_all([("docs", b"b.txt", ""), KEY]) == [None, ROW]
    assert ledger.get(*KEY) == ROW


def test_bytes_that_a_bulk_query_missed_are_found_once_they_are_put(ledger):
    assert ledger.checksums_among(["c1", "c2"]) == set()
    assert list(ledger.with_checksum("c1", "text/plain")) == []
    ledger.put([ROW])
    assert list(ledger.with_checksum("c1", "text/plain")) == [ROW]
    assert ledger.checksums_among(["c1", "c2"]) == {"c1"}
    assert list(ledger.with_checksum("c1", "text/plain")) == [ROW]
