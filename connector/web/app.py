"""The application that `pagedex run` serves."""

from importlib.metadata import version

from fastapi import Depends, FastAPI, Response
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles

from connector.web import schema, shell
from connector.web.access import Access
from connector.web.backend import Backend
from connector.web.callers import CALLER, CallersBackend
from connector.web.faults import answer_faults
from connector.web.guard import Guard
from connector.web.routes import assistants, monitoring, pages, searching


def create_app(backend: Backend, access: Access) -> FastAPI:
    """FastAPI's own documentation pages are left out, since they load their scripts from elsewhere."""
    guarded = access.token is not None
    app = FastAPI(
        title="Pagedex",
        summary="Page-level search for folders of documents",
        version=version("pagedex"),
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        responses={"default": {"model": schema.Fault, "description": "What went wrong, and what to do"}},
        dependencies=[Depends(HTTPBearer(auto_error=False))] if guarded else [],  # it describes what `Guard` checks
        generate_unique_id_function=lambda route: route.name,
    )
    app.add_middleware(Guard, access=access, backend=backend)
    backend = CallersBackend(backend)
    answer_faults(app)
    for router in searching.routes(backend), pages.routes(backend), monitoring.routes(backend, guarded=guarded):
        app.include_router(router)
    app.add_route("/mcp", assistants.Endpoint(backend), include_in_schema=False)  # type: ignore[arg-type]
    app.mount("/static", StaticFiles(directory=shell.STATIC))

    @app.head("/", include_in_schema=False)
    @app.get("/", include_in_schema=False)
    def search_page() -> Response:
        return shell.search_page(guarded=CALLER.get().has_session)

    return app
