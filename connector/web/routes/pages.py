"""A page's text and picture, and the file that it is in."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Path, Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from connector.api.originals import PICTURE_WIDTH
from connector.api.retrieval import PageView
from connector.blocks.markdown import to_markdown
from connector.blocks.types import Block, Table, as_json
from connector.documents import PageDocument
from connector.errors import BusyError
from connector.index.results import Match
from connector.model import MAX_PAGE_NUMBER, Page
from connector.web import schema
from connector.web.backend import Backend
from connector.web.download import Download, is_shown, link_to
from connector.web.worker_queue import T, WorkerQueue

FileId = Annotated[str, Path(pattern="^[0-9a-f]{32}$", description="A hit's `file.id`.")]
Number = Annotated[int, Path(ge=0, le=MAX_PAGE_NUMBER, description="A hit's `page.number`.")]
Marked = Annotated[str, Query(description="The query whose matches are wanted.")]


def routes(backend: Backend) -> APIRouter:
    router = APIRouter(prefix="/api/files/{file_id}", tags=["pages"])
    queue = WorkerQueue()

    async def drawn(request: Request, file_id: str, number: int, work: Callable[[str, int], T]) -> T:
        is_drawn = await run_in_threadpool(backend.retriever.is_drawn, file_id, number)
        return await queue.run(request, partial(work, file_id, number), needs_worker=not is_drawn)

    @router.get("/pages/{number}", response_model=schema.Page, response_model_exclude_none=True)
    async def page(
        request: Request, file_id: FileId, number: Number, q: Marked = "", match: Match = "all"
    ) -> dict[str, Any]:
        """The page's text as it was indexed, and a link that opens the original at it."""
        retriever = backend.retriever
        view = await run_in_threadpool(retriever.view, file_id, number, q, match)
        fields = view.document.as_json()
        try:
            is_kept = await run_in_threadpool(retriever.has_blocks, file_id, number)
            blocks = await queue.run(request, partial(retriever.blocks, file_id, number), needs_worker=not is_kept)
        except BusyError:
            blocks = await run_in_threadpool(lambda: view.document.page.blocks)
        return {
            **{key: fields[key] for key in ("page", "file", "path", "source", "parse")},
            "text": view.document.page.full_text,
            "markdown": to_markdown(blocks),
            "blocks": [as_json(block) for block in blocks],
            "highlights": view.highlights,
            "block_highlights": await run_in_threadpool(view.highlight, "\n".join(_texts(view.document.page, blocks))),
            "continues": view.continues,
            "parent": view.parent and _related(view.parent),
            "has_picture": view.has_picture,
            "original": _link(view),
        }

    @router.get("/pages/{number}/picture", response_class=Response, responses=_bytes("image/png", "image/jpeg"))
    async def picture(
        request: Request,
        file_id: FileId,
        number: Number,
        width: Annotated[int, Query(ge=1, description="At most this many pixels.")] = PICTURE_WIDTH,
        enlarged: Annotated[bool, Query(description="Up to twice the usual width, in place of `width`.")] = False,
    ) -> Response:
        """A slide, or a page of a PDF or a picture file, without marks. If the file has changed, the status is 409."""
        retriever = backend.retriever
        image, media_type = await (
            queue.run(request, partial(retriever.enlarged_picture, file_id, number), needs_worker=True)
            if enlarged
            else drawn(request, file_id, number, partial(retriever.picture, width=width))
        )
        return Response(image, media_type=media_type)

    @router.get("/pages/{number}/marks")
    async def marks(
        request: Request, file_id: FileId, number: Number, q: Marked = "", match: Match = "all"
    ) -> schema.Marks:
        """Where the query matches on the page's picture."""
        return schema.Marks(
            boxes=await drawn(request, file_id, number, partial(backend.retriever.marks, query=q, match=match))
        )

    @router.get("/pages/{number}/words", response_model=schema.Words)
    async def words(request: Request, file_id: FileId, number: Number) -> dict[str, Any]:
        """The words on the page's picture, so that they can be selected there."""
        found = await drawn(request, file_id, number, backend.retriever.words)
        return {"words": [(text, *(round(edge, 4) for edge in box)) for text, box in found]}

    @router.get("/members")
    def members(
        file_id: FileId,
        limit: Annotated[int, Query(ge=1, le=1000)] = 100,
        offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
    ) -> schema.Members:
        """A mail's attachments, or the files in an archive, by name."""
        found = [schema.Related(**each._asdict()) for each in backend.retriever.members(file_id, limit + 1, offset)]
        return schema.Members(members=found[:limit], more=len(found) > limit)

    @router.get("/original/{name}", response_class=Response, responses=_bytes("application/octet-stream"))
    async def original(
        request: Request, file_id: FileId, name: Annotated[str, Path(description="Any text; a tab's title.")]
    ) -> Response:
        """The file. PDFs and common pictures are sent to be shown, and all else to be saved."""
        retriever = backend.retriever
        document = await run_in_threadpool(retriever.page, file_id)
        is_member = bool(document.placement.member)
        return await queue.run(request, lambda: Download(document, retriever.original(file_id)), needs_worker=is_member)

    return router


def _link(view: PageView) -> schema.Link:
    """A `link_prefix` is used if it is a web address: browsers follow no other from a page, or run it."""
    file, place = view.original, view.original.placement
    published = view.has_link_prefix and not place.member and place.url.lower().startswith(("http://", "https://"))
    url = place.url if published else link_to(file)
    if file is view.document and file.page.number and file.content.info.media_type == "application/pdf":
        url += f"#page={file.page.number}"
    download = not published and not is_shown(file)
    return schema.Link(url=url, filename=place.filename, download=download, is_container=file is not view.document)


def _related(first: PageDocument) -> schema.Related:
    place = first.placement
    return schema.Related(id=place.file_id, name=place.filename, page=first.page.number, size=first.content.info.size)


def _texts(page: Page, blocks: Sequence[Block]) -> Iterator[str]:
    """In the order that `schema.Page.block_highlights` states."""
    yield from filter(None, [page.header])
    for block in blocks:
        yield from (cell for row in block.rows for cell in row) if isinstance(block, Table) else [block.text]
    yield from filter(None, [page.footer])


def _bytes(*media_types: str) -> dict[int | str, dict[str, Any]]:
    return {200: {"content": {media_type: {} for media_type in media_types}}}
