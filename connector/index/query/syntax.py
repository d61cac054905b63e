"""Reading what a person typed. There are no syntax errors: an odd query gets its likeliest reading, and a note.

From the loosest to the tightest, the operators are: AND, which may be left out; NOT between two parts; OR; nearness;
and NOT or a minus before a part.
"""

import re
from collections.abc import Callable, Sequence

from connector.errors import QueryError
from connector.index.query import filters, proximity, sequences
from connector.index.query.dialects import dialect_notes
from connector.index.query.lexing import Lexeme, lex, unknown_filter
from connector.index.query.readings import after_number, read_fuzzy, read_term
from connector.index.query.tree import NEVER, Node, Query, Term, Typed, all_of, any_of, depth, leaves, negated
from connector.index.results import Search
from connector.index.synonyms import Synonyms
from connector.language.words import plain_words, spaced_groups

MAX_CHARACTERS = 2000
MAX_TERMS = 64
MAX_WORDS = 300
MAX_BRACKETS = 50
MAX_DEPTH = 12
MAX_EXPANDED = 256
MAX_RESULTS = 10_000

_OPERANDS = {"word", "phrase", "filter"}
_STARTS = {*_OPERANDS, "open", "not", "minus"}
_FUZZY = re.compile(r"(.+?)~([0-9]|0?\.[0-9]+)?[,;]?")
_BOOST = re.compile(r"(?<=[^\W\d]{3})\^[0-9.]+$")
_CODE_PART = re.compile("[A-Z0-9]{1,8}")


def no_tag_keys(key: str) -> bool:
    return False


def parse_request(request: Search, *, paged: bool = True, is_tag_key: Callable[[str], bool] = no_tag_keys) -> Query:
    if paged:
        check_paging(request)
    return parse_query(request.query, is_tag_key=is_tag_key, synonyms=request.synonyms)


def check_paging(request: Search) -> None:
    if min(request.limit, request.offset, request.pages_per_file - 1) < 0:
        raise QueryError("the limit and the offset cannot be negative, and a file shows at least one page")
    if request.offset + request.limit > MAX_RESULTS:
        raise QueryError(f"paging ends after {MAX_RESULTS:,} files", "narrow the query, or use --all")


def check_length(text: str) -> None:
    _limit(len(text), MAX_CHARACTERS, "characters")


def parse_query(
    text: str, *, is_tag_key: Callable[[str], bool] = no_tag_keys, synonyms: Synonyms | None = None
) -> Query:
    """`is_tag_key` tells whether `KEY:VALUE` is a filter."""
    check_length(text)
    return parse_lexemes(list(lex(text, is_tag_key)), synonyms)


def parse_lexemes(lexemes: Sequence[Lexeme], synonyms: Synonyms | None = None) -> Query:
    operands = [each for each in lexemes if each.kind in _OPERANDS]
    _limit(len(operands), MAX_TERMS, "terms outside quotes")
    _limit(sum(len(plain_words(each.text)) for each in operands if each.kind != "filter"), MAX_WORDS, "words")
    if not operands:  # as in a search for the state of Oregon
        lexemes = [each._replace(kind="word") if each.text.isalpha() else each for each in lexemes]
    parser = _Parser(lexemes, synonyms or Synonyms())
    root = parser.group(0)
    notes = tuple(dict.fromkeys([*parser.notes, *dialect_notes(lexemes)]))
    if root is None:
        return Query(NEVER, notes)
    _limit(depth(root), MAX_DEPTH, "levels of AND and OR inside each other")
    _limit_expanded(root)
    typed = sequences.required(parser.typed, root)
    return Query(root, notes, typed, sequences.together(typed))


def _limit(count: int, most: int, what: str) -> None:
    if count > most:
        raise QueryError(f"the query has {count:,} {what}, and the limit is {most:,}", "shorten it")


def _limit_expanded(node: Node) -> None:
    _limit(sum(1 for _ in leaves(node)), MAX_EXPANDED, "terms once its synonyms and near searches are spelled out")


class _Parser:
    """Each method reads one level of the grammar, and gives `None` where it finds nothing to search for."""

    def __init__(self, lexemes: Sequence[Lexeme], synonyms: Synonyms) -> None:
        self._lexemes, self._at = lexemes, 0
        self._synonyms = synonyms
        self._brackets = 0
        self.notes: list[str] = []
        self.typed: list[Typed] = []

    def _kind(self, ahead: int = 0) -> str:
        at = self._at + ahead
        return self._lexemes[at].kind if 0 <= at < len(self._lexemes) else "end"

    def _take(self) -> Lexeme:
        self._at += 1
        return self._lexemes[self._at - 1]

    def _skip(self, side: str) -> None:
        self.notes.append(f"{self._take().text} has nothing {side} it, and was left out.")

    def group(self, brackets: int) -> Node | None:
        _limit(brackets, MAX_BRACKETS, "brackets inside each other")
        outer, self._brackets = self._brackets, brackets
        parts: list[Node] = []
        operators: set[str] = set()
        while (kind := self._kind()) != "end" and not (kind == "close" and brackets):
            if kind == "close":
                self._take()
                self.notes.append("A closing bracket has no opening one, and was left out.")
            elif kind in _STARTS:
                parts += filter(None, [self._required(operators, follows=bool(parts))])
            elif parts and self._kind(1) in _STARTS:
                operators.add(self._joining(parts))
            else:
                self._skip("after" if parts else "before")
        if "or" in operators and operators & {"and", "not"}:
            self.notes.append("OR joins only its two neighbours, and before AND or NOT. Brackets give another order.")
        self._brackets = outer
        return all_of(parts) if parts else None

    def _joining(self, parts: list[Node]) -> str:
        """An AND, or an operator that something without a meaning has parted from its left side."""
        if (kind := self._take().kind) == "or":
            parts[-1] = any_of(filter(None, [parts[-1], self._alternatives(set())]))
        return kind

    def _required(self, operators: set[str], *, follows: bool) -> Node | None:
        if follows and self._kind() == "not" and self._kind(1) in {*_OPERANDS, "open"}:
            self._take()
            operators.add("not")
            excluded = self._alternatives(operators, after_not=True)
            return excluded and negated(excluded)
        return self._alternatives(operators)

    def _alternatives(self, operators: set[str], *, after_not: bool = False) -> Node | None:
        parts = [self._nearness()]
        while self._kind() == "or" and self._kind(1) in _STARTS and not (after_not and self._kind(1) == "not"):
            operators.add(self._take().kind)
            parts.append(self._nearness())
        return any_of(filter(None, parts)) if any(parts) else None

    def _nearness(self) -> Node | None:
        if self._kind() in {"not", "minus"}:
            return self._negation(self._nearness)
        left = self._operand()
        parts: list[Node] = []
        while (outside := self._kind() == "not" and self._kind(1) == "near") or self._kind() == "near":
            if self._kind(1 + outside) not in _STARTS:
                break
            self._at += outside
            operator = self._take().text
            right = self._operand()
            parts += self._near(left, operator, right, outside=outside)
            left = left if outside else right or left
        return all_of(parts) if parts else left

    def _near(self, left: Node | None, operator: str, right: Node | None, *, outside: bool) -> list[Node]:
        if not (left and right and proximity.can_be_near(left) and proximity.can_be_near(right)):
            self.notes.append(f"{operator} needs words on both sides, and was read as AND.")
            return [node for node in (left, negated(right) if right and outside else right) if node]
        reach = proximity.read_reach(operator)
        if not operator[-1].isdigit():
            self.notes.append(f"{operator} was read as within {reach.distance} words.")
        _limit_expanded(near := proximity.near(left, right, reach))
        return [left, negated(near)] if outside else [near]

    def _negation(self, read: Callable[[], Node | None]) -> Node | None:
        times = 0
        while self._kind() in {"not", "minus"} and self._kind(1) in _STARTS:
            self._take()
            times += 1
        if self._kind() in {"not", "minus"}:
            self._skip("after")
            return None
        node = read()
        return negated(node) if node and times % 2 else node

    def _operand(self) -> Node | None:
        if self._kind() in {"not", "minus"}:
            return self._negation(self._operand)
        if self._kind() in {"word", "phrase"}:
            return self._text()
        if (lexeme := self._take()).kind != "open":
            return self._filter(lexeme)
        node = self.group(self._brackets + 1)
        if self._kind() == "close":
            self._take()
        else:
            self.notes.append("A bracket was not closed, and was read to the end.")
        return node

    def _text(self) -> Node | None:
        start, quoted = self._at, self._kind() == "phrase"
        if node := self._phrase(self._take()) if quoted else self._words():
            text = " ".join(lexeme.text for lexeme in self._lexemes[start : self._at])
            self.typed.append(Typed(node.text if isinstance(node, Term) else text, quoted, node))
        return node

    def _phrase(self, lexeme: Lexeme) -> Node | None:
        if not lexeme.closed:
            self.notes.append("A quote was not closed, and was read to the end.")
        term = read_term(lexeme.text, quoted=True)
        return proximity.near_words(term, lexeme.distance) if term and lexeme.distance else term

    def _filter(self, lexeme: Lexeme) -> Node | None:
        name, value = lexeme.name.lower(), lexeme.text
        if not value:
            self.notes.append(f"{lexeme.name}: has no value, and was left out.")
            return None
        found = filters.read_filter(*((name, value) if name in filters.NAMES else ("tag", f"{lexeme.name}={value}")))
        if found is None:
            self.notes.append(f"{lexeme.name}:{value} is not a filter, and was searched for as text.")
            return read_term(f"{lexeme.name} {value}")
        return found

    def _words(self) -> Node | None:
        """The next word, or the next few where they belong together."""
        run = self._run()
        if run[0] in {"§", "§§", "¶"} and len(run) + (self._kind(1) == "word") > 1:
            return read_term(f"{self._take().text} {self._take().text}")
        for count in range(min(len(run), self._synonyms.longest), 0, -1):
            if not re.search("[*?~]", "".join(run[:count])) and (others := self._synonyms.of(run[:count])):
                return self._with_synonyms(count, others)
        if (count := _length_of_code(run)) > 1:
            typed = [self._word(self._take()) for _ in range(count)]
            return any_of([all_of(filter(None, typed)), *filter(None, [read_term("".join(run[:count]))])])
        return self._word(self._take())

    def _run(self) -> list[str]:
        """The words from here on that only stand side by side. One that an operator binds is alone."""
        count = 1
        if self._kind(-1) not in {"or", "near", "not", "minus"}:
            while self._kind(count) == "word" and self._kind(count + 1) not in {"or", "near"}:
                count += 1
        return [lexeme.text for lexeme in self._lexemes[self._at : self._at + count]]

    def _with_synonyms(self, count: int, others: Sequence[str]) -> Node:
        typed = [self._take() for _ in range(count)]
        words = [lexeme.text for lexeme in typed]
        own = [other for other in others if self._synonyms.is_entry(other, words)]
        parts = [read_term(other) for other in others if other not in own]
        if own:
            return any_of([all_of(filter(None, map(self._word, typed))), *filter(None, parts)])
        self.notes.append(f"{' '.join(words)} was replaced by its synonyms: {', '.join(others)}.")
        return any_of(filter(None, parts))

    def _word(self, lexeme: Lexeme) -> Node | None:
        text = _BOOST.sub("", lexeme.text)
        if fuzzy := _FUZZY.fullmatch(text):
            if term := read_fuzzy(fuzzy[1], int(fuzzy[2]) if fuzzy[2] and fuzzy[2].isdigit() else None):
                return term
            text = fuzzy[1]
            self.notes.append(f"~ allows typos only in a single word, so {text} was searched for as it is.")
        term = read_term(text)
        if note := self._remark(text, term):
            self.notes.append(note)
        return after_number(term, self._lexemes[self._at - 2].text) if term and self._kind(-2) == "word" else term

    def _remark(self, text: str, term: Term | None) -> str | None:
        if term is None:
            return (
                None if text in {"-", "–", "—", "&", ",", "+"} else f"{text} has no letter or digit, and was left out."
            )
        if text in {"or", "not"} and self._kind() in _STARTS and self._kind(-2) != "end":
            return f'"{text}" was searched for as a word. The operator is {text.upper()}, in capitals.'
        if text.lower().removesuffix(":") in filters.NAMES and text.endswith(":"):
            return f"{text} was searched for as a word. A filter has no space after its colon."
        if name := unknown_filter(text + ('"' if self._kind() == "phrase" else "")):
            return f"There is no filter {name}:, so {text} was searched for as text."
        return None


def _length_of_code(run: Sequence[str]) -> int:
    """How many of these words may be one code or number that was typed in groups, such as an IBAN."""
    if len(run) < 2:
        return 0
    text = " ".join(run)
    groups = list(spaced_groups(text))
    ends = [group.end for group in groups if group.start <= 1]
    for end in reversed(ends):
        last = text[:end].rpartition(" ")[2]
        if text[end : end + 1] in {"", " "} and not (last.isalpha() and last.islower()):
            return len(text[:end].split())
    count = next((at for at, word in enumerate(run) if not _CODE_PART.fullmatch(word)), len(run))
    if any(1 < group.start < len(" ".join(run[:count])) and group.text[0].isalpha() for group in groups):
        return 0  # an IBAN follows, as after the word IBAN
    code = "".join(run[:count])
    return count if len(code) > 3 and not code.isalpha() and not code.isdigit() else 0
