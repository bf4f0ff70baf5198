"""The site and its JSON API. The default contest's are at the root, and each other's under /c/NAME."""

from collections.abc import Callable
from pathlib import Path

from fastapi import FastAPI
from fastapi.middleware.gzip import GZipMiddleware
from fastapi.staticfiles import StaticFiles
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from arena.league.use_cases import Arena
from arena.web import api, refusals
from arena.web.context import Router
from arena.web.monitoring import monitoring_routes
from arena.web.pages import bots, developers, ladders, matches, overview, sign_in, tournaments

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "private, no-cache",
}
CONTEST_PREFIX = "/c/{contest}"
_MOST_BODY_BYTES = 64 * 1024


class _Strict:
    """Adds the headers to every reply, and refuses a long request."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_strictly(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        received = 0

        async def receive_little() -> Message:
            nonlocal received
            message = await receive()
            if (received := received + len(message.get("body", b""))) > _MOST_BODY_BYTES:
                raise HTTPException(413)
            return message

        await self.app(scope, receive_little, send_strictly)


def create_app(arena: Arena, trouble: Callable[[], str] = lambda: "") -> FastAPI:
    """Return the site. `trouble` says why the arena is not healthy, if it is not."""
    # FastAPI's own docs pages load scripts from other hosts.
    app = FastAPI(docs_url=None, redoc_url=None, openapi_url=None)
    app.state.arena = arena
    for module in (overview, sign_in, ladders, bots, tournaments, matches, developers, api):
        app.include_router(module.router)
        app.include_router(module.router, prefix=CONTEST_PREFIX)
    front_page = Router()
    front_page.reads(CONTEST_PREFIX)(overview.home)
    app.include_router(front_page)
    app.include_router(monitoring_routes(trouble))
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    refusals.install(app)
    app.add_middleware(GZipMiddleware, compresslevel=4)
    app.add_middleware(_Strict)
    return app
