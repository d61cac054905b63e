"""The ids by which stored recipes know classes and functions. Changing one has users' files parsed again.

Ours look like import paths, but are fixed text, so classes can be moved and renamed. A strategy declares its `_id`.
"""

from typing import Any

from connector.parsers import registry

ORIGINAL_PARSERS = {
    title.lower(): f"connector.parsers.{family}:{title}Parser"
    for family, titles in {
        "archive": "Zip Tar Compressed", "command": "Command", "documents": "Doc Odt Rtf LibreOffice",
        "empty": "Empty", "epub": "Epub", "executable": "Executable", "html": "Html", "json": "Json",
        "mail": "Eml Msg Mbox Mhtml", "markdown": "Markdown", "ocr": "Ocr", "pdf": "PyMuPdf Pdfium",
        "picture": "Image Exif Geo", "protected": "Protected", "sheets": "Xlsx Xls Ods Csv", "slides": "Pptx Ppt Odp",
        "sqlite": "Sqlite", "text": "Text", "tika": "Tika", "word": "Docx", "xml": "Xml",
    }.items()
    for title in titles.split()
}  # fmt: skip
"""The ids of the parsers of format 1 by name, in the order in which recipes list them. A newer one goes by its name."""


def declared_id(thing: Any) -> str | None:
    """The id of a class of ours. A subclass does not inherit it."""
    if not (isinstance(thing, type) and thing.__module__.startswith("connector.")):
        return None
    if registry.built_in().get(name := vars(thing).get("name", "")) is thing:
        return ORIGINAL_PARSERS.get(name, name)
    return vars(thing).get("_id")


def reference(thing: Any) -> str:
    """The id of a class or function: for one of the user's, its `module:name`."""
    return declared_id(thing) or f"{thing.__module__}:{thing.__qualname__}"


def short_id(cls: type) -> str:
    """The last part of a class's id, which for the user's own is its name."""
    return reference(cls).replace(":", ".").rpartition(".")[2]
