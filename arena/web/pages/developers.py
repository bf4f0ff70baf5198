"""For those who write bots and scripts: the SDKs, the .proto files and the API's reference."""

from fastapi.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response

from arena.games.errors import unknown
from arena.league.errors import NotFoundError
from arena.league.reports.server import get_server
from arena.web.kits import KITS, WHEEL, public_protos
from arena.web.openapi import document
from arena.web.visits import Router, Visiting, download

router = Router()


@router.reads("/sdk")
def sdk(visit: Visiting) -> HTMLResponse:
    with visit.read() as session:
        server = get_server(session, visit.site.frontage)
    return visit.page("sdk.html", server=server, settings=visit.site.settings, wheel=WHEEL, protos=public_protos())


@router.reads("/sdk/{filename}")
def kit(filename: str) -> Response:
    if filename not in KITS:
        raise NotFoundError(unknown("download", filename, KITS))
    return download(filename, KITS[filename]())


@router.reads("/sdk/protos/{name:path}")
def proto(name: str) -> PlainTextResponse:
    protos = public_protos()
    if name not in protos:
        raise NotFoundError(unknown("file", name, protos))
    return PlainTextResponse(protos[name].read_bytes())


@router.reads("/docs")
def reference(visit: Visiting) -> HTMLResponse:
    return visit.page("reference.html", api=document())


@router.reads("/openapi.json")
def openapi() -> JSONResponse:
    return JSONResponse(document())
