"""A search, and what it finds."""

from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias, get_args

from connector.access.visibility import Visibility
from connector.documents import PageDocument, page_from_json
from connector.embeddings.base import Model
from connector.errors import QueryError
from connector.index.synonyms import Synonyms
from connector.model import Document, Page

Sort: TypeAlias = Literal["relevance", "newest", "oldest", "name"]
Match: TypeAlias = Literal["all", "best"]


@dataclass(frozen=True)
class Search:
    """`query` is what the person typed. `limit` and `offset` count files. `file_id` keeps it to one file.

    `visibility` is set by the retriever, for a reader who may not see everything, and so is the embedding `model`.
    """

    query: str
    scope: Literal["page", "file"] = "page"
    limit: int = 10
    offset: int = 0
    pages_per_file: int = 3
    facets: bool = False
    sort: Sort = "relevance"
    file_id: str | None = None
    visibility: Visibility | None = field(default=None, kw_only=True, repr=False)
    synonyms: Synonyms | None = field(default=None, kw_only=True)
    match: Match = field(default="all", kw_only=True)
    model: Model | None = field(default=None, kw_only=True, repr=False)

    def __post_init__(self) -> None:
        if self.match not in get_args(Match):
            raise QueryError(f"there is no way to match called {self.match!r}", "use all or best")
        if self.scope not in {"page", "file"}:
            raise QueryError(f"there is no scope {self.scope!r}", "use page or file")
        if self.sort not in get_args(Sort):
            raise QueryError(f"there is no order {self.sort!r}", "use relevance, newest, oldest or name")

    @property
    def in_page_order(self) -> bool:
        """Whether a file's hits come in the order of their pages, and not best first."""
        return self.sort != "relevance" or self.file_id is not None


@dataclass(frozen=True)
class Hit:
    """A matching page. `snippet` is plain text, and `highlights` are the (start, end) of the matches in it.

    If the match is not in the page's text, `found_in` says where, such as `file name` or `title`, as does the snippet.
    A hit from `search_all` has the `notes` on how the query was read, as there are no `Results` to hold them.
    """

    score: float
    snippet: str
    highlights: tuple[tuple[int, int], ...]
    document: Document
    found_in: str | None = None
    notes: tuple[str, ...] = ()

    @property
    def file_id(self) -> str:
        return str(self.document["file"]["id"])

    @property
    def path(self) -> str:
        return str(self.document["path"]["real"])

    @property
    def text(self) -> str:
        """The whole page's text. It is empty for a blank page, whose document has no `content`."""
        return str(self.document.get("content", ""))

    @property
    def page(self) -> Page:
        return page_from_json(self.document["page"], self.text)

    @property
    def citation(self) -> str:
        """The file's name and the page, for a reader."""
        return PageDocument.from_json(self.document).citation

    @property
    def url(self) -> str:
        """A link to the file that opens at this page."""
        file, number = self.document["file"], self.document["page"]["number"]
        return f"{file['url']}#page={number}" if number and "parent_id" not in file else str(file["url"])

    def as_json(self) -> dict[str, Any]:
        return {
            "score": self.score,
            "snippet": self.snippet,
            "highlights": [list(span) for span in self.highlights],
            "url": self.url,
            **({"found_in": self.found_in} if self.found_in else {}),
            **({"notes": list(self.notes)} if self.notes else {}),
            **{key: self.document[key] for key in ("page", "file", "path", "source")},
        }


@dataclass(frozen=True)
class FileHits:
    """A file's best pages, of `pages` that match. `copies` are the `path.real` of other files with the same bytes."""

    hits: tuple[Hit, ...]
    pages: int
    copies: tuple[str, ...] = ()


@dataclass(frozen=True)
class Facet:
    """How many matching files have a value, and the query term that narrows the search to them."""

    value: str
    files: int
    filter: str


@dataclass(frozen=True)
class Results:
    """The totals count all matches, with identical copies as one file. `cut_facets` have more values than given.

    `notes` say how the query was read. If a word is in no page, `suggestion` is the nearest query that has hits.
    """

    files: tuple[FileHits, ...] = ()
    total_files: int = 0
    total_pages: int = 0
    facets: dict[str, tuple[Facet, ...]] = field(default_factory=dict)
    cut_facets: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    suggestion: str | None = None

    @property
    def hits(self) -> list[Hit]:
        """The hits of all the files, best first."""
        return sorted((hit for file in self.files for hit in file.hits), key=lambda hit: -hit.score)
