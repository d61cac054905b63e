import pytest

from connector.parsers.office.sheets import CsvParser
from connector.parsers.office.sheets.sheet import PAGE_CHARACTERS
from tests.support.office import texts
from tests.support.parsing import run

CLEAN = "name,city,price\nJürgen Müller,Köln,12\nFrançoise Lefèvre,Besançon,7\n"
SHOWN = CLEAN.replace(",", "\t").strip()


def parse(tmp_path, data):
    (path := tmp_path / "table.csv").write_bytes(data.encode() if isinstance(data, str) else data)
    return run(CsvParser(), path)


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN,
        *(CLEAN.replace(",", separator) for separator in (";", "\t", "|", ", ")),
        *(CLEAN.replace("\n", end) for end in ("\r\n", "\r", "\n\n", ",,\n", "\n,,\n")),
        *(CLEAN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp1252")),
        "sep=^\r\n" + CLEAN.replace(",", "^"),
        ("sep=;\n" + CLEAN.replace(",", ";")).encode("utf-8-sig"),
        '"' + CLEAN.strip().replace(",", '","').replace("\n", '"\n"') + '"',
    ],
)
def test_however_a_table_is_saved_it_reads_the_same(tmp_path, saved):
    assert texts(parse(tmp_path, saved)) == [SHOWN]


@pytest.mark.parametrize(
    ("saved", "shown"),
    [
        ("Prices, by item, 2024\n\nitem;price\ntea;1,50\n", "Prices, by item, 2024\nitem\tprice\ntea\t1,50"),
        ("tea;1,50\njam;2,25\n", "tea\t1,50\njam\t2,25"),
        ("id,tags\n1,a;b\n2,c;d\n", "id\ttags\n1\ta;b\n2\tc;d"),
        ('a,"one, ""two""\nthree"\nb,5" pipe\n', 'a\tone, "two" three\nb\t5" pipe'),
        ('Report,2024\nitem,"unit\nprice",total\ntea,2,4\n', "Report\t2024\nitem\tunit price\ttotal\ntea\t2\t4"),
        ('item,"unit\nprice" ,total\ntea,2,4\n', "item\tunit price\ttotal\ntea\t2\t4"),
        ('zip,town\n="00501",Holtsville\n', "zip\ttown\n00501\tHoltsville"),
    ],
)
def test_titles_decimal_commas_and_quotes_do_not_mislead(tmp_path, saved, shown):
    assert texts(parse(tmp_path, saved)) == [shown]


@pytest.mark.parametrize(
    "saved",
    [
        "Betrag\n12,50\n7,25",
        "Betrag in €\n-1.234,50\n7\n0,5\n#NV\n1,2E-05",
        "Montant\n1 234,50 €\n12,5%\n3,25 kg",
        "Wert\n12,5 °C\n12,50 Euro\nCHF 12,50\n(3,20)\n2019,45",
    ],
)
def test_one_column_of_decimal_commas_stays_one(tmp_path, saved):
    assert texts(parse(tmp_path, saved.replace("\n", "\r\n").encode("utf-8-sig"))) == [saved]


@pytest.mark.parametrize("name", ["Wert", "Preis", "Betrag", "Abschlag", "Zahlung", "Guthaben1"])
def test_a_long_column_of_decimal_commas_stays_one_wherever_the_sample_ends(tmp_path, name):
    result = parse(tmp_path, f"{name}\n" + "12,50\n" * 12_000)
    assert {line for text in texts(result) for line in text.splitlines()} == {name, "12,50"}


@pytest.mark.parametrize(
    "saved",
    [
        "12,50\n7,25",
        "2\n12,50\n7,25",
        "x,y\n12,50\n7,25",
        "Points\nx,y\n12,50\n7,25",
        "Sales\n2023,2024\n12,50",
        "Points\n\n12,50\n7,25",
        "# points\n12,50\n7,25",
        "Points\n12,50\n7,2.5",
        "Sales by year\n2019,450\n2020,512",
        "Scores\n1,45\n2,51\n3,38",
        "Stock\n007,50\n012,25",
    ],
)
def test_two_columns_of_numbers_stay_two(tmp_path, saved):
    assert texts(parse(tmp_path, saved)) == [saved.replace(",", "\t").replace("\n\n", "\n")]


@pytest.mark.parametrize(
    ("rows", "shown"),
    [
        ('pipe,"open,3\nnut,x,5\nbolt,y,6', 'pipe|"open|3\nnut|x|5\nbolt|y|6'),
        ('"pipe, long",x,"3\nnut,x,5\n', 'pipe, long|x|"3\nnut|x|5'),
        ('"pipe,x,3\nnut,x,5\nbolt,8",6\nrod,"a, b",7', '"pipe|x|3\nnut|x|5\nbolt|8"|6\nrod|a, b|7'),
        ('pipe,"a, b\nc, d",3\nnut,x,5', "pipe|a, b c, d|3\nnut|x|5"),
        ('pipe,"two\nlines"\nnut,x,5', "pipe|two lines\nnut|x|5"),
        ('pipe,"say \\"hi\\", then go",3\nnut,x,5', 'pipe|say "hi", then go|3\nnut|x|5'),
        ('pipe,"8\\", long",3\nnut,"D:\\\\",5', 'pipe|8", long|3\nnut|D:\\\\|5'),
        ('pipe,x\nnut,"two\nlines",5', "pipe|x\nnut|two lines|5"),
        ('pipe,"a, b\nc, d, e"\nnut,x,5', "pipe|a, b c, d, e\nnut|x|5"),
        ('pipe,"a, b\nc, d","""x \\""y\\"", z"""', 'pipe|a, b c, d|"x \\"y\\", z"'),
        ('pipe,"C:\\parts\\",3\nnut,"D:\\",5', "pipe|C:\\parts\\|3\nnut|D:\\|5"),
    ],
)
def test_a_stray_or_escaped_quote_moves_no_value_out_of_its_row_or_column(tmp_path, rows, shown):
    [text] = texts(parse(tmp_path, f"item,note,price\n{rows}"))
    assert text.replace("\t", "|") == f"item|note|price\n{shown}"


@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize(
    "saved",
    [
        'id,item,price\n1,"Pipe,3.50\n2,Bolt 8",5\n3,Nut,4',
        'id,item,price\n1,Pipe,3\n2,",4\n3,",5',
        'day,item,code\n2024-01-02,"Pipe,A7\n\n2024-01-03,Bolt 8",A12',
        'item,note,price\npipe,"open,3\nnut,x,5\nbolt,long",6',
        'item,note,price\n"pipe,x,3\nnut,long",5',
        'item,note,place\npipe,"open,here\nnut,"also,there',
        'item,note,place\n"pipe,x,here\n\nnut,y,there',
        'item,"note,place\npipe,8" long,here\nnut,x,there',
        '"item,note,place\npipe,x,here\nnut,y,there',
    ],
)
def test_a_stray_quote_that_a_later_one_closes_joins_no_rows(tmp_path, saved, separator):
    assert texts(parse(tmp_path, saved.replace(",", separator))) == [saved.replace(",", "\t").replace("\n\n", "\n")]


@pytest.mark.parametrize(
    "record",
    [
        ["1", "Main Street, 12\n3, Upper Floor", "5"],
        ["1", "12,50\n7,25", "5"],
        ["1", "[1,2\n3,4]", "5"],
        ["1", "Total 1,200\n3,400 units", "5"],
        ["1", "2", "sizes\n38,40,42"],
        ["Ann", "Size,10\nWeight,20", "5"],
        ["1", "red,green\nblue,black", "5"],
        ["1", "Ann", "log:\n2024-01-01,Bob,started\n2024-01-02,Bob,done"],
        ["a;b\nc;d\ne;f\ng;h", "x", "y"],
    ],
)
@pytest.mark.parametrize("above", [[], [["id", "note", "price"]]])
def test_a_cell_of_several_lines_that_look_like_rows_stays_one(tmp_path, above, record):
    rows = [*above, record, ["2", "plain", "6"]]
    saved = "".join(",".join(f'"{cell}"' if "\n" in cell else cell for cell in row) + "\n" for row in rows)
    assert texts(parse(tmp_path, saved)) == ["\n".join("\t".join(row).replace("\n", " ") for row in rows)]


def test_a_list_of_items_in_one_cell_stays_one_though_its_lines_are_as_wide_as_rows(tmp_path):
    saved = 'order,customer,items,qty,total\n1,Ann,"22,Nut,9\n23,Nut,4",2,661\n'
    assert texts(parse(tmp_path, saved)) == ["order\tcustomer\titems\tqty\ttotal\n1\tAnn\t22,Nut,9 23,Nut,4\t2\t661"]


def test_commas_in_quoted_lines_do_not_outvote_the_separator(tmp_path):
    saved = '"a,b\nc,d\ne,f";1;"g,h\ni"\nplain;2;x\n'
    assert texts(parse(tmp_path, saved)) == ["a,b c,d e,f\t1\tg,h i\nplain\t2\tx"]


def test_a_long_table_is_cut_into_labelled_ranges_that_hold_every_row(tmp_path):
    result = parse(tmp_path, "".join(f"{number},{'x' * 300}\n" for number in range(1, 5001)))
    rows = [[int(line.split("\t")[0]) for line in text.splitlines()] for text in texts(result)]
    assert [number for page in rows for number in page] == list(range(1, 5001))
    assert [page.label for page in result.pages] == [f"rows {page[0]}-{page[-1]}" for page in rows]
    assert {(page.kind, page.basis) for page in result.pages} == {("sheet", "synthetic")}


def test_a_huge_cell_is_cut_between_words(tmp_path):
    words = [f"w{number}" for number in range(200_000)]
    result = parse(tmp_path, "key," + " ".join(words))
    assert " ".join(texts(result)).split() == ["key", *words]
    assert max(map(len, texts(result))) <= PAGE_CHARACTERS
    assert {page.label for page in result.pages} == {"row 1"}


def test_a_table_without_values_has_no_pages(tmp_path):
    assert texts(parse(tmp_path, ",,\n,,\n")) == []
