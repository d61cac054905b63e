"""Starting, signals, monitoring and the log."""

import re
import signal
import socket
import time

import pytest

from tests.support.daemon import injected
from tests.support.workspace import json_lines


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_it_stops_in_the_middle_of_a_parse_that_hangs(slow, start, number):
    slow.write("hang.txt", "never")
    daemon = start(slow)
    daemon.hangs()
    daemon.stop(number)
    assert not list(slow.data.glob("*/daemon.sock")) + list(slow.data.glob("*/scratch"))


def test_it_stops_while_it_is_still_starting(workspace, start):
    stuck = """
        import time
        from connector.ingest.indexer import Indexer
        Indexer.__init__ = lambda *_: print("opening the ledger", file=sys.stderr, flush=True) or time.sleep(3600)
    """
    daemon = start(workspace, env=injected(workspace.folder, stuck))
    daemon.logs("opening the ledger")
    daemon.stop()


def test_sighup_takes_up_a_valid_configuration_and_keeps_the_old_one_otherwise(slow, start):
    hang = slow.write("hang.txt", "freed")
    daemon = start(slow)
    daemon.hangs()
    (more := slow.folder / "more").mkdir()
    (more / "m.txt").write_text("mango")
    slow.settings["sources"].append({"name": "more", "url": str(more)})
    slow.settings["daemon"] = {"token": "a token that waits for the next start"}
    del slow.settings["parsing"]
    config = slow.config
    daemon.process.send_signal(signal.SIGHUP)
    daemon.finds("freed OR mango", f"/{hang.name}", "/m.txt")
    daemon.logs("daemon.token has changed")

    valid = config.read_text()
    wrong = {
        "sources: [": "config.yaml",
        valid + "worker: 1": "workers",
        valid + "parsing: {rules: [{parser: 'absent:Parser'}]}": "absent",
        valid + "elasticsearch: {index: another}": "restart to switch",
    }
    for times, (text, cause) in enumerate(wrong.items(), 1):
        config.write_text(text)
        daemon.process.send_signal(signal.SIGHUP)
        daemon.logs("so the old one stays", times)
        assert cause in [record["message"] for record in daemon.records if record["level"] == "error"][-1]
    (more / "n.txt").write_text("nectarine")
    daemon.finds("nectarine", "/n.txt")
    assert "waits for the next start" not in daemon.text
    daemon.stop()


def test_it_can_be_monitored_and_searched_from_a_long_data_folder(workspace, start):
    workspace.data = workspace.folder / ("long" * 40) / ("data" * 40)
    workspace.settings["data"] = str(workspace.data)
    workspace.write("a.txt", "apple\fpie")
    workspace.write("broken.pdf", b"%PDF-1.7\nno more")
    began = time.time() - 1
    daemon = start(workspace).settled()

    assert daemon.get("/healthz").json() == daemon.get("/readyz").json() == {"status": "ok"}
    assert daemon.metric("pagedex_files", source="docs") == 2
    assert daemon.metric("pagedex_pages", source="docs") == 2
    assert daemon.metric("pagedex_changes_total", change="added") >= 1
    assert daemon.metric("pagedex_failed_files", source="docs", cause="failed") == 1
    assert daemon.metric("pagedex_failures_total", cause="failed") == 1
    assert daemon.metric("pagedex_last_good_pass_timestamp_seconds", source="docs") >= began
    assert daemon.metric("pagedex_queue_files") == daemon.metric("pagedex_lag_seconds") == 0
    assert daemon.metric("pagedex_index_up") == daemon.metric("pagedex_watched", source="docs") == 1
    (problem,) = [record for record in daemon.records if record["level"] == "warning"]
    assert (problem["source"], problem["status"]) == ("docs", "failed")
    assert problem["path"].endswith("broken.pdf")

    (hit,) = json_lines(workspace.run("search", "pie", "--json"))
    assert hit["page"]["number"] == 2
    (status,) = json_lines(workspace.run("status", "--json"))
    assert (status["files"], status["daemon"]["state"]) == (2, "idle")

    second = workspace.run("run", "--listen", "127.0.0.1:0")
    assert second.returncode == 1
    assert f"pagedex run (process {daemon.process.pid} " in second.stderr
    daemon.stop()


def test_the_text_log_has_one_line_for_each_record_and_no_secret(workspace, start):
    workspace.write("two\nlines\x1b[2J.pdf", b"%PDF-1.7\nno more")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        remote = f"sftp://reader:remote-secret@127.0.0.1:{closed.getsockname()[1]}/docs"
        daemon = start(workspace, remote, workspace.docs, log_format="text", env={"PAGEDEX_TOKEN": "token-secret"})
        daemon.logs("warning sftp://reader@127.0.0.1")
        daemon.logs(r"two\nlines\x1b[2J.pdf")
        assert daemon.get("/metrics").status_code == 401
        shown = daemon.get("/api/status", headers={"authorization": "Bearer token-secret"}).raise_for_status()
        daemon.stop()
    assert "-secret" not in daemon.text + shown.text
    for line in daemon.text.splitlines():
        assert re.match(r"\d{4}-\d\d-\d\dT[\d:.]+Z (debug|info|warning) ", line)


def test_a_port_in_use_is_named(workspace):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        address = f"127.0.0.1:{taken.getsockname()[1]}"
        done = workspace.run("run", "--listen", address)
    assert done.returncode == 1
    assert done.stderr == f"pagedex: cannot listen on {address}: Address already in use (pass another --listen)\n"


def test_a_search_ends_with_its_client_and_does_not_outlast_the_daemon(workspace, start):
    endless = """
    import logging
    from connector.index.embedded import search

    def best_files(db, *_):
        logging.getLogger("connector").warning("search begun")
        try:
            db.execute("WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n")
        finally:
            logging.getLogger("connector").warning("search ended")

    search.best_files = best_files
    """
    daemon = start(workspace, env=injected(workspace.folder, endless)).settled()
    host, port = daemon.url.removeprefix("http://").split(":")
    for number in (1, 2):
        with socket.create_connection((host, int(port))) as client:
            client.sendall(f"GET /api/search?q=a HTTP/1.1\r\nHost: {host}:{port}\r\n\r\n".encode())
            daemon.logs("search begun", number)
            if number == 2:
                daemon.stop()
        daemon.logs("search ended", number)
