"""Random nested queries give the pages that a naive evaluator finds in the export.

The evaluator shares no code with the index: it knows the few words of these files, and tries every place.
"""

import random
from fnmatch import fnmatchcase
from itertools import groupby, product

import pytest

from tests.support.indexed import found, make_file

FORMS = [
    ["walk", "walks", "walking"],
    ["talk", "talked"],
    ["wall", "walls"],
    ["cat", "cats"],
    ["cart"],
    ["dog"],
    ["owl"],
]
WORDS = [word for forms in FORMS for word in forms]
PATTERNS = ["wal*", "*alk", "c*t", "?alk*", "ca?s", "*o*", "t*ed", "z*"]
ONE_TYPO_FROM = {"wakl": ["walk", "wall"], "cat": ["cat", "cats", "cart"], "dgo": ["dog"]}


def _file(number):
    draw = random.Random(number)
    pages = [" ".join(draw.choices([*WORDS, "x", "y", "x"], k=draw.randint(0, 7))) for _ in range(draw.randint(1, 4))]
    path = f"{draw.choice(['dog', 'plain', 'plain'])}/{draw.choice(['owl', 'file', 'file'])} {number}"
    return make_file(f"{path}.{draw.choice(['pdf', 'txt'])}", *pages, media_type="application/octet-stream")


FILES = [_file(number) for number in range(30)]


def word(draw, *, quoted=False):
    """What is typed, and the words that it stands for."""
    kind = draw.choice(["plain", "plain", "plain", "pattern", "plain" if quoted else "fuzzy"])
    if kind == "pattern":
        return (typed := draw.choice(PATTERNS)), {each for each in WORDS if fnmatchcase(each, typed)}
    if kind == "fuzzy":
        return f"{(typed := draw.choice(list(ONE_TYPO_FROM)))}~", set(ONE_TYPO_FROM[typed])
    typed = draw.choice(WORDS)
    return typed, {typed} if quoted else set(next(forms for forms in FORMS if typed in forms))


def text_leaf(draw):
    """What is typed, and a function that gives the first and the last position of each match among some words."""
    kind = draw.choice(["word", "word", "word", "phrase", "near", "sloppy"])
    if kind == "sloppy":
        typed, distance = draw.sample(WORDS, draw.randint(2, 3)), draw.randint(1, 3)
        sets, text = [{each} for each in typed], f'"{" ".join(typed)}"~{distance}'
    else:
        count = 1 if kind == "word" else 2 if kind == "near" else draw.randint(1, 3)
        typed, sets = zip(*(word(draw, quoted=kind == "phrase") for _ in range(count)), strict=True)
        distance, operator = draw.randint(0, 3) * (kind == "near"), draw.choice(["w", "NEAR", "pre"])
        text = f'"{" ".join(typed)}"' if kind == "phrase" else f" {operator}/{distance} ".join(typed)
        text = f"({text})" if kind == "near" else text
    ordered = kind == "phrase" or (kind == "near" and operator == "pre")

    def matches(words):
        for places in product(*([at for at, each in enumerate(words) if each in wanted] for wanted in sets)):
            in_order = not ordered or list(places) == sorted(places)
            if in_order and len(set(places)) == len(places) and max(places) - min(places) < len(places) + distance:
                yield min(places), max(places)

    def shortest(words):
        """Three near words count only in a stretch that holds no shorter one."""
        spans = set(matches(words))
        return [
            one for one in spans if not any(one != each and one[0] <= each[0] <= each[1] <= one[1] for each in spans)
        ]

    return text, ("text", shortest if len(sets) > 2 else matches)


def tree(draw, depth):
    kind = draw.choice(["and", "and", "or", "or", "not", "text"] if depth else ["text"] * 6 + ["filter"])
    if kind == "text":
        return text_leaf(draw)
    if kind == "filter":
        return f"type:{(extension := draw.choice(['pdf', 'txt']))}", ("filter", extension)
    if kind == "not":
        text, node = tree(draw, depth - 1)
        return draw.choice(["(NOT {})", "-({})"]).format(text), ("not", node)
    texts, nodes = zip(*(tree(draw, draw.randint(0, depth - 1)) for _ in range(draw.randint(2, 3))), strict=True)
    return "({})".format((" OR " if kind == "or" else draw.choice([" ", " AND "])).join(texts)), (kind, *nodes)


class Page:
    def __init__(self, document, later):
        self.name = f"{document['file']['filename']}:{document['page']['number']}"
        self.extension = document["file"]["extension"]
        self.words = document.get("content", "").split()
        self.following = [word for each in later for word in each.get("content", "").split()]
        self.path = document["path"]["virtual"].replace("/", " ").replace(".", " ").split()
        self.file_name = self.path[1:] if document["page"]["number"] == 1 else []

    def has(self, matches):
        starts_here = any(first < len(self.words) for first, _ in matches(self.words + self.following))
        return starts_here or any(matches(self.file_name))


def holds(node, pages, *, wanted=True, with_text=True):
    """Whether the node holds, or if not `wanted` whether it fails. A path may supply a word, but never excludes."""
    kind, *parts = node
    if kind == "not":
        return holds(parts[0], pages, wanted=not wanted, with_text=with_text)
    if kind == "filter":
        return (pages[0].extension == parts[0]) == wanted
    if kind == "text" and wanted:
        return with_text and any(page.has(parts[0]) or any(parts[0](page.path)) for page in pages)
    if kind == "text":
        return not any(page.has(parts[0]) for page in pages)
    combine = all if (kind == "and") == wanted else any
    return combine(holds(part, pages, wanted=wanted, with_text=with_text) for part in parts)


def looked_for(node, wanted=True):
    kind, *parts = node
    if kind in {"text", "filter"}:
        return parts if kind == "text" and wanted else []
    return [each for part in parts for each in looked_for(part, wanted != (kind == "not"))]


def evaluate(node, files, scope):
    for pages in files:
        for page in pages:
            among = pages if scope == "file" else [page]
            if holds(node, among, with_text=False) or (holds(node, among) and any(map(page.has, looked_for(node)))):
                yield page.name


@pytest.mark.parametrize("scope", ["page", "file"])
@pytest.mark.parametrize("library", ["embedded", "server"], indirect=True)
def test_random_nested_queries_find_what_a_naive_evaluator_does(library, scope, request):
    files = [list(pages) for _, pages in groupby(library.export(), lambda document: document["file"]["id"])]
    files = [[Page(document, file[at + 1 :]) for at, document in enumerate(file)] for file in files]
    draw, telling = random.Random(scope), 0
    count = 200 if request.node.callspec.params["library"] == "embedded" else 50
    for _ in range(count):
        text, node = tree(draw, draw.randint(0, 3))
        expected = sorted(evaluate(node, files, scope))
        assert found(library, text, scope=scope) == expected, text
        telling += 0 < len(expected) < sum(map(len, files))
    assert telling > count / 2
