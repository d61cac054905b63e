from contextlib import closing

from connector.api import assembly
from connector.api.retrieval import Retriever
from connector.index.results import Search
from tests.support.pdfs import new_pdf
from tests.support.web import zipped


def test_without_a_daemon_it_unpacks_and_draws_with_workers_of_its_own(workspace):
    content = new_pdf(["Cover", "Nested easement"]).tobytes()
    workspace.write("box.zip", zipped({"other.txt": "other", "deed.pdf": content}))
    workspace.index()
    settings = assembly.settings_of(workspace.config)
    with assembly.index_of(settings) as index, closing(Retriever(settings, index)) as retriever:
        file_id = retriever.search(Search("easement")).files[0].hits[0].document["file"]["id"]
        assert retriever.view(file_id, 2, "easement").highlights == [(7, 15)]
        assert not retriever.is_drawn(file_id, 2)
        assert retriever.picture(file_id, 2)[1] == "image/png"
        assert retriever.is_drawn(file_id, 2)
        assert len(retriever.marks(file_id, 2, "easement")) == 1
        with retriever.original(file_id) as stream:
            assert stream.read() == content
