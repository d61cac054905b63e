import os
import subprocess
import sys
from dataclasses import dataclass, field

from connector.parsers.text import TextParser
from connector.strategies.builtin.best import Best
from connector.strategies.builtin.fallback import Fallback
from connector.strategies.decorator import ParserDecorator
from connector.strategies.recipe import identity, options, shape
from connector.strategies.routing.composite import CompositeParser
from tests.support.faulty import Writes


class Plain(Writes):
    def __init__(self, depth=1, api_key=None, kinds=frozenset()):
        vars(self).update(depth=depth, api_key=api_key, kinds=kinds)


@dataclass(frozen=True)
class Guarded(Writes):
    phrase: str = field(default="", repr=False)
    extras: list = field(default_factory=list)


class Stamped(ParserDecorator):
    def __init__(self, parser, stamp=""):
        super().__init__(parser)
        self.stamp = stamp


def shape_of(strategy, media_type="text/plain", **settings):
    return shape(CompositeParser(**settings).choose(media_type, "a", strategy).parser)


def test_a_shape_holds_what_strategies_are_set_to_but_no_options_of_parsers():
    assert shape_of(Fallback([TextParser(charset="cp1251"), Writes()], criterion="junk")) == (
        "fallback(text, tests.support.faulty:Writes, criterion='junk')"
    )
    assert shape_of(Best(scorer=os.path.basename, per_page=False)) == (
        f"best(text, per_page=False, scorer={os.path.__name__}:basename)"
    )


def test_the_ocr_mode_changes_only_the_shapes_of_files_that_ocr_reads():
    modes = ("auto", "always", "never")
    assert len({shape_of(None, "application/pdf", ocr=mode) for mode in modes}) == 3
    assert len({shape_of(None, "text/plain", ocr=mode) for mode in modes}) == 1


def test_only_options_that_differ_from_their_defaults_count():
    assert options(TextParser()) == options(Plain()) == options(Guarded()) == ""
    assert options(TextParser(charset="cp1251")) == "charset='cp1251'"
    assert options(Plain(depth=2.0)) == "depth=2"


def test_secrets_are_hashed():
    for make in (lambda word: Guarded(phrase=word), lambda word: Plain(api_key=word)):
        assert "sesame" not in options(make("sesame"))
        assert options(make("sesame")) != options(make("other"))


def test_a_decorator_has_the_options_of_its_parser():
    text = TextParser(charset="cp1251")
    assert (identity(ParserDecorator(text, "text/x-acme")), options(ParserDecorator(text))) == ("text", options(text))
    assert identity(Stamped(text)).endswith(":Stamped(text)")
    assert options(Stamped(text, "seen")) == "stamp='seen', charset='cp1251'"


def test_options_read_the_same_in_another_process():
    code = "from tests.strategies.test_recipe import *; print(options(Plain(object(), kinds=set('abcdefgh'))))"
    output = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert output.strip() == options(Plain(object(), kinds=set("abcdefgh")))
