import pytest

from connector.parsers.markup.html import HtmlParser
from connector.parsers.markup.html_text import html_text
from tests.support.texts import parse, texts

KEYED = '<table><tr><th>Name<th>Price<tr><td class="wide key md:cell">17<td>Acme<td>5</table>'


@pytest.mark.parametrize("options", [{}, {"page_class": "page"}])
def test_a_cell_that_its_class_hides_takes_no_column(tmp_path, options):
    html = (
        "<style>.h {display:none}</style><div class=page><table><tr><th>Name<th>Debit<th>Credit"
        "<tr><td rowspan=2>Acme<td>500<td>20<tr><td class=h>Acme<td>700<td>30"
        "<tr><td class=h style='display:table-cell'>Bee<td>1<td>2</table></div>"
    )
    [text] = texts(parse(HtmlParser(**options), tmp_path, html))
    assert text.replace("\t", "|") == "Name|Debit|Credit\nAcme|500|20\n|700|30|Acme\nBee|1|2"


@pytest.mark.parametrize(
    "head",
    [
        "<style>p, TD.key { color: red; DISPLAY : None !important }</style>",
        "<style media=screen><!-- @import 'a.css'; /* } */ .key{display:none} --></style>",
        "<style>@media print { p {color: red} } .key{display:none}</style><style>td{display:block}</style>",
        "<style>.key, nav ul, #menu, [hidden], .a::after {display:none} .bar .item {display:flex}</style>",
    ],
)
def test_a_plain_rule_hides_wherever_it_stands(head):
    assert html_text(head + KEYED) == "Name\tPrice\nAcme\t5\t17"


@pytest.mark.parametrize(
    "head",
    [
        "<style>th.key, .Key, .keys, div.key {display:none}</style>",
        "<style>/* .key{display:none} */ .key{visibility:hidden; mso-display:none}</style>",
        "<style media=print>.key{display:none}</style>",
        "<style>@media (max-width: 600px) { p{color:red} .key{display:none} }</style>",
        "<style>.key{display:none} @media (min-width: 600px) { .md\\:cell{display:table-cell} }</style>",
        "<style>.key{display:none}</style><style>.open .key{display:table-cell}</style>",
        "<style>.key{display:none} #prices td{display:table-cell}</style>",
        "<style>.folded .key{display:none}</style>",
        "<template><style>.key{display:none}</style></template>",
        "<style></style><script>.key{display:none}</script>",
    ],
)
def test_a_cell_that_may_be_shown_keeps_its_column(head):
    assert html_text(head + KEYED) == "Name\tPrice\n17\tAcme\t5"


@pytest.mark.parametrize("other", ["th:first-child", "thead .id", "tr > :nth-child(1)"])
def test_a_column_is_not_hidden_in_part(other):
    rows = "<thead><tr><th class=id>Id<th>Name</thead><tr><td class=key>17<td>Acme"
    assert html_text(f"<style>.key, {other} {{display:none}}</style><table>{rows}</table>") == "Id\tName\n17\tAcme"


@pytest.mark.parametrize(
    "styles",
    ["<style>td.h{display:none} @media screen{th.h{display:none}}</style>", "<style>td.h{display:none}</style>"],
)
def test_a_cell_keeps_its_column_if_its_header_has_one(styles):
    table = "<table><tr><th>Name<th class=h>Cost<th>Price<tr><td>Bolt<td class=h>3<td>9</table>"
    assert html_text(styles + table) == "Name\tCost\tPrice\nBolt\t3\t9"
