"""Reading a table."""

from collections.abc import Callable, Iterator

from connector.parsers.office.word.model import Block, Cell, Row, Table
from connector.parsers.office.word.styles import Styles, border_width
from connector.parsers.office.word.wordml import OFF, VAL, Element, W, child, integer, is_on, points, value

_MAX_COLUMNS = 1024
_WRAPPERS = frozenset(W + name for name in ("sdt", "sdtContent", "customXml", "ins", "moveTo"))
_SIDES = {W + "top": 0, W + "bottom": 1, W + "left": 2, W + "start": 2, W + "right": 3, W + "end": 3}
_LOOKS = {"firstRow": 0x20, "firstColumn": 0x80}
_NOTHING: dict[str, Element] = {}


def read_table(element: Element, styles: Styles, read: Callable[[Element, tuple[Element, ...]], list[Block]]) -> Table:
    """`read` gives the blocks of a cell, under the table styles that apply to it."""
    own = child(element, "tblPr")
    chain = tuple(styles.chain(value(own, "tblStyle"), "table"))
    layers = [*(child(style, "tblPr") for style in chain), own]
    margins = [0.0, 0.0, 0.0 if chain else 0.5, 0.0 if chain else 0.5]
    for layer in layers:
        margins = _margins(child(layer, "tblCellMar"), margins)
    spacing = 2 * points(value(own, "tblCellSpacing", "w"))
    first_row = _conditional(chain, own, "firstRow", "firstRow")
    first_column = _conditional(chain, own, "firstCol", "firstColumn")
    rules = [side for layer in layers if (side := child(layer, "tblBorders", "insideH")) is not None]
    rows: list[Row] = []
    for source in _members(element, W + "tr"):
        settings = child(source, "trPr")
        if child(settings, "del") is not None:
            continue
        row = _row(settings, border_width(rules[-1] if rules else None) + spacing)
        column = integer(value(settings, "gridBefore"))
        for cell in _members(source, W + "tc"):
            applied = chain + (() if column else first_column) + (() if rows else first_row)
            _add_cell(row, cell, read(cell, applied), column, margins)
            column += row.cells[-1].span
        rows.append(row)
    grid = child(element, "tblGrid")
    widths = [] if grid is None else [points(entry.get(W + "w")) for entry in grid.iterchildren(W + "gridCol")]
    return Table(rows, widths, _share(child(own, "tblW")), value(own, "tblLayout", "type") == "fixed")


def _members(parent: Element, tag: str) -> Iterator[Element]:
    for element in parent:
        if element.tag == tag:
            yield element
        elif element.tag in _WRAPPERS:
            yield from _members(element, tag)


def _conditional(chain: tuple[Element, ...], own: Element | None, part: str, switch: str) -> tuple[Element, ...]:
    """The formatting that the styles give to the first row or column, if the table asks for it."""
    look = child(own, "tblLook")
    if look is None:
        return ()
    try:
        wanted = look.get(W + switch) or str(int(look.get(VAL, "0"), 16) & _LOOKS[switch])
    except ValueError:
        return ()
    parts = (entry for style in chain for entry in style.iterchildren(W + "tblStylePr"))
    return () if wanted in OFF else tuple(entry for entry in parts if entry.get(W + "type") == part)


def _margins(element: Element | None, inherited: list[float]) -> list[float]:
    """Top, bottom, left and right."""
    if element is None:
        return inherited
    found = list(inherited)
    for side in element:
        if side.tag in _SIDES:
            found[_SIDES[side.tag]] = max(points(side.get(W + "w")), 0.0)
    return found


def _share(width: Element | None) -> float | None:
    if width is None or width.get(W + "type") != "pct":
        return None
    text = width.get(W + "w", "")
    return (points(text[:-1], per_point=100) if text.endswith("%") else points(text, per_point=5000)) or None


def _row(settings: Element | None, rule: float) -> Row:
    if settings is None:
        return Row([], rule)
    height = points(value(settings, "trHeight"))
    exact = value(settings, "trHeight", "hRule") == "exact" and height > 0
    return Row([], rule, height, exact, not exact and not is_on(settings, "cantSplit"), is_on(settings, "tblHeader"))


def _add_cell(row: Row, element: Element, blocks: list[Block], column: int, margins: list[float]) -> None:
    own = child(element, "tcPr")
    found = _NOTHING if own is None else {entry.tag: entry for entry in own}
    top, bottom, left, right = _margins(found.get(W + "tcMar"), margins)
    cell = Cell(blocks, min(max(column, 0), _MAX_COLUMNS), sides=left + right, padding=top + bottom)
    if (entry := found.get(W + "gridSpan")) is not None:
        cell.span = min(max(integer(entry.get(VAL)), 1), _MAX_COLUMNS)
    if (entry := found.get(W + "tcW")) is not None and entry.get(W + "type", "dxa") == "dxa":
        cell.width = points(entry.get(W + "w"))
    if (entry := found.get(W + "vMerge")) is not None:
        cell.merged = entry.get(VAL) != "restart"
    if (entry := found.get(W + "textDirection")) is not None:
        cell.turned = entry.get(VAL) not in {"lrTb", "tb"}
    if (entry := found.get(W + "tcBorders")) is not None and not row.cells:
        row.rule = max(row.rule, *map(border_width, entry.iterchildren(W + "top", W + "bottom")), 0.0)
    row.cells.append(cell)
