import hashlib

from connector import Input, get_parser
from connector.documents import FileInfo
from connector.originals.tasks import Unpack
from connector.strategies.attempt import Attempt
from tests.support.web import zipped


def unpack(tmp_path, content):
    (tmp_path / "box.zip").write_bytes(zipped({"a": "one", "b": "two", "c": "six", "d": "ten"}))
    attempt = Attempt(get_parser("zip"), Input(tmp_path / "box.zip", media_type="application/zip"), tmp_path / "spool")
    seen = []
    found = Unpack(attempt, FileInfo(len(content), "text/plain", hashlib.sha256(content).hexdigest()))(seen.append)
    return found and found.read_bytes(), len(seen), len(list(tmp_path.glob("spool/*/*")))


def test_unpacking_ends_at_the_member_and_keeps_no_other(tmp_path):
    assert unpack(tmp_path, b"two") == (b"two", 2, 1)


def test_a_member_that_is_no_longer_there_is_not_found(tmp_path):
    assert unpack(tmp_path, b"old") == (None, 4, 0)
