"""Print on tinted paper. Beside white margins, Tesseract's one threshold for a page takes all of that paper for ink."""

from collections.abc import Callable

from PIL import Image, ImageChops, ImageDraw

from connector.parsers.ocr.reading import Reading, is_sure

_SQUARES = 70  # along the longer side: each is about as high as a line of text
_DETAIL = 8  # pixels along a square, after scaling down
_TINTS = range(60, 225)
_CONTRAST = 22
_LEAST_SQUARES = 4


def has_unread_print(picture: Image.Image, reading: Reading) -> bool:
    """Whether there are thin dark marks on an even tint where no word was read. Few photographs have such."""
    small = picture.reduce(max(max(picture.size) // (_SQUARES * _DETAIL * 2), 1)).rotate(-reading.turn, expand=True)
    side = max(max(small.size) // _SQUARES, 4)
    if sum(small.histogram()[_TINTS.start : _TINTS.stop]) < _LEAST_SQUARES * side * side:
        return False
    paper = _closed(small)
    ink = ImageChops.subtract(paper, small).point([255 * (depth >= _CONTRAST) for depth in range(256)])
    draw, (across, down) = ImageDraw.Draw(ink), small.size
    for left, top, right, bottom in (word.box for word in reading.words if is_sure(word) or word.confidence > 80):
        draw.rectangle((left * across - 2, top * down - 2, right * across + 2, bottom * down + 2), fill=0)
    level = paper.reduce(side)
    unevenness = ImageChops.difference(paper, level.resize(paper.size, Image.Resampling.NEAREST)).reduce(side)
    squares = zip(level.tobytes(), unevenness.tobytes(), ink.reduce(side).tobytes(), strict=True)
    return sum(shade in _TINTS and uneven <= 5 and inked > 12 for shade, uneven, inked in squares) >= _LEAST_SQUARES


def _closed(picture: Image.Image) -> Image.Image:
    """The picture without its thin dark strokes."""
    half = _spread(_spread(picture.reduce(2), ImageChops.lighter), ImageChops.darker)
    return half.resize(picture.size, Image.Resampling.NEAREST)


def _spread(picture: Image.Image, extreme: Callable[[Image.Image, Image.Image], Image.Image]) -> Image.Image:
    """Each pixel as the extreme of the five by five around it. Pillow's rank filters take ten times as long."""
    for step in 2 * [(1, 0), (-1, 0), (0, 1), (0, -1)]:
        moved = picture.copy()
        moved.paste(picture, step)
        picture = extreme(picture, moved)
    return picture
