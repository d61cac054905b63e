from functools import partial

import pytest

from connector.index.query.marks import highlight
from connector.originals.page_breaks import edges


@pytest.mark.parametrize(
    ("query", "before", "text", "after", "expected"),
    [
        ('"red fox runs"', "a red", "fox runs home", "", "[fox runs] home"),
        ('"red fox"', "a red\n\n", "fox naps", "", "[fox] naps"),
        ('"red fox"', "a red hen", "fox naps", "", "fox naps"),
        ("sunset", "the sun-", "set is near", "", "[set] is near"),
        ("redden", "", "red skies red-", "den", "red skies [red]-"),
        ("sunset", "the sun", "set is near", "", "set is near"),
    ],
)
def test_the_share_of_a_match_is_marked_in_the_body_and_not_in_the_margins(query, before, text, after, expected):
    shown = f"fox runs\n{text}\nred"
    for start, end in reversed(edges(partial(highlight, query), before, text, after).added_to(lambda _: [])(shown)):
        shown = f"{shown[:start]}[{shown[start:end]}]{shown[end:]}"
    assert shown == f"fox runs\n{expected}\nred"
