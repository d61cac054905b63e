from connector import parse_documents


def test_a_change_to_one_parsed_document_leaves_the_others_as_they_were(tmp_path):
    (tmp_path / "a.txt").write_text("one\ftwo")
    first, second = parse_documents(tmp_path / "a.txt")
    first["path"]["virtual"] = "/changed"
    first["parse"]["parsers"].clear()
    assert (second["path"]["virtual"], second["parse"]["parsers"]) == ("/a.txt", ["text"])
