import pytest

from connector import config
from connector.cli.convert import convert_file
from connector.strategies.recipe import leaves
from connector.strategies.routing.building import build


class Loaded:
    """A conversion, and its output as Pagedex reads it."""

    def __init__(self, converted, path):
        path.write_text(converted.yaml)
        self.yaml, self.warnings = converted.yaml, "\n".join(converted.warnings)
        self.config = config.load(path)
        self.composite = build(self.config.parsing)

    def parsers(self, media_type):
        parser = self.composite.choose(media_type, "file").parser
        return [leaf.name for leaf in leaves(parser)] if parser else []


@pytest.fixture
def load(tmp_path, monkeypatch):
    for name in ("ES_API_KEY", "ES_PASSWORD", "SFTP_PASSWORD", "FTP_PASSWORD", "FILE_PASSWORD_1", "MINE"):
        monkeypatch.setenv(name, f"from-{name}")

    def converted(kind, text, encoding="utf-8"):
        (tmp_path / "job").mkdir(exist_ok=True)
        (tmp_path / "job/settings").write_text(text, encoding=encoding)
        return Loaded(convert_file(kind, tmp_path / "job/settings"), tmp_path / "config.yaml")

    return converted
