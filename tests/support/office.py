"""Making Office files, and parts of them, for tests."""

import struct
import zlib
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

from msoffcrypto.format.ooxml import OOXMLFile
from PIL import Image

from connector.parsers.office.ole.writer import compound_file

_ODF_NAMESPACES = " ".join(
    [
        *(
            f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
            for name in ("office", "text", "table", "style", "meta", "form", "presentation")
        ),
        'xmlns:draw="urn:oasis:names:tc:opendocument:xmlns:drawing:1.0"',
        'xmlns:fo="urn:oasis:names:tc:opendocument:xmlns:xsl-fo-compatible:1.0"',
        'xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:xlink="http://www.w3.org/1999/xlink"',
    ]
)


def texts(result):
    assert result.failure is None
    return [page.text for page in result.pages]


def members(result):
    return {member.name: member.path.read_bytes() for member in result.members}


def picture(side):
    data = BytesIO()
    Image.new("L", (side, side), "white").save(data, "PNG")
    return data.getvalue()


def odf_part(content, kind="content"):
    return f"<office:document-{kind} {_ODF_NAMESPACES}>{content}</office:document-{kind}>"


def odf(path, body, *, styles="", masters="", meta="", parts=None):
    """An OpenDocument package. `body` is the element inside `office:body`."""
    with ZipFile(path, "w", ZIP_DEFLATED) as package:
        content = f"<office:automatic-styles>{styles}</office:automatic-styles><office:body>{body}</office:body>"
        package.writestr("content.xml", odf_part(content))
        package.writestr("styles.xml", odf_part(f"<office:master-styles>{masters}</office:master-styles>", "styles"))
        package.writestr("meta.xml", odf_part(f"<office:meta>{meta}</office:meta>", "meta"))
        for name, data in (parts or {}).items():
            package.writestr(name, data)
    return path


def edit_package(path, changes):
    """Rewrite a package. A change is a part's new content, `None` to drop it, or (old, new) to replace in it."""
    with ZipFile(path) as package:
        parts = {name: package.read(name) for name in package.namelist()}
    for name, change in changes.items():
        if isinstance(change, tuple):
            assert change[0].encode() in parts[name]
            parts[name] = parts[name].replace(*map(str.encode, change))
        else:
            parts[name] = change
    with ZipFile(path, "w", ZIP_DEFLATED) as package:
        for name, data in parts.items():
            if data is not None:
                package.writestr(name, data)
    return path


def relationship(key, kind, target):
    """A change for `edit_package` that adds a relationship to a `.rels` part."""
    schema = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    return "</Relationships>", f'<Relationship Id="{key}" Type="{schema}/{kind}" Target="{target}"/></Relationships>'


def encrypt_package(path, password):
    locked = BytesIO()
    OOXMLFile(BytesIO(path.read_bytes())).encrypt(password, locked)
    path.write_bytes(locked.getvalue())
    return path


def packager_data(name, content):
    """The native data that Insert > Object makes of a file."""
    path = f"C:\\Temp\\{name}"
    narrow = path.encode("cp1252", "replace") + b"\0"
    wide = b"".join(struct.pack("<I", len(text)) + text.encode("utf-16-le") for text in (path, name, path))
    header = b"\2\0label\0" + narrow + struct.pack("<HHI", 0, 3, len(narrow)) + narrow
    return header + struct.pack("<I", len(content)) + content + wide


def packager_storage(name, content):
    data = packager_data(name, content)
    return {"\x01Ole10Native": struct.pack("<I", len(data)) + data}


def packager_object(name, content):
    return compound_file(packager_storage(name, content))


def biff(kind, data=b""):
    return struct.pack("<HH", kind, len(data)) + data


def emf(*runs):
    """A metafile that draws each (x, y, text), with letters ten units wide."""
    records = b""
    for x, y, text in runs:
        string = text.encode("utf-16-le") + bytes(2 * (len(text) % 2))
        body = struct.pack("<28x2i3I16xI", x, y, len(text), 76, 0, 76 + len(string)) + string
        records += struct.pack("<II", 84, 8 + len(body) + 4 * len(text)) + body + struct.pack("<I", 10) * len(text)
    return struct.pack("<II32x4s44x", 1, 88, b" EMF") + records


def emf_blip(text):
    """The OfficeArt record of a metafile that draws this text."""
    data = bytes(48) + b"\0\xfe" + zlib.compress(emf((0, 0, text)))
    return struct.pack("<HHI", 0x3D40, 0xF01A, len(data)) + data
