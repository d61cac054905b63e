"""Questions through the Python API and the command, with and without the real embedding model."""

import pytest

from connector import QueryError
from tests.support.embeddings import MINILM, serving
from tests.support.syncing import pages, parses  # noqa: F401
from tests.support.workspace import json_lines

QUESTION = "May I bring my dog to the office?"
BY_WORDS, BY_MEANING = 1, 2


def write(workspace):
    texts = ["Office printers need toner.", "Puppies and other pets are welcome in the office if they are leashed."]
    workspace.write("handbook.txt", pages(*texts, "Invoices are due in June."))


def ask(workspace):
    """The number of the first page, and the notes."""
    with workspace.open() as opened:
        results = opened.search(QUESTION, match="best")
    return results.files[0].hits[0].document["page"]["number"], " ".join(results.notes)


def test_embeddings_put_the_page_first_that_answers_in_other_words(any_workspace):
    write(any_workspace)
    any_workspace.index()
    assert ask(any_workspace) == (BY_WORDS, "")
    any_workspace.settings["embeddings"] = {"model": MINILM.model}
    page, notes = ask(any_workspace)
    assert (page, "2 of the best 2 pages are not embedded yet" in notes) == (BY_WORDS, True)
    any_workspace.index()
    assert ask(any_workspace) == (BY_MEANING, "")


def test_search_goes_by_words_with_a_note_when_the_endpoint_is_down_or_the_model_is_another(workspace):
    write(workspace)
    with serving() as endpoint:
        workspace.settings["embeddings"] = {"url": endpoint.url, "model": "minilm"}
        workspace.index()
        assert ask(workspace) == (BY_MEANING, "")
        workspace.find("office")
        assert endpoint.texts[3:] == [QUESTION]
        endpoint.fault = lambda texts: (200, {"data": [{"embedding": [1, 0]}]})
        page, notes = ask(workspace)
        assert (page, "not the one that made the vectors" in notes) == (BY_WORDS, True)
    page, notes = ask(workspace)
    assert (page, "does not answer" in notes) == (BY_WORDS, True)
    workspace.settings["embeddings"]["model"] = "another"
    page, notes = ask(workspace)
    assert (page, "not embedded yet" in notes) == (BY_WORDS, True)


def test_when_no_page_has_all_the_words_a_note_says_whether_best_finds_some(workspace):
    write(workspace)
    workspace.index()
    with workspace.open() as opened:
        assert "--match best" in opened.search(QUESTION).notes[-1]
        assert "best" not in str([opened.search(query).notes for query in ("zebra crossing", "office")])
        with pytest.raises(QueryError, match="use all or best"):
            opened.search(QUESTION, match="any")


def test_the_command_takes_a_question(workspace):
    write(workspace)
    workspace.index()
    missed = workspace.run("search", QUESTION)
    assert (missed.returncode, "--match best" in missed.stderr) == (1, True)
    for flags in ([], ["--all"]):
        done = workspace.run("search", "Are pets welcome in the office?", "--match", "best", "--json", *flags)
        assert [hit["page"]["number"] for hit in json_lines(done)] == [2, 1]


def test_doctor_tries_the_model(workspace):
    with serving() as endpoint:
        workspace.settings["embeddings"] = {"url": endpoint.url, "model": "minilm"}
        assert "minilm, with 384 dimensions" in workspace.run("doctor").stdout
    done = workspace.run("doctor")
    assert (done.returncode, "does not answer" in done.stdout) == (1, True)
