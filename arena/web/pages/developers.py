"""The SDKs, starters and .proto files, packed on first request, and the API's reference."""

import io
import threading
import zipfile
from functools import cache, lru_cache
from pathlib import Path

from fastapi.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response

from arena.games.families import entries, look_again
from arena.install import authors_package
from arena.install.resources import folders_of, resource, shipped_files, starter_files
from arena.protocol.v1 import league_pb2 as pb
from arena.use_cases.server import get_server
from arena.web.api import document
from arena.web.context import Router, WithContext, download, require_known

router = Router(admitted_by=get_server)

_packing = threading.Lock()


@lru_cache(maxsize=1)
def _authors_package(_games: object) -> bytes:
    return authors_package.build_package()


@router.reads("/sdk")
def sdk(context: WithContext) -> HTMLResponse:
    server = context.ask(get_server, pb.GetServerRequest())
    offered = {"protos": _public_protos(), "starters": folders_of("sdk/starters"), "examples": _examples()}
    return context.page("sdk.html", 200, server=server, settings=context.arena.settings, **offered)


@router.reads("/sdk/starters/{language}.zip")
def starter_file(language: str) -> Response:
    require_known("language", language, folders_of("sdk/starters"))
    return download("mybot.zip", _zipped("mybot", tuple(starter_files(language).items())))


@router.reads("/sdk/examples/{name}.zip")
def example_file(name: str) -> Response:
    folder = resource(_examples()[require_known("example", name, _examples())])
    return download(f"{name}.zip", _zipped(name, tuple(shipped_files(folder))))


@router.reads("/sdk/{filename}")
def sdk_file(filename: str) -> Response:
    require_known("download", filename, (authors_package.FILENAME, "javascript.zip", "protos.zip"))
    if filename == "javascript.zip":
        return download(filename, _zipped("javascript", tuple(shipped_files(resource("sdk/javascript")))))
    if filename == "protos.zip":
        return download(filename, _zipped("protos", tuple(_public_protos().items())))
    with _packing:  # A class asks for it all at once, and it should be built once.
        look_again()
        return download(filename, _authors_package(entries()))


@router.reads("/sdk/protos/{name:path}")
def proto(name: str) -> PlainTextResponse:
    protos = _public_protos()
    return PlainTextResponse(protos[require_known("file", name, protos)].read_bytes())


@router.reads("/docs")
def reference(context: WithContext) -> HTMLResponse:
    return context.page("reference.html", api=document())


@router.reads("/openapi.json")
def openapi() -> JSONResponse:
    return JSONResponse(document())


@cache
def _zipped(folder: str, files: tuple[tuple[str, Path], ...]) -> bytes:
    """Return a zip with the files in `folder`. Dates are left out, so the same files always make the same archive."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, path in sorted(files):
            entry = zipfile.ZipInfo(f"{folder}/{name}")
            entry.external_attr = (0o100755 if path.stat().st_mode & 0o100 else 0o100644) << 16
            archive.writestr(entry, path.read_bytes(), zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _public_protos() -> dict[str, Path]:
    """Return the public .proto files, by import name. The relay's are no part of the contract."""
    files = sorted(shipped_files(resource("protos")))
    return {name: path for name, path in files if name.startswith("arena/protocol/v1/")}


@cache
def _examples() -> dict[str, str]:
    """Return the example bots' folders, by name."""
    kinds = folders_of("examples")
    return {name: f"examples/{kind}/{name}" for kind in kinds for name in folders_of(f"examples/{kind}")}
