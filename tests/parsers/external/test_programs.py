import os
import signal
import sys
import time
from contextlib import suppress

import psutil
import pytest

from connector.errors import ParseError, TransientParseError
from connector.parsers.external.programs import run_program


def test_a_program_stays_in_the_caller_s_process_group():
    finished = run_program([sys.executable, "-c", "import os; print(os.getpgrp())"], seconds=60)
    assert int(finished.stdout) == os.getpgrp()


def test_a_flood_on_stderr_neither_blocks_nor_is_kept():
    finished = run_program(["sh", "-c", "yes | head -c 1000000 >&2; echo end >&2; exit 2"], seconds=60, check=False)
    assert (finished.status, finished.stderr[-4:], len(finished.stderr)) == (2, "end\n", 4096)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lists a process's children")
def test_a_program_that_hangs_is_killed_with_its_children(tmp_path):
    with pytest.raises(ParseError, match="did not finish in 1 seconds"):
        run_program(["sh", "-c", "sleep 600 & echo $! > pid; wait"], seconds=1, cwd=tmp_path)
    with suppress(psutil.NoSuchProcess):
        child = psutil.Process(int((tmp_path / "pid").read_text()))
        while child.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.01)


def test_a_process_left_behind_is_not_waited_for():
    pid = int(run_program(["sh", "-c", "sleep 600 & echo $!"], seconds=60).stdout)
    assert psutil.pid_exists(pid)
    os.kill(pid, signal.SIGKILL)


def test_a_program_that_dies_or_cannot_start_is_named():
    for end, transient in {"kill -9 $$": True, "kill $$": True, "exit 137": True, "kill -SEGV $$": False}.items():
        with pytest.raises(ParseError, match="sh was killed by signal") as raised:
            run_program(["sh", "-c", end], seconds=60)
        assert raised.value.transient is transient
    with pytest.raises(TransientParseError, match="no-such-program cannot be started"):
        run_program(["no-such-program"], seconds=60)


def test_a_program_that_closes_its_output_is_still_waited_for_and_timed():
    assert run_program(["sh", "-c", "exec >&- 2>&-; sleep .5; exit 3"], seconds=60, check=False).status == 3
    with pytest.raises(ParseError, match="did not finish"):
        run_program(["sh", "-c", "exec >&- 2>&-; sleep 600"], seconds=0.5)
