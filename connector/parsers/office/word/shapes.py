"""Pictures and shapes, in DrawingML and in the older VML: the room that they take and the text that they hold."""

from collections.abc import Iterator

from connector.parsers.office.word.model import Float, Origin
from connector.parsers.office.word.wordml import MC, WP, Element, chosen_branch, points

_EMU = 12700
_VML = "{urn:schemas-microsoft-com:vml}"
_WRAPS = {WP + "wrapSquare": True, WP + "wrapTight": True, WP + "wrapThrough": True, WP + "wrapTopAndBottom": False}
_ORIGINS: dict[str | None, Origin] = {"page": "page", "topMargin": "page", "margin": "margin"}


def placement(shape: Element) -> tuple[float, float] | Float | None:
    """The width and height of a shape that is set in the line, or the room that a floating one keeps clear."""
    for holder in shape:
        if holder.tag in {WP + "inline", WP + "anchor"}:
            return _drawing(holder)
        if str(holder.tag).startswith(_VML) and holder.get("style"):
            return _vml(holder)
    return None


def area(shape: Element) -> float:
    """The room that a shape covers, wherever it is set."""
    for holder in shape:
        if (extent := holder.find(WP + "extent")) is not None:
            return points(extent.get("cx"), per_point=_EMU) * points(extent.get("cy"), per_point=_EMU)
        if str(holder.tag).startswith(_VML) and holder.get("style"):
            style = _vml_style(holder)
            return points(style.get("width"), per_point=4 / 3) * points(style.get("height"), per_point=4 / 3)
    return 0.0


def contents(shape: Element) -> Iterator[Element]:
    """Its outermost text boxes, and the elements that lead to or hold other text or a picture."""
    for element in shape:
        name = str(element.tag).rpartition("}")[2]
        if name in {"txbxContent", "chart", "relIds", "textpath", "blip", "imagedata", "txBody"}:
            yield element
        elif element.tag == MC + "AlternateContent":
            if (branch := chosen_branch(element)) is not None:
                yield from contents(branch)
        elif len(element):
            yield from contents(element)


def _drawing(holder: Element) -> tuple[float, float] | Float | None:
    def length(element: Element | None, name: str) -> float:
        return 0.0 if element is None else points(element.get(name), per_point=_EMU)

    extent, effect = holder.find(WP + "extent"), holder.find(WP + "effectExtent")
    width = max(length(extent, "cx"), 0.0)
    height = max(length(extent, "cy") + length(effect, "t") + length(effect, "b"), 0.0)
    if holder.tag == WP + "inline":
        return width, height
    beside = next((_WRAPS[part.tag] for part in holder if part.tag in _WRAPS), None)
    if beside is None:
        return None
    position = holder.find(WP + "positionV")
    top = 0.0 if position is None else points(position.findtext(WP + "posOffset"), per_point=_EMU)
    origin = None if position is None else position.get("relativeFrom")
    width += length(holder, "distL") + length(holder, "distR")
    return Float(width, height + length(holder, "distB"), top, _ORIGINS.get(origin, "paragraph"), beside)


def _vml_style(holder: Element) -> dict[str, str]:
    declarations = (entry.partition(":") for entry in holder.get("style", "").split(";"))
    return {name.strip(): text.strip() for name, _, text in declarations}


def _vml(holder: Element) -> tuple[float, float] | Float | None:
    style = _vml_style(holder)
    width, height, top = (points(style.get(name), per_point=4 / 3) for name in ("width", "height", "margin-top"))
    if style.get("position") != "absolute":
        return max(width, 0.0), max(height, 0.0)
    kind = next((wrap.get("type") for wrap in holder.iterchildren("{*}wrap")), None)
    if kind in {None, "none"}:
        return None
    origin = _ORIGINS.get(style.get("mso-position-vertical-relative"), "paragraph")
    return Float(width, height, top, origin, kind != "topAndBottom")
