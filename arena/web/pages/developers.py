"""For those who write bots and scripts: the SDKs, the .proto files and the API's reference."""

from fastapi.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response

from arena.games.errors import unknown
from arena.league.errors import NotFoundError
from arena.league.reports.server import get_server
from arena.web.context import Router, WithContext, download
from arena.web.downloads import DOWNLOADS, WHEEL, public_protos
from arena.web.openapi import document

router = Router()


@router.reads("/sdk")
def sdk(context: WithContext) -> HTMLResponse:
    with context.read() as session:
        server = get_server(session, context.site.info)
    return context.page("sdk.html", server=server, settings=context.site.settings, wheel=WHEEL, protos=public_protos())


@router.reads("/sdk/{filename}")
def kit(filename: str) -> Response:
    if filename not in DOWNLOADS:
        raise NotFoundError(unknown("download", filename, DOWNLOADS))
    return download(filename, DOWNLOADS[filename]())


@router.reads("/sdk/protos/{name:path}")
def proto(name: str) -> PlainTextResponse:
    protos = public_protos()
    if name not in protos:
        raise NotFoundError(unknown("file", name, protos))
    return PlainTextResponse(protos[name].read_bytes())


@router.reads("/docs")
def reference(context: WithContext) -> HTMLResponse:
    return context.page("reference.html", api=document())


@router.reads("/openapi.json")
def openapi() -> JSONResponse:
    return JSONResponse(document())
