from functools import partial

import pytest

from connector.index.query.marks import highlight
from connector.originals.marks import marked_boxes
from connector.originals.preview import Word

CELL = 0.01


def marked(query, text):
    """What the marks cover of a text that is set in a grid."""
    lines, words = text.split("\n"), []
    for row, line in enumerate(lines):
        column = 0
        for word in line.split(" "):
            box = (column * CELL, row * CELL, (column + len(word)) * CELL, (row + 1) * CELL)
            words += [Word(word, box)] if word else []
            column += len(word) + 1
    boxes = ([round(edge / CELL) for edge in box] for box in marked_boxes(partial(highlight, query), words))
    return [lines[top][left:right] for left, top, right, _ in boxes]


@pytest.mark.parametrize(
    ("query", "text", "expected"),
    [
        ("run", "She runs, he ran", ["runs"]),
        ("cafe", "Le CAFÉ noir", ["CAFÉ"]),
        ('"red fox"', "a red fox and a red hen", ["red fox"]),
        ('"red fox"', "a red\nfox", ["red", "fox"]),
        ("red fox", "red        fox", ["red", "fox"]),
        ("expression", "an expres-\nsion here", ["expres-", "sion"]),
        ("known", "a well-\nknown fact", ["known"]),
        ("modules", "see /etc/modules/all", ["modules"]),
        ("管理", "パッケージ管理の文書", ["管理"]),
        ('"over the page"', "over here and\nit runs over the", ["over the"]),
        ("type:pdf -fox", "a pdf fox", []),
        ("fox", "", []),
    ],
)
def test_marks(query, text, expected):
    assert marked(query, text) == expected


def test_a_word_that_runs_from_the_right_is_marked_from_the_right():
    assert marked_boxes(partial(highlight, "בית"), [Word("בית/ספרים", (0, 0, 0.9, 0.1))]) == [
        pytest.approx((0.6, 0, 0.9, 0.1))
    ]


def test_a_word_on_its_side_is_marked_whole():
    assert marked_boxes(partial(highlight, "etc"), [Word("/etc/hosts", (0, 0, 0.01, 0.2))]) == [(0, 0, 0.01, 0.2)]
