import textwrap

import pytest

from tests.support.pdfs import write

STORIES = [
    "The storm in March did a great deal of damage to the far end of the northern breakwater and to the steps beside "
    "it, which had been mended only the year before at great cost to the town and to the owners of the boats.",
    "Work on the repairs will begin as soon as the weather allows and should then take about nine weeks if the stone "
    "can be brought from the quarry by road as the engineer has proposed.",
    "Nobody on the council objected to the figures when they were read out, and the meeting closed shortly before noon "
    "with a vote of thanks to the clerk for her work on the accounts of the past year and her patience.",
]


def write_row_by_row(page, stories, spacing=14, offset=0):
    columns = [textwrap.wrap(story, 80 // len(stories)) for story in stories]
    for row in range(max(map(len, columns))):
        for at, lines in enumerate(columns):
            if row < len(lines):
                write(page, lines[row], 60 + 480 // len(stories) * at, 200 + spacing * row + offset * (at % 2))


@pytest.mark.parametrize(("spacing", "offset"), [(14, 0), (24, 0), (14, 5), (14, -6)])
@pytest.mark.parametrize("stories", [STORIES[:2], STORIES[1:], STORIES], ids=["longer left", "longer right", "three"])
def test_columns_that_are_drawn_row_by_row_are_read_downwards(page, read, stories, spacing, offset):
    title, end = (
        "A report to the harbour board on the damage that was done by the storms of this year",
        "Signed by the clerk",
    )
    write(page, title, 60, 160)
    write_row_by_row(page, stories, spacing, offset)
    write(page, end, 60, 600)
    assert read(page).text.split() == " ".join([title, *stories, end]).split()


def test_columns_that_are_drawn_one_after_the_other_make_no_row(page, read):
    for at, story in enumerate(STORIES[:2]):
        page.insert_text((60 + 240 * at, 200), textwrap.wrap(story, 40))
    text = read(page).text
    assert (text.split(), "\t" in text) == (" ".join(STORIES[:2]).split(), False)


def test_a_table_of_sentences_keeps_its_rows(page, read):
    rows = [
        [f"Check the {part} of the boat", f"Replace the {part} if it is worn"]
        for part in ("keel", "mast", "hull", "helm")
    ]
    for at, (left, right) in enumerate(rows):
        write(page, left, 60, 200 + 14 * at)
        write(page, right, 300, 200 + 14 * at)
    assert [line.split("\t") for line in read(page).text.splitlines()] == rows
