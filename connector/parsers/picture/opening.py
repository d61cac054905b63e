"""Opening picture files within the limits, and turning a frame into what a reader sees."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from math import ceil, sqrt
from typing import Literal

from PIL import ExifTags, Image, ImageStat, TiffImagePlugin, UnidentifiedImageError

from connector.errors import ParseError, TooLargeError
from connector.model import Limits
from connector.parsers.base import Input

# Not all that Pillow reads: for EPS it would run Ghostscript.
_FORMATS = ("PNG", "JPEG", "TIFF", "GIF", "BMP", "WEBP", "JPEG2000", "PPM", "AVIF", "ICO", "PSD", "PCX")
_LONGEST_SIDE = 32_000  # Tesseract's coordinates have 16 bits
_THUMBNAIL_OR_MASK = 0b101
_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

Image.MAX_IMAGE_PIXELS = None  # `limits.max_pixels` takes its place


@contextmanager
def open_picture(source: Input) -> Iterator[Image.Image]:
    """Only the header has been read. A fault in the data that shows inside the block becomes a `ParseError`."""
    Image.init()
    with source.path.open("rb") as stream:
        if stream.peek(8)[4:8] == b"ftyp" and "HEIF" not in Image.OPEN:
            import pi_heif

            pi_heif.register_heif_opener()
        try:
            with Image.open(stream, formats=[name for name in (*_FORMATS, "HEIF") if name in Image.OPEN]) as picture:
                check_pixels(*picture.size, source.limits)
                yield picture
        except UnidentifiedImageError as error:
            raise ParseError("the picture is damaged, or of an unknown kind", "save it as PNG or TIFF") from error
        except (OSError, SyntaxError, EOFError, struct.error) as error:
            if getattr(error, "errno", None):
                raise
            raise ParseError(f"the picture is damaged or incomplete: {error}", "restore it") from error


def check_pixels(width: int, height: int, limits: Limits) -> None:
    if width * height > limits.max_pixels:
        raise TooLargeError(
            f"a picture of {width:,} by {height:,} pixels is past the limit of {limits.max_pixels:,}",
            limits=["max_pixels"],
        )


def page_frames(picture: Image.Image, limits: Limits) -> list[int]:
    """The frames that are pages. Only a TIFF has several: other formats' frames are animation, layers or previews."""
    if not isinstance(picture, TiffImagePlugin.TiffImageFile):
        return [picture.tell()]
    frames = []
    for frame in range(picture.n_frames):
        picture.seek(frame)
        check_pixels(*picture.size, limits)
        if frame == 0 or not picture.tag_v2.get(ExifTags.Base.NewSubfileType, 0) & _THUMBNAIL_OR_MASK:
            frames.append(frame)
    picture.seek(0)
    return frames


def fitting_scale(width: float, height: float, pixels: int) -> float:
    """The largest factor by which a picture of this size can be scaled to have at most so many pixels."""
    return min(sqrt(pixels / (width * height)), _LONGEST_SIDE / max(width, height))


def as_seen(picture: Image.Image, mode: Literal["L", "RGB"], pixels: int) -> Image.Image:
    """The current frame: upright, opaque, with square pixels of 8 bits, and with about `pixels` of them at most."""
    if (scale := fitting_scale(*picture.size, pixels)) < 1 or mode == "L":
        picture.draft(mode, (ceil(picture.width * min(scale, 1)), ceil(picture.height * min(scale, 1))))
    across, down = map(float, picture.info.get("dpi", (0, 0)))
    stretch = across / down if down and 0.25 <= across / down <= 4 else 1.0  # a fax: 204 by 98
    picture.load()  # which turns a TIFF upright, and removes its tag
    turn = _UPRIGHT.get(picture.getexif().get(ExifTags.Base.Orientation, 1))
    flat = _opaque(_eight_bits(picture), mode)
    scale = min(1, fitting_scale(flat.width, flat.height * stretch, pixels))
    flat = flat.resize((ceil(flat.width * scale), ceil(flat.height * stretch * scale)), reducing_gap=2)
    return flat if turn is None else flat.transpose(turn)


def _eight_bits(picture: Image.Image) -> Image.Image:
    """Deeper samples seldom fill their range, and Pillow's conversion would clip them at 255."""
    if picture.mode == "LAB":
        return picture.getchannel("L")
    if picture.mode != "F" and not picture.mode.startswith("I"):
        return picture
    deep = picture if picture.mode == "F" else picture.convert("I")
    darkest, lightest = (value for value in deep.getextrema() if not isinstance(value, tuple))
    factor = 255 / (lightest - darkest or 1)
    return deep.point(lambda value: value * factor - darkest * factor).convert("L")


def _opaque(picture: Image.Image, mode: str) -> Image.Image:
    """On white, unless all that is drawn is light."""
    if not picture.has_transparency_data:
        return picture if picture.mode == mode else picture.convert(mode)
    layers = picture if picture.mode in {"RGBA", "LA"} else picture.convert("RGBA")
    alpha, colours = layers.getchannel("A"), layers.convert(mode)
    darkest, _ = ImageStat.Stat(colours.convert("L"), alpha).extrema[0]
    flat = Image.new(mode, picture.size, "black" if darkest > 200 and alpha.getbbox() else "white")
    flat.paste(colours, mask=alpha)
    return flat
