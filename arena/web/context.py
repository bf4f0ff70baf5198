"""What every route works with: the arena behind the site, and one visitor's request."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple, TypeVar
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Query, Request
from fastapi.responses import HTMLResponse, Response, StreamingResponse
from sqlalchemy.orm import Session

from arena.league.errors import NotFoundError
from arena.league.reports.server import ServerInfo
from arena.processes.download_threads import take_in_turn
from arena.settings import Settings
from arena.store.columns import LARGEST_ID
from arena.store.database import Database
from arena.web.templating import TEMPLATES

Route = TypeVar("Route", bound=Callable[..., Any])
Number = Annotated[int, Query(ge=0, le=LARGEST_ID)]
PageNumber = Annotated[int, Query(ge=1, le=1_000_000)]

_MEDIA_TYPES = {
    "csv": "text/csv",
    "json": "application/json",
    "jsonl": "application/x-ndjson",
    "whl": "application/zip",
    "zip": "application/zip",
}


class Site(NamedTuple):
    database: Database
    settings: Settings
    info: ServerInfo


class Router(APIRouter):
    def reads(self, path: str) -> Callable[[Route], Route]:
        return self.api_route(path, methods=["GET", "HEAD"])


class PageContext:
    def __init__(self, request: Request) -> None:
        self.request = request
        self.site: Site = request.app.state.site

    @property
    def address(self) -> str:
        """The site's public address or, if it has none, the one that has just worked for this visitor."""
        info = self.site.info
        return info.web if info.web_is_named else str(self.request.base_url).rstrip("/")

    def read(self) -> AbstractContextManager[Session]:
        return self.site.database.read()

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
    return StreamingResponse(take_in_turn(content), headers=headers, media_type=media_type)
