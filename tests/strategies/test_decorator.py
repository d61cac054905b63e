from connector.parsers.text import TextParser
from connector.strategies.builtin.fallback import Fallback
from connector.strategies.decorator import ParserDecorator
from connector.strategies.recipe import shape
from connector.strategies.routing.composite import CompositeParser
from tests.support.faulty import Raises
from tests.support.strategies import texts


class Stamped(ParserDecorator):
    def parse(self, source, out, metadata):
        metadata.add("stamp", "seen")
        super().parse(source, out, metadata)


def test_a_subclass_changes_the_output_and_keeps_the_types(on_note):
    result = on_note(CompositeParser([Stamped(TextParser()), "default"]))
    assert (texts(result), result.metadata.get("stamp"), result.parsers) == (["the note itself"], "seen", ("text",))


def test_a_subclass_can_wrap_a_strategy(on_note):
    result = on_note(CompositeParser([Stamped(Fallback([Raises(), "text"]), ["text/plain"])]))
    assert (texts(result), result.metadata.get("stamp")) == (["the note itself"], "seen")


def test_given_types_take_the_place_of_the_parsers_own():
    composite = CompositeParser([ParserDecorator(TextParser(), "application/x-acme")])
    assert shape(composite.choose("application/x-acme", "a").parser) == "classic(text)"
    assert composite.choose("text/plain", "a").parser is None


def test_types_can_be_taken_away():
    composite = CompositeParser([ParserDecorator(TextParser(), without_types=["text/x-python"])])
    assert composite.choose("text/x-python", "a").parser is None
    assert composite.choose("text/plain", "a").parser is not None


def test_the_parsers_of_a_decorated_strategy_stay_attempts_of_their_own():
    composite = CompositeParser([ParserDecorator(Fallback(["xml", "text"]), ["application/x-acme"])])
    assert shape(composite.choose("application/x-acme", "a").parser) == "classic(fallback(xml, text))"
