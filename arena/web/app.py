"""The site and its JSON API. Both only read."""

from fastapi import FastAPI
from fastapi.responses import HTMLResponse, JSONResponse

from arena.league.reports.server import Frontage, get_server
from arena.protocol.plain import to_plain
from arena.settings import Settings
from arena.store.database import Database


def create_app(database: Database, settings: Settings, frontage: Frontage) -> FastAPI:
    app = FastAPI(docs_url=None, redoc_url=None, openapi_url=None)

    @app.get("/api/v1/server")
    def server() -> JSONResponse:
        with database.read() as session:
            return JSONResponse(to_plain(get_server(session, frontage)))

    @app.get("/")
    def home() -> HTMLResponse:
        return HTMLResponse("<!doctype html><title>Card Arena</title><h1>Card Arena</h1>")

    return app
