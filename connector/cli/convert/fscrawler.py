"""The settings of an FSCrawler job, 2.x or 3.x."""

import re
from typing import Any
from urllib.parse import quote, unquote

from connector.cli.convert.job import Job
from connector.cli.convert.ocr import pdf_ocr, without_pdf_ocr
from connector.cli.convert.patterns import translate
from connector.cli.convert.result import Converted, converted
from connector.errors import ConfigError
from connector.sources.settings import seconds

_DEFAULT_SERVER = "https://127.0.0.1:9200"
_SECTIONS = frozenset({"fs", "elasticsearch", "server", "rest", "tags", "passwords", "kibana"})

# Settings that Pagedex has no choice about: the values that say what it does, and what it does.
_FIXED: dict[str, tuple[tuple[str, ...], str]] = {
    "fs.add_as_inner_object": (("false",), "JSON and XML files are indexed as text"),
    "fs.json_support": (("false",), "JSON files are indexed as text"),
    "fs.xml_support": (("false",), "XML files are indexed as text"),
    "fs.add_filesize": (("true",), "file.filesize is always stored"),
    "fs.attributes_support": (("true",), "owner, group and permissions are always stored"),
    "fs.acl_support": (
        ("false",),
        "set permissions: true on the source, and each reader finds only what they may open",
    ),
    "fs.raw_metadata": (("true",), "meta.raw is always stored"),
    "fs.lang_detect": (("true",), "the language is always detected"),
    "fs.continue_on_error": (("true",), "a bad file is always recorded, and the run goes on"),
    "fs.filename_as_id": (("false",), "a document's id is made of its source, path and page number"),
    "fs.hash_algorithm": (("sha-256",), "ids are made with SHA-256"),
    "fs.checksum": (("sha-256",), "file.checksum is always SHA-256"),
    "fs.index_folders": (("false",), "folders are not indexed"),
    "fs.store_source": (("false",), "files are not copied into the index"),
    "fs.indexed_chars": (("-1", "-1.0", "100%", "100.0%"), "all of a file's text is indexed"),
    "fs.filters": ((), "files are not chosen by their text, so more of them may be indexed"),
    "fs.tika_config_path": (
        (),
        "run `pagedex convert-config tika` on that file, and add the parsing section it prints",
    ),
    "fs.ocr.output_type": (("txt",), "OCR gives plain text"),
    "fs.ocr.path": ((), "put Tesseract on the PATH"),
    "fs.ocr.data_path": ((), "set the environment variable TESSDATA_PREFIX"),
    "elasticsearch.index_folder": ((), "folders are not indexed"),
    "elasticsearch.bulk_size": ((), "bulk requests are bounded by bytes, with elasticsearch.bulk_bytes"),
    "elasticsearch.flush_interval": ((), "pages are sent as soon as they are ready"),
    "elasticsearch.push_templates": (("true",), "Pagedex creates its index with its own mapping"),
    "elasticsearch.semantic_search": (("false",), "name a model in embeddings, which then helps to rank questions"),
    "tags.static_meta_filename": ((), "copy that file's values into the source's tags"),
    "rest.url": ((), "files cannot be uploaded; `pagedex run --listen HOST:PORT` serves search"),
}


def convert(settings: dict[str, Any], folder: str = "") -> Converted:
    """`folder` is the name of the job's folder, which names a job that has no `name`."""
    job = Job(settings, folder or "fscrawler")
    if job.left and _SECTIONS.isdisjoint(key.partition(".")[0] for key in job.left):
        raise ConfigError("not the settings of an FSCrawler job", "give its _settings.yaml")
    config = {
        "sources": [_source(job)],
        "elasticsearch": _server(job),
        "limits": _limits(job),
        "parsing": _parsing(job),
    }
    for key, value in job.left.items():
        same, instead = _FIXED.get(key, ((), "it has no equivalent"))
        if isinstance(value, list) or str(value).lower() not in same:
            job.warn(key, f"left out: {instead}")
    return converted(config, job.warnings)


def _source(job: Job) -> dict[str, Any]:
    url, options = _location(job)
    follow_links = job.flag("fs.follow_symlinks", False)
    if follow_links and "://" in url:
        job.warn("fs.follow_symlinks", "left out: links are followed only in local folders")
    job.left.setdefault("fs.excludes", ["*/~*"])
    return {
        "name": job.name,
        "url": url,
        "include": _patterns(job, "fs.includes"),
        "exclude": _patterns(job, "fs.excludes"),
        "hidden": True,  # FSCrawler skips no file for its name's first dot
        "follow_links": (follow_links and "://" not in url) or None,
        "interval": _interval(job),
        "sidecars": _sidecars(job),
        "options": options,
    }


def _sidecars(job: Job) -> bool | str:
    """FSCrawler looks for `.meta.yml` in every folder, unless it is given another name."""
    name = job.text("tags.meta_filename")
    return name if name not in ("", ".meta.yml") else True


def _location(job: Job) -> tuple[str, dict[str, Any]]:
    if not (path := job.text("fs.url")):
        path = "/tmp/es"
        job.warn("fs.url", f"not set, so the source is FSCrawler's default, {path}")
    protocol = job.text("fs.provider", "server.protocol").lower() or "local"
    if protocol == "local":
        if path.startswith(("\\\\", "//")):
            job.warn("fs.url", "read over SMB: set PAGEDEX_SMB_USERNAME and PAGEDEX_SMB_PASSWORD")
            return "smb:" + path.replace("\\", "/"), {}
        if not path.startswith(("/", "~", "${")):
            job.warn("fs.url", "not an absolute path on Linux or macOS: correct the source's url")
        return path, {}
    if protocol not in ("ssh", "ftp"):
        raise ConfigError(f"the provider {protocol} cannot be converted", "write its source by hand")
    return _remote(job, protocol, path)


def _remote(job: Job, protocol: str, path: str) -> tuple[str, dict[str, Any]]:
    """`fs.providers` came after `server`, and wins over it."""

    def keys(name: str) -> tuple[str, str]:
        return f"fs.providers.{protocol}.{name}", f"server.{name}"

    scheme = "sftp" if protocol == "ssh" else "ftp"
    host, port = job.text(*keys("hostname")) or "localhost", job.text(*keys("port"))
    passwords = [job.secret(key, f"{scheme.upper()}_PASSWORD") for key in keys("password")]
    options = {"username": job.text(*keys("username")), "password": passwords[0] or passwords[1]}
    if protocol == "ssh":
        options["key_filename"] = job.text(*keys("pem_path"))
        job.warn("fs.url", f"the host key of {host} is checked, so it must be in ~/.ssh/known_hosts")
        path = (path if path.startswith(("/", "~")) else f"~/{path}").replace("%", quote("%"))
    else:
        job.warn("fs.url", "FTP is read through fsspec, and is not tested")
    host = f"[{host}]" if host.count(":") > 1 and not host.startswith("[") else host
    port = "" if port in ("", "0", "22" if protocol == "ssh" else "21") else f":{port}"
    return f"{scheme}://{host}{port}/{path.lstrip('/')}", options


def _patterns(job: Job, key: str) -> list[str]:
    patterns = []
    for item in job.items(key):
        translated, warning = translate(typed := job.scalar(key, item))
        patterns += translated
        if warning:
            job.warn(key, f"{typed!r} {warning}")
    return list(dict.fromkeys(patterns))


def _interval(job: Job) -> str | None:
    """FSCrawler takes a bare number as milliseconds."""
    if not (rate := job.text("fs.update_rate")):
        return None
    rate = f"{rate}ms" if rate.isdecimal() else rate
    try:
        seconds(rate)
    except ValueError:
        job.warn("fs.update_rate", "left out, as it is not a length of time such as 15m")
        return None
    return rate


def _address(job: Job) -> str:
    """A URL or a cloud id. A node was a host and a port, then a URL or a cloud id, and then came `urls`."""
    given = {key: job.items(key) for key in ("elasticsearch.urls", "elasticsearch.nodes")}
    key, nodes = next(((key, nodes) for key, nodes in given.items() if nodes), ("elasticsearch.urls", []))
    if not nodes:
        job.warn(key, f"not set, so the server is FSCrawler's default, {_DEFAULT_SERVER} (http:// up to 2.9)")
        return _DEFAULT_SERVER
    if sum(map(len, given.values())) > 1:
        job.warn(key, "only the first node is used; name a load balancer to use them all")
    if not isinstance(node := nodes[0], dict):
        return job.scalar(key, node)
    parts = {name: job.scalar(key, value) for name, value in node.items() if value is not None}
    built = f"{parts.get('scheme', 'http').lower()}://{parts.get('host', '127.0.0.1')}:{parts.get('port', 9200)}"
    return parts.get("url") or parts.get("cloud_id") or built


def _login(job: Job, user_in_url: str, password_in_url: str) -> dict[str, str | None]:
    username = job.text("elasticsearch.username") or unquote(user_in_url)
    if api_key := job.secret("elasticsearch.api_key", "ES_API_KEY"):
        job.left.pop("elasticsearch.password", None)
        if username:
            job.warn("elasticsearch.username", "left out with its password, as there is an API key")
        return {"api_key": api_key}
    if not username:
        return {}
    return {"username": username, "password": job.secret("elasticsearch.password", "ES_PASSWORD", password_in_url)}


def _server(job: Job) -> dict[str, Any]:
    address, user, password = _address(job), "", ""
    if login := re.fullmatch(r"(\w+://)([^:]*):?(.*)@([^@]*)", address):
        address, user, password = login[1] + login[4], login[2], login[3]
    prefix = job.text("elasticsearch.path_prefix").strip("/")
    if re.fullmatch(r"[^/]*:[\w+/]{24,}=*", address):
        place = {"cloud_id": address}
    else:
        address = address if "://" in address or address.startswith("${") else f"http://{address}"
        place = {"url": f"{address.rstrip('/')}/{prefix}".rstrip("/")}
    # A prefix keeps the new index out of patterns, such as `docs*`, that were written for the old one.
    old = job.text("elasticsearch.index") or job.name
    index = "pagedex-" + re.sub(r"\$\{\w+\}|[^\w.-]+", "-", old.lower()).strip("-")[:48]
    job.warn("elasticsearch.index", f"pages go to a new index, {index}; FSCrawler's is left as it is")
    return {
        **place,
        "index": index,
        **_login(job, user, password),
        "ca_certificate": job.text("elasticsearch.ca_certificate"),
        "verify_certificates": None if job.flag("elasticsearch.ssl_verification", True) else False,
        "pipeline": _pipeline(job),
        "bulk_bytes": job.size("elasticsearch.byte_size"),
    }


def _pipeline(job: Job) -> str:
    if pipeline := job.text("elasticsearch.pipeline"):
        job.warn("elasticsearch.pipeline", "now runs on each page; declare any field that it adds in an index template")
    return pipeline


def _limits(job: Job) -> dict[str, Any]:
    size = job.size("fs.ignore_above")
    limits = {"max_file_bytes": size, "max_container_bytes": size}
    if not job.flag("fs.remove_deleted", True):
        job.warn(
            "fs.remove_deleted", "deletions are held back by limits.max_deletes, and such a run ends with status 1"
        )
        limits["max_deletes"] = 0
    return limits


def _parsing(job: Job) -> dict[str, Any]:
    strategy = job.text("fs.ocr.pdf_strategy")
    if not job.flag("fs.pdf_ocr", True):
        strategy = strategy or "no_ocr"
    enabled = job.flag("fs.ocr.enabled", True)
    mode = pdf_ocr(strategy or "auto", "fs.ocr.pdf_strategy", job.warnings) if enabled else "never"
    rules = []
    if enabled and mode == "never":
        mode, rules = "auto", without_pdf_ocr([])
    if not job.flag("fs.index_content", True) or str(job.left.get("fs.indexed_chars")) in ("0", "0.0", "0%"):
        job.left.pop("fs.indexed_chars", None)
        rules = [{"parser": "empty", "mime": ["*/*"]}]
    key = "passwords.providers.static.values"
    passwords = [job.secret(key, f"FILE_PASSWORD_{at}", value) for at, value in enumerate(job.items(key), 1)]
    if passwords and job.left.get("passwords.provider") == "static":
        del job.left["passwords.provider"]
    return {"ocr": {"mode": mode, "languages": job.text("fs.ocr.language")}, "passwords": passwords, "rules": rules}
