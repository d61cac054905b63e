import pytest

from connector.embeddings.base import ModelUnavailableError
from connector.embeddings.opening import open_model
from connector.embeddings.settings import EmbeddingSettings
from connector.embeddings.vectors import pack
from tests.support.embeddings import real_model, serving

KEY = "sk-not-a-real-key"


@pytest.fixture
def endpoint():
    with serving() as server:
        yield server


def model_at(url, **settings):
    return open_model(EmbeddingSettings(url=url, **{"model": "minilm", "api_key": KEY, **settings}))


def test_each_page_gets_the_vectors_of_its_own_pieces(endpoint):
    texts = [f"Page {number}." for number in range(40)]
    *short, long = model_at(endpoint.url).embed_pages([*texts, "word " * 500])
    assert list(map(pack, short)) == list(map(pack, real_model().embed_pages(texts)))
    assert len(long) == 3
    assert endpoint.requests == [("/v1/embeddings", f"Bearer {KEY}", "minilm")] * 2


@pytest.mark.parametrize("path", ["", "/", "/v1/", "/v1/embeddings"])
def test_the_url_may_be_the_server_its_api_or_the_route(endpoint, path):
    model_at(endpoint.url.removesuffix("/v1") + path, query_prefix="query: ").embed_question("Why?")
    assert (endpoint.requests[0][0], endpoint.texts) == ("/v1/embeddings", ["query: Why?"])


def test_text_that_is_refused_as_too_long_is_sent_in_smaller_pieces(endpoint):
    endpoint.fault = lambda texts: (413, {}) if len(texts) > 2 or max(map(len, texts)) > 300 else None
    pages = model_at(endpoint.url).embed_pages(["one", "word " * 180, "two"])
    assert [len(vectors) for vectors in pages] == [1, 4, 1]
    assert " ".join(endpoint.texts).split() == ["one", *["word"] * 180, "two"]


def test_a_busy_endpoint_is_asked_again_for_pages(endpoint):
    endpoint.fault = lambda texts: (429, {}) if len(endpoint.requests) == 1 else None
    assert len(model_at(endpoint.url).embed_pages(["one"])) == 1


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ((401, {"error": f"wrong key {KEY}"}), "refused the credentials"),
        ((404, {"error": f"model minilm not found for {KEY}"}), "HTTP 404: .*model minilm not found"),
        ((400, {}), "HTTP 400"),
        ((200, ["hello"]), "does not answer as OpenAI's API does"),
        ((200, {"data": []}), "did not give one vector for each text"),
        ((200, {"data": [{"embedding": [float("nan")]}]}), "did not give one vector for each text"),
    ],
)
def test_a_wrong_answer_is_named_without_the_key(endpoint, answer, message):
    endpoint.fault = lambda texts: answer
    with pytest.raises(ModelUnavailableError, match=message) as raised:
        model_at(endpoint.url).embed_pages(["one"])
    assert KEY not in str(raised.value)


def test_an_endpoint_that_is_down_is_named():
    with serving() as endpoint:
        model = model_at(endpoint.url)
    with pytest.raises(ModelUnavailableError, match=r"127\.0\.0\.1:\d+ does not answer"):
        model.embed_question("Why?")


def test_a_model_is_known_by_its_name_and_not_by_its_address():
    here, there = "http://127.0.0.1:1/v1", "http://127.0.0.1:2/v1"
    assert model_at(here).identity() == model_at(there).identity() != model_at(here, model="other").identity()
