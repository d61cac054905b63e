"""The web application over a workspace whose index changes only when a test says so."""

import io
import zipfile
from contextlib import ExitStack, closing, contextmanager
from copy import copy

from fastapi.testclient import TestClient

from connector.api import assembly
from connector.api.retrieval import Retriever
from connector.web.access import Access
from connector.web.app import create_app


class StillBackend:
    """A real index and real workers, without a daemon that would follow the files."""

    def __init__(self, workspace, held):
        self._settings = settings = assembly.settings_of(workspace.config)
        scratch = workspace.folder / "scratch"
        scratch.mkdir(exist_ok=True)
        self.index = held.enter_context(assembly.index_of(settings))
        self.extractor = held.enter_context(
            closing(assembly.extractor_of(settings, assembly.composite_of(settings), scratch))
        )
        self.retriever = Retriever(settings, self.index, self.extractor)
        self.trouble = None
        self.causes = {}

    def without_caches(self):
        twin = copy(self)
        twin.retriever = Retriever(self._settings, self.index, self.extractor)
        return twin

    def activity(self):
        return None

    def unfinished(self):
        return self.causes

    def not_ready(self):
        return self.trouble

    def metrics(self):
        return b"pagedex_pages 1\n"


class Site(TestClient):
    """Calls the application in this process."""

    def __init__(self, backend, token=None, host="127.0.0.1"):
        super().__init__(create_app(backend, Access(host, 8480, token)), base_url="http://127.0.0.1:8480")
        self.backend = backend

    def search(self, query, **parameters):
        return self.get("/api/search", params={"q": query, **parameters}).raise_for_status().json()

    def page_of(self, query):
        """The address of the best hit's page."""
        hit = self.search(query)["hits"][0]
        return f"/api/files/{hit['file']['id']}/pages/{hit['page']['number']}"

    def link_of(self, query):
        return self.get(self.page_of(query)).raise_for_status().json()["original"]

    def original_of(self, query):
        return self.get("/" + self.link_of(query)["url"])


@contextmanager
def serving(workspace):
    with ExitStack() as held:
        yield held.enter_context(Site(StillBackend(workspace, held)))


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()
