"""From errors to HTTP answers. For a program, every one has the form `{"error": ..., "remedy": ...}`."""

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, Response
from starlette.exceptions import HTTPException

from connector.errors import (
    AccessError,
    BusyError,
    ChangedError,
    NotIndexedError,
    PagedexError,
    ParseError,
    QueryError,
    SourceError,
    StoreError,
)
from connector.web import shell

_STATUSES: dict[type[PagedexError], int] = {
    QueryError: 400,
    AccessError: 403,
    NotIndexedError: 404,
    SourceError: 404,
    ChangedError: 409,
    ParseError: 422,
    BusyError: 503,
    StoreError: 503,
}


def fault(status: int, error: str, remedy: str | None = None) -> JSONResponse:
    return JSONResponse({"error": error, "remedy": remedy}, status)


def _answer(request: Request, status: int, error: str, remedy: str | None = None) -> Response:
    response = (
        shell.fault_page(request, error, remedy) if shell.is_followed_link(request) else fault(status, error, remedy)
    )
    response.status_code = status
    return response


def challenge(response: Response) -> Response:
    response.status_code = 401
    response.headers["WWW-Authenticate"] = 'Bearer realm="Pagedex"'
    return response


def answer_faults(app: FastAPI) -> None:
    @app.exception_handler(PagedexError)
    async def known(request: Request, error: PagedexError) -> Response:
        status = next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 500)
        return _answer(request, status, error.message, error.remedy)

    @app.exception_handler(OSError)
    async def system(request: Request, error: OSError) -> Response:
        return _answer(request, 503, f"the file cannot be read or copied: {error.strerror or type(error).__name__}")

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> JSONResponse:
        causes = (f"{each['loc'][-1]}: {each['msg'][0].lower()}{each['msg'][1:]}" for each in error.errors())
        return fault(400, "; ".join(causes), "see /openapi.json")

    @app.exception_handler(HTTPException)
    async def unrouted(_: Request, error: HTTPException) -> JSONResponse:
        response = fault(error.status_code, error.detail.lower(), "see /openapi.json")
        response.headers.update(error.headers or {})
        return response
