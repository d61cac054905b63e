"""How the daemon and the index are doing."""

from itertools import islice
from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import JSONResponse, PlainTextResponse, Response
from prometheus_client import CONTENT_TYPE_LATEST

from connector.web import schema
from connector.web.backend import Backend
from connector.web.callers import CALLER
from connector.web.faults import fault

_OPEN: dict[str, list[object]] = {"security": []}


def routes(backend: Backend, *, guarded: bool) -> APIRouter:
    """With a token, the health routes, which anyone may ask, give no cause: it could name a path or a server."""
    router = APIRouter(tags=["monitoring"])

    @router.get("/api/reader")
    async def reader() -> schema.Reader:
        """Who is asking. The status, the failures and the metrics answer 403 unless `admin` is true."""
        caller = CALLER.get()
        return schema.Reader(name=caller.reader.name or None, admin=caller.admin, sign_out=caller.has_session)

    @router.get("/api/status", response_model=schema.Status)
    def status() -> Response:
        """Sources, counts and the progress of the running pass."""
        activity = backend.activity()  # first, so that beside `idle` the counts are final
        return JSONResponse(backend.retriever.status(may_be_recent=True) | {"daemon": activity})

    @router.get("/api/failures")
    def failures(
        limit: Annotated[int, Query(ge=1, le=1000)] = 100,
        offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
        status: Annotated[str | None, Query(description="List the files of this `parse.status` instead.")] = None,
    ) -> schema.Failures:
        """The files that are not wholly indexed, each with its cause and remedy."""
        wanted = islice(backend.retriever.failures(status), offset, offset + limit + 1)
        found = [schema.Problem(**each._asdict()) for each in wanted]
        return schema.Failures(failures=found[:limit], more=len(found) > limit)

    @router.head("/healthz", include_in_schema=False)
    @router.get("/healthz", openapi_extra=_OPEN)
    async def healthz() -> schema.Health:
        """Answers for as long as the process does."""
        return schema.Health(status="ok")

    @router.head("/readyz", include_in_schema=False)
    @router.get("/readyz", response_model=schema.Health, openapi_extra=_OPEN)
    def readyz() -> Response:
        """Whether searches can be answered. If not, the status is 503."""
        if cause := backend.not_ready():
            return fault(503, "not ready", "see /api/status") if guarded else fault(503, cause)
        return JSONResponse({"status": "ok"})

    @router.get("/metrics", response_class=PlainTextResponse)
    def metrics() -> Response:
        """For Prometheus."""
        return Response(backend.metrics(), media_type=CONTENT_TYPE_LATEST)

    return router
