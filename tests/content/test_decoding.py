import pytest

from connector.content.decoding import decode, read_text

LOG = "".join(f"2024-03-01 10:{n % 60:02} \x1b[32mINFO\x1b[0m request {n * 7919} was served\n" for n in range(6000))


def test_a_declared_charset_is_used():
    assert decode("да".encode("koi8-r"), "KOI8-R") == "да"


def test_latin_1_means_windows_1252():
    assert decode("“5 €”".encode("cp1252"), "ISO-8859-1") == "“5 €”"


@pytest.mark.parametrize("label", [None, "", "us-ascii", "x-unknown", "base64", "idna", "a\0"])
def test_a_label_that_says_nothing_is_passed_over(label):
    assert decode("\ufeffGrüße".encode(), label) == "Grüße"


@pytest.mark.parametrize("text", ["", "1 +AGE- 2", "~{ab~}"])
def test_ascii_stays_as_it_is(text):
    assert decode(text.encode()) == text


def test_a_short_table_from_excel_keeps_its_letters():
    text = "Name;Straße;Größe\r\nMüller;Hauptstraße 1;1,5"
    assert decode(text.encode("cp1252")) == text


@pytest.mark.parametrize("times", [1, 3])
@pytest.mark.parametrize(
    ("charset", "line"),
    [
        ("cp1251", "Ошибка подключения к серверу базы данных, пользователь Иванов Сергей"),
        ("cp1253", "Αποτυχία σύνδεσης με τον διακομιστή της βάσης δεδομένων"),
        ("cp1250", "Nie można połączyć się z serwerem, użytkownik Łukasz Wiśniewski"),
        ("cp932", "データベースへの接続に失敗しました。管理者に連絡してください"),
        ("iso2022_jp", "データベースへの接続に失敗しました。管理者に連絡してください" * 3),
        ("gbk", "无法连接到数据库服务器，请与系统管理员联系"),
        ("cp1252", "paid £5 at the café"),
        ("utf-8", "é"),
    ],
)
def test_letters_that_come_only_after_much_ascii_are_read_right(tmp_path, charset, line, times):
    (path := tmp_path / "app.log").write_bytes(f"{LOG}ERROR {line}\n".encode(charset) * times)
    assert "".join(read_text(path)).count(line) == times


def test_a_declaration_after_a_long_comment_is_followed():
    text = f'<html><!-- {"licence " * 300} --><head><meta charset="koi8-r"></head><p>да</p>'
    assert decode(text.encode("koi8-r")) == text


@pytest.mark.parametrize("end", ["\f", "\v", "\x1a"])
def test_capitals_and_digits_stay_ascii_beside_a_page_end(end):
    text = f"REF AB00 1234 5678 0000 1111 22\n{end}REF AB00876543210000333344\n"
    assert decode(text.encode()) == text
