"""The commands run on the oldest SQLite that is supported."""

import subprocess
import sys

from tests.support import needs
from tests.support.syncing import archive
from tests.support.workspace import ROOT, environment, json_lines

LIBRARY = ROOT / ".cache/libsqlite-3.34.so"


def test_indexing_changes_and_searches_work_on_sqlite_3_34(workspace):
    if not LIBRARY.exists():
        needs.missing("SQLite 3.34 (scripts/old-sqlite)")
    old = {"LD_PRELOAD": str(LIBRARY)}
    ask = [sys.executable, "-c", "import sqlite3; print(sqlite3.sqlite_version)"]
    assert subprocess.check_output(ask, env=environment(**old), text=True).startswith("3.34")

    def run(*arguments):
        done = workspace.run(*arguments, env=old)
        assert (done.returncode, done.stderr) == (0, "")
        return done

    files = [workspace.write(f"{word}.txt", f"{word} budget\fapproved today") for word in ("alpha", "beta", "gamma")]
    workspace.write("box.zip", archive({"inner.txt": "delta budgets"}))
    run("index")
    files[0].rename(workspace.docs / "renamed.txt")
    files[1].unlink()
    files[2].chmod(0o600)
    run("index")
    run("status", "--verify", "--failed")
    run("doctor")
    hits = json_lines(run("search", '(budg* OR "budget approved") -gamma type:txt', "--json"))
    assert sorted(hit["path"]["virtual"] for hit in hits) == ["/box.zip!/inner.txt", "/renamed.txt"]
    workspace.assert_fresh()
