from contextlib import closing

import pytest

from tests.support import needs
from tests.support.clusters import Cluster
from tests.support.workspace import Workspace


@pytest.fixture(scope="session", autouse=True)
def _dask():
    try:
        import distributed  # noqa: F401
    except ImportError:
        needs.missing("Dask (pip install 'pagedex[cluster]')")


@pytest.fixture
def cluster(tmp_path):
    """A scheduler without workers, to be broken at will."""
    with closing(Cluster(tmp_path / "cluster")) as started:
        yield started


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """Two workers, which see every file except those under `shared.hidden`."""
    with closing(Cluster(tmp_path_factory.mktemp("cluster"))) as started:
        started.hidden = tmp_path_factory.mktemp("hidden")
        started.workers = [started.add_worker(hidden=started.hidden) for _ in range(2)]
        yield started


@pytest.fixture
def unseen(shared, tmp_path):
    """A workspace of which the workers see neither the documents nor the data folder."""
    return Workspace(shared.hidden / tmp_path.name)
