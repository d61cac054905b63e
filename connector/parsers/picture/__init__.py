"""Pictures: their frames as pages without text, and the metadata in their tags."""

from dataclasses import dataclass

from connector.content.metadata import Metadata
from connector.content.writer import XhtmlWriter
from connector.parsers.base import Input, Parser

_TAGGED_TYPES = frozenset(f"image/{name}" for name in ("jpeg", "tiff", "png", "webp", "heic", "heif", "avif"))
PICTURE_TYPES = _TAGGED_TYPES | {
    "image/apng",
    "image/bmp",
    "image/gif",
    "image/jp2",
    "image/jpx",
    "image/vnd.adobe.photoshop",
    "image/x-portable-anymap",
    "image/x-portable-bitmap",
    "image/x-portable-graymap",
    "image/x-portable-pixmap",
}

# An icon or a spacer is smaller than a legible word.
_SHORTEST_SIDE = 10
_LONGEST_ICON = 64
_TEXT_FIELDS = {"title": "title", "author": "author", "software": "creator_tool", "creation time": "created"}
_TEXT_KEYS = {"description", "comment", "copyright", "source", "disclaimer", "warning"}


@dataclass(frozen=True)
class ImageParser(Parser):
    """An empty page for each frame, left for OCR to fill, and the metadata in the header."""

    name = "image"
    media_types = PICTURE_TYPES
    cost = 1

    def parse(self, source: Input, out: XhtmlWriter, metadata: Metadata) -> None:
        from connector.parsers.picture.opening import open_picture, page_frames

        with open_picture(source) as picture:
            metadata.add("image:width", picture.width)
            metadata.add("image:height", picture.height)
            metadata.add("image:mode", picture.mode)
            for key, value in picture.info.items():
                if (name := str(key).lower()) in _TEXT_FIELDS or name in _TEXT_KEYS:
                    text = value.decode("utf-8", "replace") if isinstance(value, bytes) else value
                    metadata.add(_TEXT_FIELDS.get(name, name), text)
            for frame in page_frames(picture, source.limits):
                picture.seek(frame)
                with out.page(needs_ocr=min(picture.size) >= _SHORTEST_SIDE and max(picture.size) > _LONGEST_ICON):
                    pass


@dataclass(frozen=True)
class ExifParser(Parser):
    """The camera's and the editor's tags: EXIF and XMP."""

    name = "exif"
    media_types = _TAGGED_TYPES
    cost = 2

    def parse(self, source: Input, out: XhtmlWriter, metadata: Metadata) -> None:
        from connector.parsers.markup.xmp import add_xmp
        from connector.parsers.picture.opening import open_picture
        from connector.parsers.picture.tags import add_exif

        with open_picture(source) as picture:
            add_exif(picture.getexif(), metadata)
            if packet := picture.info.get("xmp"):
                add_xmp(packet.encode() if isinstance(packet, str) else packet, metadata)


@dataclass(frozen=True)
class GeoParser(Parser):
    """Where a photograph was taken, or the middle of what a GeoTIFF maps."""

    name = "geo"
    media_types = _TAGGED_TYPES
    cost = 3

    def parse(self, source: Input, out: XhtmlWriter, metadata: Metadata) -> None:
        from connector.parsers.picture.position import add_position

        add_position(source, metadata)
