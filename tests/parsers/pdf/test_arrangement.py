import random
import re
from collections import Counter

import pytest

from tests.support.pdfs import write

FILLERS = ["", "", "", "$ ", "- ", "1. ", "with some more words ", "(12) "]


@pytest.mark.parametrize("seed", range(12))
def test_however_lines_are_strewn_each_word_is_there_once(page, read, seed):
    chance = random.Random(seed)
    places = [(40 + 180 * column, 100 + 13 * row) for row in range(40) for column in range(3) if chance.random() < 0.6]
    if seed % 3:
        places.sort(key=lambda place: (place[1] // (13 * 4 * seed), place[0]))
    words = [f"word{number}" for number in range(len(places))]
    for word, (left, baseline) in zip(words, places, strict=True):
        write(
            page, chance.choice(FILLERS) + word, left + chance.choice([0, 0, 9]), baseline, chance.choice([8, 10, 10])
        )
    assert Counter(re.findall(r"word\d+", read(page).full_text)) == Counter(words)
