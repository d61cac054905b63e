"""Words that a reader sees whole and that the text layer breaks, fuses or doubles.

Each repair looks for a cheap sign in the text, and asks for the places of glyphs only where it finds one.
"""

from connector.parsers.pdf.characters import shape
from connector.parsers.pdf.layout import Block
from connector.parsers.pdf.repairs import drop_caps, ligatures, raised, spacing
from connector.parsers.pdf.repairs.edits import Edits


def repaired(blocks: list[Block], unusual: str, *, may_have_powers: bool) -> tuple[list[Block], tuple[str, ...]]:
    """The blocks, and other spellings of the words that are in doubt. `unusual` are the page's rarer characters."""
    edits = Edits(blocks)
    shapes = shape(edits.text)
    ligatures.restore(edits, unusual)
    raised.separate(edits, shapes)
    if may_have_powers:
        raised.after_numbers(edits, shapes)
    spacing.close_up(edits, shapes)
    return drop_caps.attached(edits.applied(), edits.text, edits.spellings), tuple(edits.spellings)
