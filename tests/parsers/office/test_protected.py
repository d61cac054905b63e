import openpyxl

from connector import parse_documents
from tests.support.office import encrypt_package


def test_a_protected_file_without_an_extension_is_encrypted_until_its_password_is_given(tmp_path):
    path, config = tmp_path / "download", tmp_path / "config.yaml"
    book = openpyxl.Workbook()
    book.active.append(["walrus"])
    book.save(path)
    encrypt_package(path, "secret")
    assert [each["parse"]["status"] for each in parse_documents(path)] == ["encrypted"]
    config.write_text("parsing: {passwords: [secret]}")
    _, inner = parse_documents(path, config=config)
    assert (inner["path"]["virtual"], inner["content"]) == ("/download!/decrypted", "walrus")
