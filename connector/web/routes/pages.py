"""A page's text and picture, and the file that it is in."""

from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Path, Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from connector.index.query import highlight
from connector.model import MAX_PAGE_NUMBER, Document
from connector.originals.preview import Preview
from connector.web import schema
from connector.web.backend import Backend
from connector.web.boxes import marked_boxes
from connector.web.files import Files
from connector.web.originals import Original, is_shown, link_to
from connector.web.rendering import WIDTH, Pictures, Queue, has_picture, narrowed

FileId = Annotated[str, Path(pattern="^[0-9a-f]{32}$", description="A hit's `file.id`.")]
Number = Annotated[int, Path(ge=0, le=MAX_PAGE_NUMBER, description="A hit's `page.number`.")]
Marked = Annotated[str, Query(description="The query whose matches are wanted.")]


def routes(backend: Backend) -> APIRouter:
    router = APIRouter(prefix="/api/files/{file_id}", tags=["pages"])
    files, queue = Files(backend), Queue()
    pictures = Pictures(backend, files)

    async def preview_of(request: Request, file_id: FileId, number: Number) -> Preview:
        document = await run_in_threadpool(files.page, file_id, number)
        return pictures.kept(document) or await queue.run(request, partial(pictures.draw, document))

    @router.get("/pages/{number}", response_model=schema.Page, response_model_exclude_none=True)
    def page(file_id: FileId, number: Number, q: Marked = "") -> dict[str, Any]:
        """The page's text as it was indexed, and a link that opens the original at it."""
        document = files.page(file_id, number)
        parts = document["page"].get("header"), document.get("content"), document["page"].get("footer")
        text = "\n".join(filter(None, parts))
        reached = files.within_reach(document)
        return {
            **{key: document[key] for key in ("page", "file", "path", "source", "parse")},
            "text": text,
            "highlights": highlight(q, text, backend.language),
            "has_picture": reached is document and has_picture(document),
            "original": _link(backend, reached, number if reached is document else 0),
        }

    @router.get("/pages/{number}/picture", response_class=Response, responses=_bytes("image/png", "image/jpeg"))
    def picture(
        preview: Annotated[Preview, Depends(preview_of)],
        width: Annotated[int, Query(ge=1, description="At most this many pixels.")] = WIDTH,
    ) -> Response:
        """The page of a PDF or a picture file, without marks. If the file has changed, the status is 409."""
        return Response(narrowed(preview, width), media_type=preview.media_type)

    @router.get("/pages/{number}/marks")
    def marks(preview: Annotated[Preview, Depends(preview_of)], q: Marked = "") -> schema.Marks:
        """Where the query matches on the page's picture."""
        return schema.Marks(boxes=marked_boxes(q, preview.words, backend.language))

    @router.get("/original/{name}", response_class=Response, responses=_bytes("application/octet-stream"))
    async def original(
        request: Request, file_id: FileId, name: Annotated[str, Path(description="Any text; a tab's title.")]
    ) -> Response:
        """The file. PDFs and common pictures are sent to be shown, and all else to be saved."""
        document = await run_in_threadpool(files.page, file_id)
        opening = partial(Original, files, document)
        return await (queue.run(request, opening) if "parent_id" in document["file"] else run_in_threadpool(opening))

    return router


def _link(backend: Backend, document: Document, number: int) -> schema.Link:
    """A `link_prefix` is used if it is a web address: browsers follow no other from a page, or run it."""
    file, source = document["file"], backend.source(document["source"])
    published = source and source.link_prefix and file["url"].lower().startswith(("http://", "https://"))
    url = file["url"] if published and "parent_id" not in file else link_to(document)
    place = f"#page={number}" if number and file["content_type"] == "application/pdf" else ""
    return schema.Link(
        url=url + place, filename=file["filename"], download=url != file["url"] and not is_shown(document)
    )


def _bytes(*media_types: str) -> dict[int | str, dict[str, Any]]:
    return {200: {"content": {media_type: {} for media_type in media_types}}}
