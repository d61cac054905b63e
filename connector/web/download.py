"""Sending a file so that the browser shows or saves it, and never runs it."""

import re
from contextlib import AbstractContextManager, ExitStack
from functools import partial
from typing import BinaryIO
from urllib.parse import quote

from anyio import CancelScope, to_thread
from starlette.responses import StreamingResponse
from starlette.types import Receive, Scope, Send

from connector.documents import PageDocument
from connector.media.known import KNOWN, TEXT

_EXTENSIONS = {each.name: each.extensions[0] for each in KNOWN if each.extensions}
_CHUNK_BYTES = 256 * 1024
_PICTURE_POLICY = "default-src 'none'; img-src 'self'; style-src 'unsafe-inline'; frame-ancestors 'none'; sandbox"
# Browsers do not start their PDF viewer in a sandbox.
_SHOWN = {"application/pdf": "script-src 'none'; frame-ancestors 'none'"} | {
    f"image/{name}": _PICTURE_POLICY for name in ("png", "jpeg", "gif", "webp", "bmp")
}
# Controls, separators, and the marks that reverse text and so can disguise an extension.
_UNSAFE_IN_NAME = re.compile(r"[\x00-\x1f\x7f-\x9f/\\\u200e\u200f\u202a-\u202e\u2066-\u2069]")


def link_to(document: PageDocument) -> str:
    """Relative to the search page. The name is there for the browser's tab."""
    return f"api/files/{document.placement.file_id}/original/{quote(_name(document), safe='')}"


def is_shown(document: PageDocument) -> bool:
    """Whether the browser shows the file. It saves all others."""
    return document.content.info.media_type in _SHOWN


class Download(StreamingResponse):
    """Opens the file at once, so that a fault is still an error, and closes it however the sending ends."""

    def __init__(self, document: PageDocument, opening: AbstractContextManager[BinaryIO]) -> None:
        self._held = ExitStack()
        stream = self._held.enter_context(opening)
        name, media_type = _name(document), document.content.info.media_type
        plain = re.sub(r"[^\w .()+,-]", "_", name, flags=re.ASCII)
        names = f"filename=\"{plain}\"; filename*=UTF-8''{quote(name, safe='')}"
        if is_shown(document):
            headers = {"Content-Disposition": f"inline; {names}", "Content-Security-Policy": _SHOWN[media_type]}
        else:
            headers, media_type = {"Content-Disposition": f"attachment; {names}"}, "application/octet-stream"
        super().__init__(iter(partial(stream.read, _CHUNK_BYTES), b""), headers=headers, media_type=media_type)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            with CancelScope(shield=True):
                await to_thread.run_sync(self._held.close)


def _name(document: PageDocument) -> str:
    """A member without an extension gets its type's, so that it can be opened. A text such as `README` needs none."""
    place, media_type = document.placement, document.content.info.media_type
    name = _UNSAFE_IN_NAME.sub("_", place.filename)
    is_unnamed = re.fullmatch(r"(attachment|unnamed)\W*\d*\W?(\.bin)?", name)
    if place.member and media_type in _EXTENSIONS and (is_unnamed or not (place.extension or media_type == TEXT)):
        return f"{name.removesuffix('.bin')}.{_EXTENSIONS[media_type]}"
    return name
