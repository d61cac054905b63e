from contextlib import closing
from functools import partial

import pytest

from connector import NotIndexedError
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


def test_a_program_gets_from_a_hit_to_its_pages_and_its_file(any_workspace):
    content = new_pdf(["", "Nested easement", "End"]).tobytes()
    any_workspace.write("box.zip", zipped({"deed.pdf": content}))
    any_workspace.source["readers"] = ["user:daemon"]
    any_workspace.index()
    with any_workspace.open() as opened:
        (hit,), (blank,) = opened.search("easement").hits, opened.search("name:deed", pages_per_file=1).hits
        assert (hit.citation, hit.text, hit.page.markdown) == ("deed.pdf, page 2", *["Nested easement"] * 2)
        assert (blank.text, blank.page.number) == ("", 1)
        assert [page.text for page in opened.pages(hit.file_id)] == ["", "Nested easement", "End"]
        assert [page.number for page in opened.pages(hit.file_id, first=2, last=10**9)] == [2, 3]
        assert opened.original(hit.file_id, reader="daemon") == content
        for read in (opened.pages, opened.original, partial(opened.markdown, number=2)):
            with pytest.raises(NotIndexedError):
                read(hit.file_id, reader="nobody")
