import sys

import pytest

from connector.model import Limits
from connector.parsers.external.command import CommandParser
from tests.support.containers import parse_bytes, text_of


@pytest.mark.parametrize("command", [("cat", "{input}"), ("cat",), ("sh", "-c", "cat {input}")])
@pytest.mark.parametrize("name", ["--help", "a; echo pwned.$(echo x)", "{input}.txt"])
def test_a_file_s_name_is_never_an_option_or_shell_text(tmp_path, command, name):
    assert text_of(parse_bytes(CommandParser(command), tmp_path, "Größe".encode(), name)) == "Größe"


def test_the_program_sees_the_extension_and_no_temporary_path_is_shown(tmp_path):
    script = "import sys; print(sys.argv[1][-4:], sys.argv[1])"
    result = parse_bytes(CommandParser((sys.executable, "-c", script, "{input}")), tmp_path, b"", "plan.dwg")
    assert text_of(result) == ".dwg plan.dwg"
    result = parse_bytes(CommandParser(("sh", "-c", "echo half; echo bad {input} >&2; exit 3")), tmp_path, b"", "a.dwg")
    assert (result.pages, result.failure.message) == ((), "sh ended with status 3: bad a.dwg")


def test_a_form_feed_ends_a_page_and_a_blank_page_keeps_its_number(tmp_path):
    result = parse_bytes(CommandParser(("cat",)), tmp_path, b"one\f\fthree\f\n")
    assert [(page.kind, page.text) for page in result.pages] == [("page", "one"), ("page", ""), ("page", "three")]


@pytest.mark.parametrize(
    "markup",
    [
        '<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml"><head><title>T</title></head><body>'
        '<section class="a">é&#0;&#55357;&#56832;</section><section class="b">two</section></body></html>',
        '<title>T</title><section class="a">&eacute; 😀<br></section><section class=b>two',
        '<!DOCTYPE html PUBLIC "-//W3C//DTD XHTML 1.0 Strict//EN" "strict.dtd"><html><head><title>T</title></head>'
        '<body><section class="a">&eacute; 😀</section><section class="b">two</section></body></html>',
    ],
)
def test_markup_is_cut_at_the_given_tag_and_classes(tmp_path, markup):
    result = parse_bytes(CommandParser(("cat",), "xhtml", "section", ("a", "b")), tmp_path, markup.encode())
    assert ([page.text for page in result.pages], result.metadata.get("title")) == (["é 😀", "two"], "T")


def test_markup_loads_no_outside_entity(tmp_path):
    (secret := tmp_path / "secret").write_text("classified")
    markup = f'<!DOCTYPE html [<!ENTITY e SYSTEM "{secret.as_uri()}">]><html><body>seen &e;</body></html>'
    text = text_of(parse_bytes(CommandParser(("cat",), "xhtml"), tmp_path, markup.encode()))
    assert ("seen" in text, "classified" in text) == (True, False)


def test_endless_output_is_refused(tmp_path):
    result = parse_bytes(CommandParser(("yes",)), tmp_path, b"", limits=Limits(max_characters=1000))
    assert result.failure.status == "too_large"


def test_a_missing_program_is_unavailable():
    assert "install no-such-program" in CommandParser(("no-such-program",)).unavailable()
    assert CommandParser(("cat",)).unavailable() is None


@pytest.mark.parametrize("command", ["cat {input}", ("{input}",)])
def test_a_command_is_a_list_that_starts_with_a_program(command):
    with pytest.raises(ValueError, match="program"):
        CommandParser(command)
