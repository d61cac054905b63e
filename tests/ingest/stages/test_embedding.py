"""With the real model. It is mostly served on loopback, which shows what was embedded."""

import random
import shutil
import signal
import subprocess

import pytest

from connector.api import assembly
from connector.index.vectors import VectorKey
from connector.model import Page
from tests.support.daemon import until
from tests.support.embeddings import MINILM, serving
from tests.support.syncing import archive, pages, parses  # noqa: F401
from tests.support.workspace import COMMAND, Workspace, environment


@pytest.fixture
def endpoint():
    with serving() as server:
        yield server


def embedded(endpoint):
    """The texts since the last time."""
    texts, endpoint.texts = sorted(endpoint.texts), []
    return texts


def vectors(workspace):
    with assembly.index_of(assembly.settings_of(workspace.config)) as index:
        return sorted(index.vectors.export())


def fresh_vectors(workspace, folder):
    fresh = Workspace(folder / "fresh")
    fresh.settings = {**workspace.settings, "data": str(fresh.data)}
    fresh.index()
    return vectors(fresh)


def stages(workspace):
    with workspace.open() as opened:
        return opened.status()["stages"]


def test_vectors_are_made_once_and_go_with_the_last_file_that_has_their_bytes(any_workspace, endpoint):
    workspace = any_workspace
    workspace.settings["embeddings"] = {"url": endpoint.url, "model": "minilm"}
    first = workspace.write("a.txt", pages("one", " ", "two"))
    workspace.write("box.zip", archive({"b.txt": "three", "same.txt": first.read_bytes()}))
    workspace.index()
    assert embedded(endpoint) == ["one", "three", "two"]
    made = vectors(workspace)

    renamed = first.rename(workspace.docs / "renamed.txt")
    copy = workspace.write("copy.txt", renamed.read_bytes())
    workspace.source["tags"] = {"team": "legal"}
    workspace.index()
    workspace.index(rebuild=True)
    renamed.unlink()
    workspace.index()
    assert (embedded(endpoint), vectors(workspace), stages(workspace)) == ([], made, [])

    (workspace.docs / "box.zip").unlink()
    workspace.index(rebuild=True)
    assert len(vectors(workspace)) == 2
    del workspace.settings["embeddings"]
    copy.write_text("rewritten")
    workspace.index()
    assert vectors(workspace) == []


def test_a_new_model_embeds_again_without_parsing(workspace, endpoint):
    workspace.write("a.txt", "one")
    workspace.index()
    for model in ("first", "second"):
        workspace.settings["embeddings"] = {"url": endpoint.url, "model": model}
        before = vectors(workspace)
        assert (workspace.index().parsed, embedded(endpoint)) == (0, ["one"])
        assert len(vectors(workspace)) == 1
        assert vectors(workspace) != before


def test_an_endpoint_that_fails_delays_the_stage_and_loses_no_finished_page(workspace, endpoint):
    workspace.settings["embeddings"] = {"url": endpoint.url, "model": "minilm"}
    texts = [f"{number} " + "understanding " * 70 for number in range(20)]
    workspace.write("a.txt", pages(*texts))
    endpoint.fault = lambda batch: (404, {}) if batch[-1].startswith("19 ") else None
    workspace.index()
    assert len(workspace.find("understanding")) == 20
    assert "HTTP 404" in stages(workspace)[0]["delayed"]
    assert 0 < len(vectors(workspace)) < 20
    endpoint.fault = lambda batch: None
    workspace.index()
    assert (embedded(endpoint), stages(workspace)) == (sorted(map(str.strip, texts)), [])


def test_a_missing_model_leaves_the_text_searchable(workspace):
    workspace.settings["embeddings"] = {"model": "./nowhere"}
    workspace.write("a.txt", "one")
    workspace.index()
    assert workspace.find("one") == [("/a.txt", 1)]
    assert "there is no model folder" in stages(workspace)[0]["delayed"]


def test_the_workers_of_the_real_command_run_a_model_from_the_hub(workspace):
    workspace.settings["embeddings"] = {"model": MINILM.model}
    workspace.write("a.txt", pages("one", "two"))
    done = workspace.run("index")
    assert done.returncode == 0, done.stderr
    checksum = workspace.export()[0]["file"]["checksum"]
    keys = sorted(VectorKey.of(checksum, Page(1, text)) for text in ("one", "two"))
    assert [(each.key, len(each.data)) for each in vectors(workspace)] == [(key, 388) for key in keys]


@pytest.mark.parametrize("seed", range(3))
def test_a_history_with_work_left_pending_ends_with_the_vectors_of_a_fresh_index(workspace, tmp_path, seed):
    chance = random.Random(seed)
    workspace.settings["embeddings"] = {"model": MINILM.model}
    workspace.write("stays.txt", "stays")
    for _ in range(25):
        path, other = (workspace.docs / f"{name}.txt" for name in chance.sample("abcd", 2))
        if not path.exists() or (step := chance.choice(["write", "rename", "copy", "delete"])) == "write":
            path.write_bytes(pages(*chance.sample(["one", "two", "three", "four"], chance.randint(1, 3))))
        elif step == "delete":
            path.unlink()
        else:
            (shutil.move if step == "rename" else shutil.copy)(path, other)
        if chance.random() < 0.6:
            workspace.index(text_only=chance.random() < 0.5, rebuild=chance.random() < 0.15, allow_mass_delete=True)
    workspace.index(allow_mass_delete=True)
    assert vectors(workspace) == fresh_vectors(workspace, tmp_path) != []


def test_a_kill_loses_only_the_request_in_hand(workspace, endpoint, tmp_path):
    workspace.settings["embeddings"] = {"url": endpoint.url, "model": "minilm"}
    workspace.write("a.txt", pages(*(f"{number} " + "understanding " * 70 for number in range(20))))
    with subprocess.Popen([*COMMAND, "index", "-c", workspace.config], env=environment()) as run:

        def kill_at_the_last_page(batch):
            if batch[-1].startswith("19 "):
                until(lambda: vectors(workspace))
                run.kill()
                return 503, {}
            return None

        endpoint.fault = kill_at_the_last_page
    endpoint.fault = lambda batch: None
    assert (run.returncode, stages(workspace)[0]["files"]) == (-signal.SIGKILL, 1)
    workspace.index()
    assert len(embedded(endpoint)) == len(vectors(workspace)) == 20
    assert vectors(workspace) == fresh_vectors(workspace, tmp_path)
