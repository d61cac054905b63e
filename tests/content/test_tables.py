import pytest

from connector.content.tables import find_header, sparse_row

DATA = "Acme,500,,9500/Zebra,,700,10200/Yak,20,,10180"


@pytest.mark.parametrize(
    ("table", "header"),
    [
        (f"Name,Debit,Credit,Balance/{DATA}", [0]),
        (f"Ledger/Account:,4711/Name,Debit,Credit,Balance/{DATA}", [2]),
        (f"Owner:,Ann/Name,Debit,Credit,Balance/{DATA}", [1]),
        (f",2021,2022,2023/{DATA}", [0]),
        ("Name,Q1,,Q2/,In,Out,In,Out/Acme,1,2,3,4/Yak,5,6,7,8", [0, 1]),
        ("Name,Debit,,/Acme,1,2,3/Yak,4,5,6", [0]),
        ("Name,City/Ann,Oslo/Bo,Rome", [0]),
        (DATA, []),
        ("Ann,2024-01-05/Bo,2024-02-07", []),
    ],
)
def test_the_header_is_the_first_row_of_labels_that_spans_the_table(table, header):
    assert list(find_header([sparse_row(enumerate(row.split(","))) for row in table.split("/")])) == header
