"""The built-in media types, under Apache Tika's names. A parent that follows from the name is left out."""

from connector.media.settings import TypeSettings

BINARY = "application/octet-stream"
TEXT = "text/plain"
HTML = "text/html"
XHTML = "application/xhtml+xml"
XML = "application/xml"
JSON = "application/json"
PDF = "application/pdf"
RTF = "application/rtf"
POSTSCRIPT = "application/postscript"
MAIL = "message/rfc822"
EMLX = "message/x-emlx"
MBOX = "application/mbox"
MHTML = "multipart/related"
PST = "application/vnd.ms-outlook-pst"
ZIP = "application/zip"
OLE = "application/x-tika-msoffice"
OOXML = "application/x-tika-ooxml"
PROTECTED_OOXML = "application/x-tika-ooxml-protected"
ODF = "application/vnd.oasis.opendocument."

_OFFICE = "application/vnd.openxmlformats-officedocument."
DOCX = _OFFICE + "wordprocessingml.document"
XLSX = _OFFICE + "spreadsheetml.sheet"
PPTX = _OFFICE + "presentationml.presentation"
VSDX = "application/vnd.ms-visio.drawing"
XPS = "application/vnd.ms-xpsdocument"


def _type(
    name: str, extensions: str = "", parent: str | None = None, aliases: str = "", roots: str = ""
) -> TypeSettings:
    return TypeSettings(
        name=name,
        parent=parent,
        extensions=tuple(extensions.split()),
        aliases=tuple(aliases.split()),
        xml_roots=tuple(roots.split()),
    )


_TEXTS = (
    _type(TEXT, "txt text"),
    _type("text/csv", "csv", aliases="application/csv text/x-csv text/comma-separated-values"),
    _type("text/tab-separated-values", "tsv tab", aliases="text/tsv"),
    _type("text/markdown", "md markdown mdown mkd mdtext", aliases="text/x-markdown text/x-web-markdown"),
    _type(HTML, "html htm shtml"),
    _type(JSON, "json jsonc json5 geojson ipynb", TEXT, "text/json"),
    _type("application/x-ndjson", "jsonl ndjson", JSON, "application/jsonl application/x-jsonlines"),
    _type("text/x-log", "log"),
    _type("text/x-rst", "rst"),
    _type("text/x-asciidoc", "adoc asciidoc"),
    _type("text/x-yaml", "yaml yml", aliases="application/yaml application/x-yaml text/yaml"),
    _type("text/x-ini", "ini"),
    _type("text/calendar", "ics"),
    _type("text/x-vcard", "vcf", aliases="text/vcard"),
    _type("text/css", "css"),
    _type("text/javascript", "js mjs", aliases="application/javascript application/x-javascript"),
    _type("text/x-python", "py"),
    _type("text/x-java-source", "java"),
    _type("text/x-csrc", "c"),
    _type("text/x-chdr", "h"),
    _type("text/x-c++src", "cpp cc cxx"),
    _type("text/x-php", "php"),
    _type("text/x-sql", "sql"),
    _type("application/x-sh", "sh", TEXT),
    _type("application/x-tex", "tex", TEXT, "text/x-tex"),
)

_XML = (
    _type(XML, "xml xsd", TEXT, "text/xml application/x-xml"),
    _type(XHTML, "xhtml xht"),
    _type("image/svg+xml", "svg", roots="svg"),
    _type("application/rss+xml", "rss", aliases="text/rss", roots="rss"),
    _type("application/atom+xml", "atom", roots="{http://www.w3.org/2005/Atom}feed"),
    _type("application/rdf+xml", "rdf", roots="{http://www.w3.org/1999/02/22-rdf-syntax-ns#}RDF"),
    _type("application/xslt+xml", "xsl xslt", roots="{http://www.w3.org/1999/XSL/Transform}stylesheet"),
    _type("application/vnd.google-earth.kml+xml", "kml", roots="kml"),
    _type("application/x-fictionbook+xml", "fb2", roots="FictionBook"),
    _type("application/dita+xml", "dita"),
    _type("application/dita+xml;format=concept", roots="concept"),
    _type("application/dita+xml;format=task", roots="task"),
    _type("application/dita+xml;format=topic", roots="topic"),
    _type("application/dita+xml;format=map", "ditamap"),
    _type("application/dita+xml;format=val", "ditaval"),
    _type("application/vnd.ms-spreadsheetml", "", XML, roots="{urn:schemas-microsoft-com:office:spreadsheet}Workbook"),
    _type("application/vnd.ms-wordml", "", XML, roots="wordDocument"),
    _type(ODF + "flat.text", "fodt", XML),
    _type(ODF + "flat.spreadsheet", "fods", XML),
    _type(ODF + "flat.presentation", "fodp", XML),
    _type(ODF + "flat.graphics", "fodg", XML),
)

PACKAGES = (
    _type(DOCX, "docx", OOXML),
    _type(_OFFICE + "wordprocessingml.template", "dotx", DOCX),
    _type("application/vnd.ms-word.document.macroenabled.12", "docm", DOCX),
    _type("application/vnd.ms-word.template.macroenabled.12", "dotm", DOCX),
    _type(XLSX, "xlsx", OOXML),
    _type(_OFFICE + "spreadsheetml.template", "xltx", XLSX),
    _type("application/vnd.ms-excel.sheet.macroenabled.12", "xlsm", XLSX),
    _type("application/vnd.ms-excel.template.macroenabled.12", "xltm", XLSX),
    _type("application/vnd.ms-excel.addin.macroenabled.12", "xlam", XLSX),
    _type("application/vnd.ms-excel.sheet.binary.macroenabled.12", "xlsb", OOXML),
    _type(PPTX, "pptx", OOXML),
    _type(_OFFICE + "presentationml.slideshow", "ppsx", PPTX),
    _type(_OFFICE + "presentationml.template", "potx", PPTX),
    _type("application/vnd.ms-powerpoint.presentation.macroenabled.12", "pptm", PPTX),
    _type("application/vnd.ms-powerpoint.slideshow.macroenabled.12", "ppsm", PPTX),
    _type("application/vnd.ms-powerpoint.template.macroenabled.12", "potm", PPTX),
    _type(VSDX, "vsdx", OOXML),
    _type("application/vnd.ms-visio.drawing.macroenabled.12", "vsdm", VSDX),
    _type("application/vnd.ms-visio.template", "vstx", VSDX),
    _type("application/vnd.ms-visio.template.macroenabled.12", "vstm", VSDX),
    _type(XPS, "xps oxps", OOXML, "application/oxps"),
    _type(ODF + "text", "odt", ZIP),
    _type(ODF + "text-template", "ott", ODF + "text"),
    _type(ODF + "text-master", "odm", ODF + "text"),
    _type(ODF + "spreadsheet", "ods", ZIP),
    _type(ODF + "spreadsheet-template", "ots", ODF + "spreadsheet"),
    _type(ODF + "presentation", "odp", ZIP),
    _type(ODF + "presentation-template", "otp", ODF + "presentation"),
    _type(ODF + "graphics", "odg", ZIP),
    _type(ODF + "graphics-template", "otg", ODF + "graphics"),
    _type(ODF + "formula", "odf", ZIP),
    _type(ODF + "chart", "odc", ZIP),
    _type(ODF + "base", "odb", ZIP),
    _type("application/vnd.sun.xml.writer", "sxw", ZIP),
    _type("application/vnd.sun.xml.calc", "sxc", ZIP),
    _type("application/vnd.sun.xml.impress", "sxi", ZIP),
    _type("application/epub+zip", "epub"),
)
"""ZIP files that say inside what they are, so that their name has no say."""

_DOCUMENTS = (
    _type(PDF, "pdf", aliases="application/x-pdf"),
    _type(RTF, "rtf", aliases="text/rtf"),  # Tika's parent is plain text, which would index control words and pictures
    _type(POSTSCRIPT, "ps eps"),
    _type(OOXML, "", ZIP),
    _type(OLE, aliases="application/x-ole-storage application/cdfv2"),
    _type(PROTECTED_OOXML, "", OLE),
    _type("application/msword", "doc dot", OLE, "application/vnd.ms-word"),
    _type("application/vnd.ms-excel", "xls xlt xla", OLE, "application/msexcel"),
    _type("application/vnd.ms-powerpoint", "ppt pps pot", OLE, "application/mspowerpoint"),
    _type("application/vnd.visio", "vsd vst", OLE, "application/vnd.ms-visio"),
    _type("application/x-mspublisher", "pub", OLE, "application/vnd.ms-publisher"),
    _type("application/vnd.ms-project", "mpp", OLE),
    _type("application/x-ms-installer", "msi", OLE, "application/x-msi"),
    _type("application/vnd.apple.iwork", "", ZIP),
    _type("application/vnd.apple.pages", "pages", ZIP),
    _type("application/vnd.apple.numbers", "numbers", "application/vnd.apple.iwork"),
    _type("application/vnd.apple.keynote", "key", "application/vnd.apple.iwork"),
    _type("application/vnd.wordperfect", "wpd wp5 wp6"),
    _type("application/onenote", "one"),
    _type("image/vnd.djvu", "djvu djv"),
    _type(MAIL, "eml", TEXT),
    _type("message/news", "", MAIL),
    _type(EMLX, "emlx", MAIL),
    _type(MHTML, "mht mhtml", MAIL, "application/x-mimearchive message/rfc2557"),
    _type("application/vnd.ms-outlook", "msg oft", OLE),
    _type("application/vnd.ms-tnef", "tnef", aliases="application/ms-tnef"),
)

CONTAINERS = (
    _type(ZIP, "zip", aliases="application/x-zip-compressed application/x-zip"),
    _type("application/java-archive", "jar war ear", ZIP),
    _type("application/vnd.android.package-archive", "apk", "application/java-archive"),
    _type("application/vnd.google-earth.kmz", "kmz", ZIP),
    _type("application/x-tar", "tar", aliases="application/x-gtar application/x-ustar"),
    _type("application/gzip", "gz tgz", aliases="application/x-gzip"),
    _type("application/x-bzip2", "bz2 tbz2 tbz"),
    _type("application/x-xz", "xz txz"),
    _type("application/x-lzma", "lzma"),
    _type("application/zstd", "zst zstd tzst"),
    _type("application/x-7z-compressed", "7z"),
    _type("application/x-rar-compressed", "rar", aliases="application/x-rar application/vnd.rar"),
    _type(MBOX, "mbox mbx", TEXT),
    _type(PST, "pst ost"),
)
"""Archives and mailboxes."""

_PICTURES = (
    _type("image/png", "png"),
    _type("image/apng", "apng", "image/png"),
    _type("image/jpeg", "jpg jpeg jpe jfif", aliases="image/jpg image/pjpeg"),
    _type("image/tiff", "tif tiff"),
    _type("image/gif", "gif"),
    _type("image/bmp", "bmp dib", aliases="image/x-bmp image/x-ms-bmp"),
    _type("image/webp", "webp"),
    _type("image/jp2", "jp2"),
    _type("image/jpx", "jpf jpx"),
    _type("image/avif", "avif"),
    _type("image/heic", "heic"),
    _type("image/heif", "heif"),
    _type("image/x-portable-anymap", "pnm"),
    _type("image/x-portable-bitmap", "pbm", "image/x-portable-anymap"),
    _type("image/x-portable-graymap", "pgm", "image/x-portable-anymap", "image/x-portable-greymap"),
    _type("image/x-portable-pixmap", "ppm", "image/x-portable-anymap"),
    _type("image/vnd.microsoft.icon", "ico", aliases="image/x-icon"),
    _type("image/vnd.adobe.photoshop", "psd"),
    _type("image/emf", "emf", aliases="image/x-emf"),
    _type("image/wmf", "wmf", aliases="image/x-wmf"),
)

_OTHERS = (
    _type("application/x-sqlite3", "sqlite sqlite3", aliases="application/vnd.sqlite3"),
    _type("application/x-elf"),
    _type("application/x-executable", "", "application/x-elf", "application/x-pie-executable"),
    _type("application/x-sharedlib", "so", "application/x-elf"),
    _type("application/x-object", "", "application/x-elf"),
    _type("application/x-coredump", "", "application/x-elf"),
    _type(
        "application/x-msdownload",
        "exe dll",
        aliases="application/x-dosexec application/vnd.microsoft.portable-executable",
    ),
    _type("application/x-mach-o", "dylib", aliases="application/x-mach-binary"),
    _type("audio/mpeg", "mp3"),
    _type("audio/vnd.wave", "wav", aliases="audio/x-wav audio/wav"),
    _type("video/mp4", "mp4"),
    _type("video/quicktime", "mov"),
)

KNOWN = (*_TEXTS, *_XML, *PACKAGES, *_DOCUMENTS, *CONTAINERS, *_PICTURES, *_OTHERS)
