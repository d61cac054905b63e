from contextlib import closing

import pytest

from connector.ingest.state.ledger import Ledger
from connector.ingest.state.rows import DIRTY, DONE, Row


@pytest.fixture
def ledger(tmp_path):
    with closing(Ledger(tmp_path / "ledger.sqlite")) as opened:
        yield opened


@pytest.mark.parametrize("count", [0, 1, 5000, 10_001])
def test_every_file_comes_once_and_in_the_order_of_its_bytes(ledger, count):
    known = [(b"a b/\xff\n%d" % number, f'"{number}" \\ é') for number in range(count)]
    ledger.put([Row("docs", path, "", "id", DONE, fingerprint=fingerprint) for path, fingerprint in known])
    ledger.put([Row("other", b"a", "", "id", DONE), Row("docs", b"a b/\xff\n0", "!/member", "id", DONE)])
    assert list(ledger.fingerprints("docs", b"", 0)) == sorted(known)


def test_a_file_that_needs_a_visit_has_no_fingerprint(ledger):
    row = Row("docs", b"", "", "id", DONE, fingerprint="known")
    changes = {
        b"in/dirty": {"state": DIRTY},
        b"in/due": {"transient_error": "busy", "retry_at": 9},
        b"in/revisit": {"revisit": True},
        b"in/waiting": {"transient_error": "busy", "retry_at": 11},
        b"inner": {},
    }
    ledger.put([row._replace(path=path, **fields) for path, fields in changes.items()])
    expected = [(b"in/dirty", ""), (b"in/due", ""), (b"in/revisit", ""), (b"in/waiting", "known")]
    assert list(ledger.fingerprints("docs", b"in", 10)) == expected
