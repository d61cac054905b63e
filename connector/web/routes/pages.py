"""A page's text and picture, and the file that it is in."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Path, Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from connector.api.retrieval import PICTURE_WIDTH, PageView
from connector.blocks.markdown import to_markdown
from connector.blocks.types import as_json
from connector.errors import BusyError
from connector.index.results import Match
from connector.model import MAX_PAGE_NUMBER
from connector.web import schema
from connector.web.backend import Backend
from connector.web.download import Download, is_shown, link_to
from connector.web.queue import Queue, T

FileId = Annotated[str, Path(pattern="^[0-9a-f]{32}$", description="A hit's `file.id`.")]
Number = Annotated[int, Path(ge=0, le=MAX_PAGE_NUMBER, description="A hit's `page.number`.")]
Marked = Annotated[str, Query(description="The query whose matches are wanted.")]


def routes(backend: Backend) -> APIRouter:
    router = APIRouter(prefix="/api/files/{file_id}", tags=["pages"])
    queue = Queue()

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
            "has_picture": view.has_picture,
            "original": _link(view),
        }

    @router.get("/pages/{number}/picture", response_class=Response, responses=_bytes("image/png", "image/jpeg"))
    async def picture(
        request: Request,
        file_id: FileId,
        number: Number,
        width: Annotated[int, Query(ge=1, description="At most this many pixels.")] = PICTURE_WIDTH,
    ) -> Response:
        """The page of a PDF or a picture file, without marks. If the file has changed, the status is 409."""
        image, media_type = await drawn(request, file_id, number, partial(backend.retriever.picture, width=width))
        return Response(image, media_type=media_type)

    @router.get("/pages/{number}/marks")
    async def marks(
        request: Request, file_id: FileId, number: Number, q: Marked = "", match: Match = "all"
    ) -> schema.Marks:
        """Where the query matches on the page's picture."""
        return schema.Marks(
            boxes=await drawn(request, file_id, number, partial(backend.retriever.marks, query=q, match=match))
        )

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
    return schema.Link(url=url, filename=place.filename, download=not published and not is_shown(file))


def _bytes(*media_types: str) -> dict[int | str, dict[str, Any]]:
    return {200: {"content": {media_type: {} for media_type in media_types}}}
