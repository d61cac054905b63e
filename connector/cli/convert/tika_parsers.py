"""Tika's parser classes, and the parsers that do their work here."""

_BY_NAME = {
    "EmptyParser": "empty",
    "PDFParser": "pymupdf pdfium",
    "TesseractOCRParser": "ocr",
    "ImageParser": "image",
    "JpegParser": "image exif geo",
    "TiffParser": "image exif geo",
    "WebPParser": "image exif geo",
    "TXTParser": "text",
    "SourceCodeParser": "text",
    "TextAndCSVParser": "csv text",
    "HtmlParser": "html",
    "JSoupParser": "html",
    "XMLParser": "xml",
    "DcXMLParser": "xml",
    "FeedParser": "xml",
    "EpubParser": "epub",
    "RTFParser": "rtf",
    "OOXMLParser": "docx xlsx xlsb pptx xps",
    "OfficeParser": "doc xls ppt msg",
    "OpenDocumentParser": "odt ods odp",
    "RFC822Parser": "eml",
    "MboxParser": "mbox",
    "OutlookPSTParser": "pst",
    "WordPerfectParser": "wordperfect",
    "PackageParser": "zip tar libarchive",
    "RarParser": "libarchive",
    "CompressorParser": "compressed",
    "ExecutableParser": "executable",
    "SQLite3Parser": "sqlite",
}

DEFAULTS = ("DefaultParser", "AutoDetectParser")
STRATEGIES = {"FallbackParser": "fallback", "SupplementingParser": "supplement", "CompositeParser": "classic"}
ALTERNATIVES = frozenset({"pymupdf", "pdfium"})
TOGETHER = frozenset({"image", "exif", "geo"})


def own_name(java_class: str) -> str:
    """The last part of the name of one of Tika's own classes, whose packages differ between its versions."""
    return java_class.rpartition(".")[2] if java_class.startswith("org.apache.tika.") else ""


def class_of(component: str) -> str:
    """The class for a name such as `pdf-parser`, by which Tika 4 knows it. Any other name stays as it is."""
    known = (*_BY_NAME, *DEFAULTS, *STRATEGIES)
    name = next((each for each in known if each.lower() == component.replace("-", "").lower()), None)
    return f"org.apache.tika.parser.{name}" if name else component


def equivalents(java_class: str) -> list[str]:
    return _BY_NAME.get(own_name(java_class), "").split()


def stand_ins(names: list[str]) -> list[str]:
    """These parsers, and the one that would take over their formats if they were excluded."""
    return [*names, "libreoffice"] if {"doc", "odt", "rtf"}.intersection(names) else names
