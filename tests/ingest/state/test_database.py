from contextlib import closing

from connector.ingest.state.ledger import Ledger
from connector.ingest.state.rows import Row
from tests.support.syncing import parses  # noqa: F401


def test_the_ledger_gives_its_space_back_after_a_removal(workspace):
    workspace.write("a.txt", "alpha")
    workspace.index()
    (path,) = workspace.data.glob("*/ledger.sqlite")
    with closing(Ledger(path)) as ledger:
        ledger.put([Row("docs", b"%0200d" % number, "", f"{number:032}") for number in range(3000)])
    before = path.stat().st_size
    with workspace.open() as opened:
        opened.remove("docs")
    assert path.stat().st_size < before / 5
