import pytest
import yaml

from connector.cli.convert import convert_file
from connector.errors import ConfigError
from connector.sources.opening import open_source

VERSION_2 = """
name: "Legal Docs"
fs:
  url: "{root}"
  update_rate: "5m"
  includes: ["*/*.txt", "*.pdf"]
  excludes: ["*/old/*"]
  ignore_above: "512mb"
  follow_symlinks: true
  lang_detect: true
  json_support: false
  store_source: true
  indexed_chars: "10000.0"
  ocr: {{language: "eng+deu", enabled: true, pdf_strategy: "ocr_and_text"}}
elasticsearch:
  nodes: [{{url: "http://127.0.0.1:9200"}}, {{url: "http://127.0.0.1:9201"}}]
  path_prefix: "/es"
  index: docs
  username: elastic
  password: hush
  ssl_verification: false
  bulk_size: 100
  byte_size: "10mb"
rest: {{enable_cors: true, token: hush}}
"""


def test_a_job_of_version_2_selects_the_same_files_and_warns_of_the_rest(load, tmp_path):
    for name in ("A.TXT", ".b.txt", "x/c.pdf", "x/d.doc", "x/Old/e.txt"):
        (tmp_path / "docs" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "docs" / name).touch()
    loaded = load("fscrawler", VERSION_2.format(root=tmp_path / "docs"), "utf-16")
    (source,), server = loaded.config.sources, loaded.config.elasticsearch
    assert [entry.path for entry in open_source(source).walk()] == [b".b.txt", b"A.TXT", b"x/c.pdf"]
    assert (source.name, source.interval, source.follow_links) == ("Legal Docs", 300, True)
    assert (server.url, server.index) == ("http://127.0.0.1:9200/es", "pagedex-docs")
    assert (server.login, server.verify_certificates) == (("elastic", "from-ES_PASSWORD"), False)
    assert (server.bulk_bytes, loaded.config.limits.max_file_bytes) == (10 << 20, 512 << 20)
    assert (loaded.config.parsing.ocr.mode, loaded.config.parsing.ocr.languages) == ("always", ("eng", "deu"))
    assert {line.partition(":")[0] for line in loaded.warnings.splitlines()} == {
        *("fs.store_source", "fs.indexed_chars", "fs.ocr.pdf_strategy", "rest.enable_cors", "rest.token"),
        *(f"elasticsearch.{key}" for key in ("nodes", "index", "password", "bulk_size")),
    }
    assert "hush" not in loaded.yaml + loaded.warnings


def test_a_job_of_version_3_with_variables_and_dotted_keys(load):
    text = """
fs.url: /srv/docs
fs:
  provider: ssh
  providers: {ssh: {hostname: files.example.org, port: 2222, username: reader, password: hush}}
  remove_deleted: "${CLEAN:=false}"
server: {hostname: old.example.org, pem_path: /keys/id}
elasticsearch: {urls: ["https://127.0.0.1:9200"], index: "${name}_docs", api_key: "${MINE:=hush}", username: u}
passwords: {provider: static, providers: {static: {values: [hush]}}}
"""
    loaded = load("fscrawler", text)
    (source,), server = loaded.config.sources, loaded.config.elasticsearch
    assert (source.name, source.url) == ("job", "sftp://files.example.org:2222/srv/docs")
    assert source.options == {"username": "reader", "password": "from-SFTP_PASSWORD", "key_filename": "/keys/id"}
    assert not open_source(source).selects(b"a/~draft.txt")
    assert (server.index, server.api_key, server.username) == ("pagedex-job_docs", "from-MINE", None)
    assert (loaded.config.limits.max_deletes, loaded.config.parsing.passwords) == (0, ("from-FILE_PASSWORD_1",))
    assert "known_hosts" in loaded.warnings
    assert "hush" not in loaded.yaml + loaded.warnings


@pytest.mark.parametrize(
    ("node", "field", "value"),
    [
        ('{"host": "es", "port": 9243, "scheme": "HTTPS"}', "url", "https://es:9243"),
        (
            '{"cloud_id": "fs:ZXhhbXBsZS5vcmckYWJjZGVmJGdoaWprbA=="}',
            "cloud_id",
            "fs:ZXhhbXBsZS5vcmckYWJjZGVmJGdoaWprbA==",
        ),
        ('{"url": "https://me:hush@es:9200"}', "login", ("me", "from-ES_PASSWORD")),
    ],
)
def test_each_way_of_naming_a_node_in_a_json_job(load, node, field, value):
    loaded = load("fscrawler", f'{{\n\t"name": "a",\n\t"elasticsearch": {{"nodes": [{node}]}}\n}}')
    assert getattr(loaded.config.elasticsearch, field) == value
    assert "hush" not in loaded.yaml + loaded.warnings


@pytest.mark.parametrize(
    ("setting", "pdf", "picture_ocr"),
    [
        ("ocr.pdf_strategy: auto", ["pymupdf", "pdfium", "ocr"], True),
        ("ocr.pdf_strategy: no_ocr", ["pymupdf", "pdfium"], True),
        ("ocr.enabled: 'false'", ["pymupdf", "pdfium"], False),
        ("index_content: false", ["empty"], False),
        ("indexed_chars: '0'", ["empty"], False),
    ],
)
def test_what_is_parsed_carries_over(load, setting, pdf, picture_ocr):
    loaded = load("fscrawler", f"fs: {{{setting}}}")
    assert (loaded.parsers("application/pdf"), "ocr" in loaded.parsers("image/png")) == (pdf, picture_ocr)


def test_a_job_of_defaults_and_values_that_cannot_be_read_still_load(load):
    assert "/tmp/es" in load("fscrawler", "# nothing\nfs:\n").warnings
    loaded = load("fscrawler", "name: 2026\nfs: {update_rate: often, ignore_above: big, follow_symlinks: maybe}")
    assert loaded.warnings.count("left out, as it is") == 3


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("fs:\n  includes: [*.pdf, hush]", "line 2 is not valid YAML"),
        ("<properties/>", "not the settings"),
        ("sources: [a]", "not the settings"),
        ("fs: &a {b: *a}", "not valid YAML"),
        ("fs: {url: [a]}", "fs.url: should be one value"),
        ("#" * 2_000_000, "larger than"),
    ],
    ids=range(6),
)
def test_a_file_that_is_no_job_is_refused_by_name(tmp_path, text, message):
    (tmp_path / "_settings.yaml").write_text(text)
    with pytest.raises(ConfigError, match=f"_settings.yaml: .*{message}") as raised:
        convert_file("fscrawler", tmp_path / "_settings.yaml")
    assert "hush" not in str(raised.value)


def test_a_job_with_only_a_name_and_rest_has_fscrawlers_defaults(load):
    loaded = load("fscrawler", "name: uploads\nrest:\n  url: http://127.0.0.1:8080/fscrawler")
    assert [(source.name, source.url) for source in loaded.config.sources] == [("uploads", "/tmp/es")]
    assert "rest.url: left out: files cannot be uploaded" in loaded.warnings


@pytest.mark.parametrize("given", ["legal", "legal/_settings"])
def test_the_files_of_a_settings_folder_are_merged(tmp_path, given):
    (folder := tmp_path / "legal/_settings").mkdir(parents=True)
    (folder / "1-fs.yaml").write_text("fs: {url: /old, update_rate: 5m}")
    (folder / "2-fs.yml").write_text("fs.url: /srv/docs")
    (folder / "es.json").write_text('{"elasticsearch": {"urls": ["http://es:9200"]}}')
    (folder / "2-fs.yml~").write_text("fs.url: /backup")
    config = yaml.safe_load(convert_file("fscrawler", tmp_path / given).yaml)
    assert [config["sources"][0][key] for key in ("name", "url", "interval")] == ["legal", "/srv/docs", "5m"]
    assert config["elasticsearch"]["url"] == "http://es:9200"
    (folder / "es.json").write_text('{"a": }')
    with pytest.raises(ConfigError, match=r"es\.json: line 1"):
        convert_file("fscrawler", tmp_path / given)


def test_a_jobs_one_file_comes_before_its_settings_folder(tmp_path):
    (tmp_path / "_settings").mkdir()
    with pytest.raises(ConfigError, match="holds no settings"):
        convert_file("fscrawler", tmp_path)
    (tmp_path / "_settings/a.yaml").write_text("fs.url: /unused")
    (tmp_path / "_settings.yaml").write_text("fs.url: /srv/docs")
    assert "/srv/docs" in convert_file("fscrawler", tmp_path).yaml
