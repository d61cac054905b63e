import subprocess
from contextlib import closing, contextmanager

import pytest

from connector.execution.base import CancelToken
from connector.execution.dask import worker_registry
from connector.execution.dask.compatibility import Environment, compare
from connector.execution.dask.executor import ClusterExecutor
from connector.execution.dask.messages import ClusterError
from connector.model import Limits
from connector.strategies.routing.composite import installed
from tests.support import needs
from tests.support.cluster_tasks import Look
from tests.support.daemon import until
from tests.support.pdfs import make_scan
from tests.support.workspace import COMMAND, ROOT, environment

OWN_PARSER = """
from connector import Parser

class Own(Parser):
    media_types = frozenset({{"text/plain"}})
    version = {}

    def parse(self, source, out, metadata):
        with out.page():
            out.paragraph("read by version " + str(self.version))
"""


@contextmanager
def gated_run(workspace, cluster, gate, files=6):
    """`pagedex index`, whose parsers wait until `gate/open` exists."""
    gate.mkdir()
    parser = {"tests.support.cluster_tasks:Gated": {"gate": str(gate)}}
    workspace.settings["parsing"] = {"rules": [{"strategy": "fallback", "parsers": [parser]}]}
    for number in range(files):
        workspace.write(f"{number}.txt", f"Note number {number}")
    argv = [*COMMAND, "index", "-c", workspace.config, "--cluster", cluster.address]
    with subprocess.Popen(argv, env=environment(), text=True, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
        try:
            yield run
        finally:
            run.kill()


def is_parsing(worker, gate):
    return any(gate.glob(f"{worker.process.pid}-*"))


def test_a_killed_worker_costs_nothing_and_one_that_joins_takes_over(cluster, workspace, tmp_path):
    gate, doomed = tmp_path / "gate", cluster.add_worker(hidden=workspace.folder)
    with gated_run(workspace, cluster, gate) as run:
        until(lambda: is_parsing(doomed, gate))
        doomed.kill()
        heir = cluster.add_worker(hidden=workspace.folder)
        until(lambda: is_parsing(heir, gate))
        (gate / "open").touch()
        _, errors = run.communicate()
    assert run.returncode == 0, errors
    assert len(workspace.export()) == 6
    workspace.assert_fresh()


def test_a_run_uses_the_threads_of_a_cluster_that_has_grown(cluster, workspace, tmp_path):
    gate, first = tmp_path / "gate", cluster.add_worker()
    with gated_run(workspace, cluster, gate, files=12) as run:
        until(lambda: is_parsing(first, gate))
        second = cluster.add_worker(threads=2)
        until(lambda: len(list(gate.glob(f"{second.process.pid}-*"))) == 2)
        run.kill()
        until(lambda: not any(worker.sessions() or worker.parsers() for worker in (first, second)))


def test_a_scheduler_that_dies_ends_the_run_and_fails_no_file(cluster, workspace, tmp_path):
    gate, worker = tmp_path / "gate", cluster.add_worker()
    with gated_run(workspace, cluster, gate) as run:
        until(lambda: is_parsing(worker, gate))
        cluster.scheduler.kill()
        _, errors = run.communicate()
    assert run.returncode == 1
    [line] = errors.splitlines()
    assert f"the scheduler at {cluster.address} has stopped answering" in line
    assert workspace.export() == []
    (gate / "open").touch()
    assert workspace.index().added == 6


def test_an_executor_outlives_a_restart_of_the_cluster(cluster, tmp_path):
    (tmp_path / "a").write_text("still here")
    cluster.add_worker()
    with closing(ClusterExecutor(cluster.address, installed(), tmp_path)) as executor:
        cluster.close()
        with pytest.raises(ClusterError):
            executor.call(Look(tmp_path / "a"), Limits(), CancelToken())
        cluster.start_scheduler()
        cluster.add_worker()
        assert executor.call(Look(tmp_path / "a"), Limits(), CancelToken())[2] == b"still here"


def test_workers_with_another_version_of_a_parser_or_none_are_reported_and_left_out(cluster, workspace, tmp_path):
    paths = {}
    for version in (1, 2):
        (folder := tmp_path / f"version-{version}").mkdir()
        (folder / "own.py").write_text(OWN_PARSER.format(version))
        paths[version] = {"PYTHONPATH": f"{ROOT}:{folder}"}
    (workspace.folder / "own.py").write_text(OWN_PARSER.format(2))
    workspace.settings["parsing"] = {"rules": [{"strategy": "fallback", "parsers": ["own:Own"]}]}
    for number in range(8):
        workspace.write(f"{number}.txt", f"Note number {number}")

    stale = cluster.add_worker(env=paths[1])
    done = workspace.run("index", "--cluster", cluster.address)
    [line] = done.stderr.splitlines()
    assert done.returncode == 1
    assert "no usable worker" in line
    assert f"{stale.address} is left out: the parser own:Own is version 1 there and version 2 here" in line

    bare, _ = cluster.add_worker(), cluster.add_worker(env=paths[2])
    done = workspace.run("index", "--cluster", cluster.address)
    assert done.returncode == 0
    assert f"{bare.address} is left out: the parser own:Own is missing there" in done.stderr
    assert [each["content"] for each in workspace.export()] == ["read by version 2"] * 8


def test_a_latecomer_with_another_library_is_reported_and_left_out(cluster, tmp_path, caplog):
    (other := tmp_path / "other" / "pymupdf-1.0.dist-info").mkdir(parents=True)
    (other / "METADATA").write_text("Metadata-Version: 2.1\nName: pymupdf\nVersion: 1.0\n")
    cluster.add_worker()
    with closing(ClusterExecutor(cluster.address, installed(), tmp_path)) as executor:
        size, late = executor.size, cluster.add_worker(env={"PYTHONPATH": f"{ROOT}:{other.parent}"})
        until(lambda: f"{late.address} is left out: pymupdf is 1.0 there" in caplog.text)
        assert executor.size == size


def test_a_worker_without_tesseract_is_reported_and_gets_no_scan(cluster, workspace):
    needs.program("tesseract", "tesseract-ocr")
    make_scan(workspace.docs / "scan.pdf", ["Harbour pilots", "Lighthouse keepers", "Ferry crossings"])
    bare = cluster.add_worker(env={"PATH": ""})
    done = workspace.run("index", "--cluster", cluster.address)
    assert done.returncode == 1
    assert "can run the ocr parser (on the workers, install Tesseract" in done.stderr.splitlines()[-1]
    assert [each["parse"]["pending"] for each in workspace.export()] == [["ocr"]] * 3

    cluster.add_worker()
    done = workspace.run("index", "--cluster", cluster.address)
    assert done.returncode == 0
    assert f"{bare.address} cannot run the ocr parser" in done.stderr
    assert [each["content"] for each in workspace.export()] == [
        "Harbour pilots",
        "Lighthouse keepers",
        "Ferry crossings",
    ]


def test_a_program_that_only_the_workers_have_is_reported_as_unused():
    compatibility = compare(Environment({}, [("ocr", "install Tesseract")]), Environment({}, [("ocr", None)]))
    assert compatibility == ([], {}, {"ocr": "install Tesseract"})


def test_a_cluster_without_workers_says_how_to_start_one(cluster, tmp_path, monkeypatch):
    monkeypatch.setattr(worker_registry, "_FIRST_WORKER_SECONDS", 0)
    with pytest.raises(ClusterError, match=f"has no workers .start some: dask worker {cluster.address}"):
        ClusterExecutor(cluster.address, installed(), tmp_path)
