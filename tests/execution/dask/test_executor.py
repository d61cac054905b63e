import io
import os
import random
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import fsspec
import psutil
import pymupdf
import pytest

from connector import Pagedex
from connector.config import load
from connector.execution.base import Cancelled, CancelToken
from connector.execution.dask.executor import ClusterExecutor
from connector.execution.dask.messages import CHUNK_BYTES, LocalFile
from connector.model import Limits
from connector.originals.tasks import Draw
from connector.parsers.base import Input
from connector.sources.opening import open_source
from connector.sources.settings import SourceSettings
from connector.strategies.routing.composite import installed
from tests.support import needs
from tests.support.cluster_tasks import Linger, Look
from tests.support.daemon import Running, until
from tests.support.embeddings import MINILM
from tests.support.pdfs import make_pdf, make_scan, new_pdf
from tests.support.stores import SECRET, s3, s3_server  # noqa: F401

LARGE = random.Random(0).randbytes(2 * CHUNK_BYTES + 5)


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def fill(workspace):
    needs.program("tesseract", "tesseract-ocr")
    for number in range(12):
        workspace.write(f"notes/{number}.txt", f"Note number {number}")
    workspace.write("empty.txt", "")
    workspace.write("broken.pdf", "%PDF-1.7 and nothing else")
    make_pdf(workspace.docs / "long.pdf", [f"Chapter {number}" for number in range(120)])
    make_scan(workspace.docs / "scan.pdf", ["Harbour pilots", "Lighthouse keepers"])
    inner = zipped({"deep.txt": "Two levels down", "nothing.txt": ""})
    with new_pdf([f"Enclosure {number}" for number in range(60)]) as enclosure:
        members = {"a.txt": "First", "large.bin": LARGE, "inner.zip": inner, "enclosure.pdf": enclosure.tobytes()}
    workspace.write("box.zip", zipped(members))


def on_cluster(workspace, cluster):
    """The export of a run on the cluster. The workspace's settings stay those of a local run."""
    done = workspace.run("index", "--cluster", cluster.address)
    assert done.returncode in (0, 3), done.stderr
    assert "Traceback" not in done.stderr
    return workspace.export()


@pytest.fixture
def executor(shared, tmp_path):
    scratch = shared.hidden / f"scratch-{tmp_path.name}"
    scratch.mkdir()
    with closing(ClusterExecutor(shared.address, installed(), scratch)) as opened:
        opened.scratch = scratch
        yield opened


def look(executor, source, name, times=1):
    with executor.stage(source, source.stat(name), executor.scratch) as path, ThreadPoolExecutor(times) as threads:
        seen = list(threads.map(lambda _: executor.call(Look(path), Limits(), CancelToken()), range(times)))
        return seen, list(executor.scratch.iterdir())


@pytest.mark.parametrize("which", ["workspace", "unseen"])
def test_the_export_equals_a_local_runs_and_workers_keep_nothing(shared, which, request):
    workspace = request.getfixturevalue(which)
    fill(workspace)
    assert on_cluster(workspace, shared) == workspace.fresh_export()
    assert workspace.find("lighthouse") == [("/scan.pdf", 2)]
    assert workspace.find("levels") == [("/box.zip!/inner.zip!/deep.txt", 1)]
    until(lambda: not any(worker.sessions() or worker.parsers() for worker in shared.workers))


def test_two_shards_fill_one_server_index_between_them(shared, unseen, server_settings):
    for number in range(16):
        unseen.write(f"{number}.zip", zipped({"note.txt": f"Note number {number}"}))
    unseen.use(server_settings)
    unseen.settings["cluster"] = shared.address
    config = unseen.config

    def run_shard(shard):
        with Pagedex(load(config).changed(shard=shard)) as opened:
            return opened.index().added

    with ThreadPoolExecutor(2) as threads:
        added = list(threads.map(run_shard, ["1/2", "2/2"]))
    del unseen.settings["cluster"]
    assert sum(added) == 16
    assert all(added)
    assert unseen.export() == unseen.fresh_export()


def test_a_worker_reads_a_shared_file_in_place(executor, tmp_path):
    (tmp_path / "a.bin").write_bytes(b"shared")
    [(path, _, content)], _ = look(executor, open_source(SourceSettings(url=str(tmp_path))), b"a.bin")
    assert (path, content) == (str(tmp_path / "a.bin"), b"shared")


def test_a_file_of_the_same_path_size_and_date_is_not_taken_for_the_same(tmp_path):
    path, other = tmp_path / "a", tmp_path / "b"
    path.write_text("one")
    mounted = LocalFile.at(path)
    assert mounted.is_here()
    other.write_text("two")
    os.utime(other, ns=(0, path.stat().st_mtime_ns))
    other.rename(path)
    assert not mounted.is_here()


def test_an_unseen_file_is_sent_once_to_each_worker_and_deleted_afterwards(executor, shared, unseen):
    unseen.write("large.bin", LARGE)
    seen, _ = look(executor, open_source(SourceSettings(url=str(unseen.docs))), b"large.bin", times=8)
    assert all(content == LARGE for *_, content in seen)
    assert len({path for path, *_ in seen}) == len({identity for _, identity, _ in seen}) == 2
    until(lambda: not any(worker.copies() for worker in shared.workers))


def test_workers_download_a_remote_file_themselves(executor, shared, s3):  # noqa: F811
    s3.put("a.bin", b"from the store")
    [(_, _, content)], on_coordinator = look(executor, s3.source(name="store"), b"a.bin")
    assert (content, on_coordinator) == (b"from the store", [])
    assert SECRET not in shared.logs()
    until(lambda: not any(worker.copies() for worker in shared.workers))


def test_a_store_that_workers_cannot_read_is_read_for_them(executor, unseen):
    with closing(open_source(SourceSettings(name="remote", url="memory://store"))) as source:
        fsspec.filesystem("memory").pipe({"/store/a.bin": b"only here", "/store/b.bin": b"and this"})
        for name, expected in ((b"a.bin", b"only here"), (b"b.bin", b"and this")):
            [(_, _, content)], on_coordinator = look(executor, source, name)
            assert (content, len(on_coordinator)) == (expected, 1)
    assert list(executor.scratch.iterdir()) == []


def test_a_page_is_drawn_from_a_temporary_copy(executor, shared):
    copy = make_pdf(executor.scratch / "copy", ["First page", "Second leaf"])
    preview = executor.call(
        Draw(Input(copy, "a.pdf", "application/pdf"), 2, 400, ()), Limits(), CancelToken(urgent=True)
    )
    assert preview.image
    assert [word.text for word in preview.words] == ["Second", "leaf"]
    assert any(worker.copies() for worker in shared.workers)
    copy.unlink()
    until(lambda: not any(worker.copies() for worker in shared.workers))


def test_the_daemon_draws_and_serves_a_member(shared, unseen):
    with new_pdf(["First page", "Second leaf"]) as document:
        pdf = document.tobytes()
    unseen.write("box.zip", zipped({"a.pdf": pdf}))
    with closing(Running(unseen, "--cluster", shared.address)) as daemon:
        daemon.finds("leaf", "/box.zip!/a.pdf")
        [hit] = daemon.get("/api/search", params={"q": "leaf"}).json()["hits"]
        file = f"/api/files/{hit['file']['id']}"
        assert daemon.get(f"{file}/pages/2/picture").headers["content-type"].startswith("image/")
        assert len(daemon.get(f"{file}/pages/2/marks", params={"q": "leaf"}).json()["boxes"]) == 1
        assert daemon.get(f"{file}/original/a.pdf").content == pdf
        daemon.stop()
    until(lambda: not any(worker.sessions() for worker in shared.workers))


def test_cancelling_a_token_ends_the_parser_on_the_worker(executor, tmp_path):
    note, token = tmp_path / "pid", CancelToken()
    with ThreadPoolExecutor(1) as threads:
        call = threads.submit(executor.call, Linger(str(note)), Limits(), token)
        until(note.exists)
        token.cancelled.set()
        with pytest.raises(Cancelled):
            call.result()
    until(lambda: not psutil.pid_exists(int(note.read_text())))
    assert executor.call(Look(note), Limits(), CancelToken())[2] == note.read_bytes()


def test_a_parser_that_hangs_or_crashes_costs_its_attempt_and_keeps_its_pages(shared, unseen):
    rules = [
        {"parsers": [{f"tests.support.faulty:{fault}": {"pages": ["Written in time"]}}], "path": [f"{fault}*"]}
        for fault in ("Hangs", "Crashes")
    ]
    unseen.settings |= {"parsing": {"rules": [{"strategy": "fallback", **rule} for rule in rules]}}
    unseen.settings["limits"] = {"parse_seconds": 4}
    for name in ("Hangs", "Crashes", "sound"):
        unseen.write(f"{name}.txt", f"The text of {name}")
    found = {each["file"]["filename"]: each for each in on_cluster(unseen, shared)}
    assert [found[name]["content"] for name in ("Hangs.txt", "Crashes.txt")] == ["Written in time"] * 2
    assert "timed out" in found["Hangs.txt"]["parse"]["error"]
    assert "crashed" in found["Crashes.txt"]["parse"]["error"]
    assert found["sound.txt"]["parse"]["status"] == "ok"
    assert all(worker.process.poll() is None for worker in shared.workers)


def test_a_password_opens_its_file_on_a_worker_and_reaches_no_log(shared, unseen):
    make_pdf(unseen.docs / "locked.pdf", ["Sealed orders"], encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="sesame-42")
    unseen.settings["parsing"] = {"passwords": ["sesame-42"]}
    done = unseen.run("index", "--cluster", shared.address, "--verbose")
    assert unseen.find("sealed") == [("/locked.pdf", 1)]
    assert "sesame-42" not in shared.logs() + done.stdout + done.stderr


def test_the_cluster_embeds_pages(shared, unseen):
    unseen.write("a.txt", "Office printers need toner.\fPuppies and other pets are welcome in the office.")
    unseen.settings["embeddings"] = {"model": MINILM.model}
    on_cluster(unseen, shared)
    with unseen.open() as opened:
        results = opened.search("May I bring my dog to the office?", match="best")
    assert (results.files[0].hits[0].document["page"]["number"], results.notes) == (2, ())
