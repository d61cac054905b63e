import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

from connector.embeddings import model_files
from connector.embeddings.base import ModelUnavailableError
from connector.embeddings.opening import open_model
from connector.embeddings.settings import EmbeddingSettings
from connector.embeddings.vectors import pack, similarity
from tests.support.embeddings import MINILM, real_model

DOG, TAX = "The puppy must be fed twice a day.", "Invoices are due within thirty days."


@pytest.fixture
def folder(tmp_path):
    files = model_files.find(MINILM)
    shutil.copy(files.tokenizer, tmp_path)
    (tmp_path / "model.onnx").symlink_to(files.weights[0])
    return tmp_path


def model_in(folder, **settings):
    return open_model(EmbeddingSettings(model=str(folder), **settings))


def test_a_question_is_closest_to_the_page_that_answers_it_in_other_words():
    question = real_model().embed_question("How often does a young dog eat?")
    dog, tax = (similarity(question, pack(vectors)) for vectors in real_model().embed_pages([DOG, TAX]))
    assert dog > tax + 0.3


def test_the_end_of_a_long_page_is_embedded_too():
    question = real_model().embed_question("How often does a young dog eat?")
    plain, with_answer = real_model().embed_pages([f"{TAX} " * 80, f"{TAX} " * 80 + f"{DOG} " * 20])
    assert len(with_answer) > 3
    assert similarity(question, pack(with_answer)) > similarity(question, pack(plain)) + 0.1


def test_a_stored_vector_takes_a_byte_for_each_dimension_and_keeps_its_direction():
    (vectors,) = real_model().embed_pages([DOG])
    assert len(pack(vectors)) == 4 + 384
    assert similarity(vectors, pack(vectors)) > 0.999
    assert similarity(vectors[:, :100], pack(vectors)) is None


def test_the_vectors_of_a_page_do_not_depend_on_the_pages_beside_it():
    assert pack(real_model().embed_pages([TAX, DOG])[1]) == pack(real_model().embed_pages([DOG])[0])


def test_the_same_files_in_a_folder_are_the_same_model(folder):
    assert model_in(folder).identity() == real_model().identity()
    assert np.array_equal(model_in(folder).embed_question(DOG), real_model().embed_question(DOG))


@pytest.mark.parametrize(
    ("file", "config"),
    [
        ("1_Pooling/config.json", {"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}),
        ("1_Pooling/config.json", {"pooling_mode": "max"}),
        ("sentence_bert_config.json", {"max_seq_length": 8}),
        ("config_sentence_transformers.json", {"prompts": {"query": "query: ", "passage": "passage: "}}),
    ],
)
def test_the_pooling_length_and_prompts_are_the_models_own(folder, file, config):
    (folder / file).parent.mkdir(exist_ok=True)
    (folder / file).write_text(json.dumps(config))
    model = model_in(folder)
    assert model.identity() != real_model().identity()
    assert pack(model.embed_pages([DOG])[0]) != pack(real_model().embed_pages([DOG])[0])


def test_a_prefix_for_questions_leaves_the_vectors_of_pages_valid():
    model = open_model(replace(MINILM, query_prefix="query: "))
    assert model.identity() == real_model().identity()
    assert np.array_equal(model.embed_question(DOG), real_model().embed_question(f"query: {DOG}"))


def test_a_model_that_is_missing_or_damaged_is_named_and_works_once_it_is_mended(folder):
    with pytest.raises(ModelUnavailableError, match="there is no model folder"):
        model_in(folder / "other").identity()
    model = model_in(folder)
    (folder / "model.onnx").rename(folder / "kept")
    with pytest.raises(ModelUnavailableError, match="not a model for ONNX Runtime"):
        model.embed_question(DOG)
    (folder / "model.onnx").write_text("version https://git-lfs.github.com/spec/v1")
    with pytest.raises(ModelUnavailableError, match="cannot load the model"):
        model.embed_question(DOG)
    (folder / "kept").replace(folder / "model.onnx")
    assert model.embed_question(DOG).shape == (1, 384)
    assert model.identity() == real_model().identity()
