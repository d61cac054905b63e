"""The API's answers, as OpenAPI describes them. Docstrings of fields become their descriptions."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict


class _Model(BaseModel):
    """Later versions may add fields."""

    model_config = ConfigDict(use_attribute_docstrings=True, extra="allow")


class Fault(_Model):
    error: str
    remedy: str | None


class PageFields(_Model):
    number: int
    """The position in the file, from 1. It is 0 for a file without pages."""
    count: int
    kind: Literal["page", "slide", "sheet", "section", "none"]
    basis: Literal["native", "saved", "rendered", "estimated", "synthetic"] | None = None
    label: str | None = None
    """What is printed on the page, or the sheet's name."""
    heading: str | None = None
    header: str | None = None
    footer: str | None = None
    ocr: bool | None = None
    sheet: int | None = None
    """The sheet's position in its workbook, from 1."""
    part: int | None = None
    """Which page of a long sheet this is, from 1. A sheet that is one page has none."""


class FileFields(_Model):
    id: str
    parent_id: str | None = None
    """The archive or mail that this file lies in."""
    filename: str
    extension: str | None = None
    content_type: str
    filesize: int
    checksum: str | None = None
    last_modified: str
    indexing_date: str
    url: str


class PathFields(_Model):
    real: str
    virtual: str
    """The path within the source."""


class _Located(_Model):
    page: PageFields
    file: FileFields
    path: PathFields
    source: str


class Hit(_Located):
    score: float
    snippet: str
    """Plain text, not HTML."""
    highlights: list[tuple[int, int]]
    """The start and end of each match in the snippet, in code points."""
    url: str
    """The file's own address, with `#page=N`."""
    found_in: str | None = None
    """Where the match is, if not in the page's text: `file name`, `heading`, `sheet`, `title` or another property."""
    title: str | None = None
    matching_pages: int
    """How many pages of this file match."""
    copies: list[str]
    """The paths of other files with the same bytes."""
    date: str
    """When a mail was sent, or any other file modified. The order, the year facet and the date filters go by it."""
    folder_filters: list[str]
    """What to add to the query to narrow it to the file's folder."""


class Facet(_Model):
    value: str
    files: int
    filter: str
    """What to add to the query to narrow it to these files."""


class Results(_Model):
    hits: list[Hit]
    """The best file's best pages, then the next file's."""
    total_files: int
    total_pages: int
    facets: dict[str, list[Facet]]
    """By `type`, `source`, `author`, `year`, `folder`, `language`, and `tag:KEY` for each key of a tag."""
    cut_facets: list[str]
    """The facets that have more values than are given."""
    notes: list[str]
    """Short remarks on how the query was read."""
    suggestion: str | None = None
    """If a word is in no page, the nearest whole query that has hits."""
    closed_query: str
    """The query without an operator at its end, and with its quotes and brackets closed. A filter can follow it."""
    filters: list[tuple[int, int]]
    """The start and end in `closed_query`, in code points, of each filter that every hit must meet."""
    incomplete: list[str]
    """Why there may be more to find: `first_pass`, `indexing`, `stalled`, or a later stage such as `ocr`."""


class Link(_Model):
    url: str
    """Under the source's `link_prefix`, or else relative to the search page."""
    filename: str
    download: bool
    """Whether a browser saves the file rather than shows it."""
    is_container: bool
    """Whether it leads to the archive or mail around the file, as that is too large to unpack."""


class Related(_Model):
    id: str
    name: str
    page: int
    """The number of its first page."""
    size: int


class Members(_Model):
    members: list[Related]
    more: bool


class Block(_Model):
    type: Literal["heading", "paragraph", "item", "code", "note", "table"]
    text: str | None = None
    """Plain text, which may have several lines. A table has none."""
    level: int | None = None
    """Of a heading, from 1, or of a list item, from 0."""
    number: int | None = None
    """Of an item in a numbered list."""
    kind: Literal["note", "footnote", "comment", "speaker"] | None = None
    row: str | None = None
    """The first cell of the row that a comment is on."""
    rows: list[list[str]] | None = None
    """A table's rows, which all have as many cells."""
    header: int | None = None
    """How many of the first rows name the columns."""
    repeated: bool | None = None
    """Whether those rows come from an earlier page."""


class Page(_Located):
    text: str
    """Plain text, with the page's header and footer."""
    highlights: list[tuple[int, int]]
    """The start and end of each match in the text, in code points."""
    markdown: str
    """The page as GitHub-flavoured Markdown, without its header and footer."""
    blocks: list[Block]
    """What the Markdown is made from."""
    block_highlights: list[tuple[int, int]]
    """The matches in these texts, joined by line feeds: the header, each block's text or cells, and the footer."""
    continues: bool
    """Whether a match runs on to the next page."""
    parent: Related | None = None
    """The mail or archive that the file lies in."""
    parse: dict[str, Any]
    has_picture: bool
    original: Link


class Marks(_Model):
    boxes: list[tuple[float, float, float, float]]
    """Left, top, right and bottom of each match, as fractions of the picture's width and height."""


class Words(_Model):
    words: list[tuple[str, float, float, float, float]]
    """Each word in reading order, with its left, top, right and bottom as for marks."""


class Problem(_Model):
    source: str
    path: str
    status: str
    error: str
    remedy: str | None


class Failures(_Model):
    failures: list[Problem]
    more: bool


class _Counts(_Model):
    files: int
    members: int
    """Attachments and members of archives."""
    pages: int
    failed: int
    pending: int
    outdated: int
    held: int
    """Files that are gone, but stay indexed until `pagedex index --allow-mass-delete`."""


class SourceStatus(_Counts):
    name: str
    url: str
    statuses: dict[str, int]
    held_because: str | None
    held_remedy: str | None
    outdated_remedy: str
    last_pass: str | None
    last_good_pass: str | None
    problems: list[Problem]
    """What the last pass could not list or read."""


class DaemonState(_Model):
    state: Literal["idle", "listing", "indexing", "waiting"]
    planned: int
    """Files that the running pass has to visit."""
    visited: int
    pages: int
    backlog: int
    lag_seconds: float
    followed: list[str]
    """The sources that the daemon keeps in line. Any other stays as it is."""
    watched: list[str]
    """The sources whose file events are being received."""
    error: str | None
    started: str


class StageStatus(_Model):
    """A later stage that has work left."""

    name: str
    files: int
    pages: int
    seconds_left: float | None
    delayed: str | None
    """Why it cannot go on for now, if so."""


class Status(_Counts):
    index: str
    stages: list[StageStatus]
    last_run: dict[str, Any] | None
    sources: list[SourceStatus]
    daemon: DaemonState


class Reader(BaseModel):
    """`sign_out` says whether there is a session that a POST to `/sign-out` would end."""

    name: str | None
    admin: bool
    sign_out: bool


class Health(_Model):
    status: Literal["ok"]
