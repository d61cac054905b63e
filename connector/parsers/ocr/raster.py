"""The pages of a PDF, or the frames of a picture file, as pixels."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Literal, TypeAlias

from PIL import Image

from connector.errors import EncryptedError, ParseError
from connector.model import Limits
from connector.parsers.base import Input
from connector.parsers.pdf.opening import is_pdf, open_pdfium, open_pymupdf
from connector.parsers.picture.opening import as_seen, check_pixels, fitting_scale, open_picture, page_frames

if TYPE_CHECKING:
    import pymupdf
    import pypdfium2

Mode: TypeAlias = Literal["L", "RGB"]

_POINTS_PER_INCH = 72
_A4_POINTS = 842


@dataclass(frozen=True)
class Raster:
    """`draw` takes a page's index, from 0."""

    count: int
    draw: Callable[[int], Image.Image]


@contextmanager
def open_raster(source: Input, mode: Mode, dpi: float, pixels: int) -> Iterator[Raster]:
    """A PDF is drawn at `dpi` and a picture at its own size, but neither with more than about `pixels`."""
    with ExitStack() as stack:
        if source.scan:
            source = stack.enter_context(_unpacked(source, source.scan))
        if not is_pdf(source):
            picture = stack.enter_context(open_picture(source))
            frames = page_frames(picture, source.limits)
            yield Raster(len(frames), partial(_frame, picture, frames, mode, pixels))
            return
        try:
            document = stack.enter_context(open_pymupdf(source))
            raster = Raster(len(document), partial(_by_pymupdf, document, mode, dpi, pixels, source.limits))
        except EncryptedError:
            raise
        except ParseError:
            other = stack.enter_context(open_pdfium(source))
            raster = Raster(len(other), partial(_by_pdfium, other, mode, dpi, pixels))
        yield raster


@contextmanager
def _unpacked(source: Input, part: str) -> Iterator[Input]:
    from connector.parsers.office.ooxml.package import open_package

    with TemporaryDirectory() as folder:
        path = Path(folder, "scan")
        with open_package(source) as package, package.open(part) as stream, path.open("wb") as target:
            shutil.copyfileobj(stream, target)
        yield Input(path, limits=source.limits)


def _frame(picture: Image.Image, frames: list[int], mode: Mode, pixels: int, index: int) -> Image.Image:
    picture.seek(frames[index])
    return as_seen(picture, mode, pixels)


def _by_pymupdf(
    document: "pymupdf.Document", mode: Mode, dpi: float, pixels: int, limits: Limits, index: int
) -> Image.Image:
    import pymupdf

    page = document[index]
    scale = dpi / _POINTS_PER_INCH
    finest = covered = 0.0
    for placed in page.get_image_info():
        check_pixels(placed["width"], placed["height"], limits)
        if area := pymupdf.Rect(placed["bbox"]).get_area():
            finest, covered = max(finest, (placed["width"] * placed["height"] / area) ** 0.5), covered + area
    if mode == "L" and covered > page.rect.get_area() / 4:
        # Enlarging a coarse picture further only costs time. Many programs give a scan one point for each pixel.
        sheet = _A4_POINTS / max(page.rect.width, page.rect.height)
        scale = min(scale, max(finest, min(2 * finest, scale * sheet), scale * sheet / 2))
    scale = min(scale, fitting_scale(page.rect.width, page.rect.height, pixels))
    drawn = page.get_pixmap(
        matrix=pymupdf.Matrix(scale, scale), colorspace=pymupdf.csGRAY if mode == "L" else pymupdf.csRGB
    )
    return Image.frombytes(mode, (drawn.width, drawn.height), drawn.samples)


def _by_pdfium(document: "pypdfium2.PdfDocument", mode: Mode, dpi: float, pixels: int, index: int) -> Image.Image:
    with closing(document[index]) as page:
        scale = min(dpi / _POINTS_PER_INCH, fitting_scale(page.get_width(), page.get_height(), pixels))
        drawn: Image.Image = page.render(scale, grayscale=mode == "L").to_pil()
        return drawn.convert(mode)
