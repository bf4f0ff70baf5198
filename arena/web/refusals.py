"""Turns every foreseeable failure into a page, or under /api/ into JSON, that says what went wrong."""

import re
from http import HTTPStatus

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, Response
from sqlalchemy.exc import OperationalError
from starlette.exceptions import HTTPException

from arena.games.errors import ArenaError, VariantError
from arena.league.errors import ForbiddenError, NotFoundError, UnauthenticatedError
from arena.league.use_cases import first_line
from arena.processes.daemons import Outage
from arena.store.outages import SILENT, outage_of
from arena.web.context import PageContext

_outage = Outage("the site cannot read the database")
_API_PATH = re.compile(r"(/c/[^/]+)?/api/")
_NOTHING_HERE = "There is nothing at this address."


def _status_and_cause(error: Exception) -> tuple[int, str]:
    match error:
        case NotFoundError() | VariantError():
            return 404, str(error)
        case UnauthenticatedError():
            return 401, str(error)
        case ForbiddenError():
            return 403, str(error)
        case ArenaError():
            return 400, str(error)
        case RequestValidationError():
            problem = error.errors()[0]
            place, name = problem["loc"][:2]
            return (404, _NOTHING_HERE) if place == "path" else (400, f"`{name}` will not do. {problem['msg']}.")
        case HTTPException(status_code=405):
            return 405, "This site only reads. Changes go through the `arena` command or the gRPC service."
        case HTTPException(status_code=400 | 413):
            return error.status_code, "This form is too long, or cannot be read."
        case HTTPException():
            return 404, _NOTHING_HERE
    _outage.goes_on(first_line(error))
    return 503, outage_of(error) or SILENT


def _refuse(request: Request, error: Exception) -> Response:
    status, cause = _status_and_cause(error)
    headers = {"Allow": "GET, HEAD"} if status == 405 else {}
    if _API_PATH.match(request.scope["path"]):
        return JSONResponse({"error": cause}, status, headers)
    page = PageContext(request).page(
        "refusal.html", status, code=HTTPStatus(status), cause=cause[:1].upper() + cause[1:]
    )
    page.headers.update(headers)
    return page


def install(app: FastAPI) -> None:
    for kind in (ArenaError, RequestValidationError, HTTPException, OperationalError):
        app.add_exception_handler(kind, _refuse)
