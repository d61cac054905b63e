import pytest

from connector.config import load
from connector.errors import ConfigError


def embeddings(folder, text):
    (folder / "config.yaml").write_text(f"embeddings: {text}")
    return load(folder / "config.yaml").embeddings


def test_a_model_is_on_the_hub_unless_a_folder_beside_the_configuration_has_its_name(tmp_path):
    assert embeddings(tmp_path, "{model: models/small}").is_on_hub
    assert embeddings(tmp_path, "{model: ./models/small}").model == str(tmp_path / "models/small")
    (tmp_path / "models/small").mkdir(parents=True)
    assert embeddings(tmp_path, "{model: models/small}").model == str(tmp_path / "models/small")


def test_an_endpoint_keeps_its_name_for_the_model_and_hides_its_key(tmp_path):
    settings = embeddings(tmp_path, "{url: 'http://127.0.0.1:1/v1', model: 'all-minilm:l6', api_key: secret}")
    assert settings.model == "all-minilm:l6"
    assert "secret" not in repr(settings)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{url: 'http://127.0.0.1:1'}", "embeddings.model: this key is required"),
        ("{modle: a/b}", "did you mean model"),
        ("{model: a, url: 'localhost:11434'}", "url must look like"),
        ("{model: a/b, api_key: secret}", "api_key needs a url"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, message):
    with pytest.raises(ConfigError, match=message):
        embeddings(tmp_path, text)
