"""Equations as a line of text."""

from connector.parsers.office.word.wordml import Element, M, W

_BEFORE = {M + "sub": "_", M + "sup": "^", M + "den": "/", M + "lim": "_", M + "rad": "√"}
_STACKED = (M + "f", M + "nary", M + "limLow", M + "limUpp")


def equation_text(element: Element) -> str:
    """The symbols in order, with marks for fractions, scripts, roots and brackets."""
    tag = element.tag
    if tag in {M + "t", W + "t"}:
        return element.text or ""
    if tag in {W + "del", W + "moveFrom"}:
        return ""
    parts = list(filter(None, map(equation_text, element)))
    if tag == M + "d":
        return _symbol(element, "begChr", "(") + ",".join(parts) + _symbol(element, "endChr", ")")
    if tag == M + "nary":
        return _symbol(element, "chr", "∫") + " ".join(parts)
    text = (" " if tag in {M + "func", M + "mr", M + "m", M + "eqArr", M + "oMathPara"} else "").join(parts)
    return _BEFORE.get(tag, "") + text if text else ""


def equation_lines(element: Element) -> float:
    """About how many lines of text it is tall."""
    rows = [len(grid.findall(M + "mr") or grid.findall(M + "e")) for grid in element.iter(M + "m", M + "eqArr")]
    stacked = next(element.iter(*_STACKED), None) is not None
    return max(rows, default=1) * (1.0 if not stacked else 2.1 if element.tag == M + "oMathPara" else 1.4)


def _symbol(element: Element, name: str, default: str) -> str:
    found = element.find(f"*/{M}{name}")
    return default if found is None else found.get(M + "val", default)
