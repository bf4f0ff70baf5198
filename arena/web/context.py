"""What every route works with: its router, one visitor's request, paging and downloads."""

from collections.abc import Callable, Coroutine, Iterator
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Query, Request
from fastapi.responses import HTMLResponse, Response, StreamingResponse
from fastapi.routing import APIRoute

from arena.league.errors import ForbiddenError, NotFoundError
from arena.league.use_cases import ANONYMOUS, Arena, UseCase, ladders
from arena.processes.download_threads import read_on_download_threads
from arena.store.columns import LARGEST_ID
from arena.web.templating import TEMPLATES

Route = TypeVar("Route", bound=Callable[..., Any])
Asked = TypeVar("Asked")
Reply = TypeVar("Reply")
Number = Annotated[int, Query(ge=0, le=LARGEST_ID)]
PageNumber = Annotated[int, Query(ge=1, le=1_000_000)]

_MEDIA_TYPES = {
    "csv": "text/csv",
    "json": "application/json",
    "jsonl": "application/x-ndjson",
    "whl": "application/zip",
    "zip": "application/zip",
}


class _ClosedRoute(APIRoute):
    """A route whose answer is withheld unless a use case has admitted the visitor."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_if_admitted(request: Request) -> Response:
            response = await handle(request)
            if not getattr(request.state, "admitted", False):
                raise ForbiddenError("This address has no access rule, so it is closed.")
            return response

        return handle_if_admitted


class Router(APIRouter):
    """Holds routes, each of which must call `PageContext.ask` or `PageContext.admit`."""

    def __init__(self, prefix: str = "", include_in_schema: bool = True) -> None:
        super().__init__(prefix=prefix, include_in_schema=include_in_schema, route_class=_ClosedRoute)

    def reads(self, path: str) -> Callable[[Route], Route]:
        return self.api_route(path, methods=["GET", "HEAD"])


class PageContext:
    """One request: who is asking, and the way to the use cases and the templates."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.arena: Arena = request.app.state.arena
        self.caller = ANONYMOUS

    @property
    def address(self) -> str:
        """The site's public address or, if it has none, the one that has just worked for this visitor."""
        info = self.arena.info
        return info.web if info.web_is_named else str(self.request.base_url).rstrip("/")

    def admit(self, use_case: UseCase[Any, Any]) -> None:
        """Open the route to those whom a use case admits, without running it. It is for what needs no stored data."""
        use_case.admit(self.caller)
        self.request.state.admitted = True

    def ask(self, use_case: UseCase[Asked, Reply], request: Asked) -> Reply:
        """Run a use case as this visitor."""
        self.admit(use_case)
        return use_case(self.arena, self.caller, request)

    def ladder_names(self) -> dict[str, str]:
        """Return what each ladder is called, by spec. Ask last, so that it has every ladder that the page shows."""
        return self.ask(ladders.get_ladder_names, None)

    def link(self, parameter: str, value: object) -> str:
        """Return a link to this page with one query value changed."""
        return "?" + urlencode({**self.request.query_params, parameter: value})

    def page(self, template: str, status: int = 200, **values: object) -> HTMLResponse:
        return HTMLResponse(TEMPLATES.get_template(template).render(context=self, **values), status)


WithContext = Annotated[PageContext, Depends()]


@dataclass(frozen=True)
class Paging:
    """One page of a long list. `parameter` is the query value that holds its number."""

    number: int
    size: int
    parameter: str = "page"

    @property
    def offset(self) -> int:
        return (self.number - 1) * self.size

    @property
    def rows(self) -> slice:
        return slice(self.offset, self.offset + self.size)

    def check(self, rows_found: int) -> None:
        if self.number > 1 and not rows_found:
            raise NotFoundError(f"This list is too short to have a page {self.number}.")


def download(filename: str, content: bytes | Iterator[bytes]) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{filename}"'}
    media_type = _MEDIA_TYPES[filename.rpartition(".")[2]]
    if isinstance(content, bytes):
        return Response(content, headers=headers, media_type=media_type)
    return StreamingResponse(read_on_download_threads(content), headers=headers, media_type=media_type)
