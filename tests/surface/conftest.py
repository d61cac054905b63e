"""Copies of what a release has stored. `samples.py` made the folders in `stored`."""

import json
import shutil
from pathlib import Path

import pytest

SAMPLES = sorted(Path(__file__).with_name("stored").iterdir())


@pytest.fixture(params=SAMPLES, ids=lambda path: path.name)
def sample(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "sample")


@pytest.fixture
def stored_server(sample, server):
    """The server, with the sample's index."""
    stored = json.loads((sample / "server.json").read_text())
    alias = server.settings.index
    server.request("PUT", f"/{alias}-{stored['generation']}", {**stored["index"], "aliases": {alias: stored["alias"]}})
    for name, document in stored["documents"].items():
        server.request("PUT", f"/{alias}/_doc/{name}", document)
    server.request("POST", f"/{alias}/_refresh")
    return server
