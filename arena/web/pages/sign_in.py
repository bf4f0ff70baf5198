"""Signing in to the site with a token, and out again."""

import re
from typing import Annotated

from fastapi import Form
from fastapi.responses import HTMLResponse, RedirectResponse, Response

from arena.league.use_cases import Credentials, accounts, identify
from arena.league.use_cases.server import get_server
from arena.protocol.contests import DEFAULT_NAME, contest_path
from arena.protocol.v1 import league_pb2 as pb
from arena.web.context import Router, WithContext

router = Router()

_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")
Field = Annotated[str, Form()]


@router.reads("/login")
def form(context: WithContext, next: str = "") -> HTMLResponse:
    context.admit(get_server)
    return context.page("login.html", next=next, refusal="")


@router.writes("/login")
def sign_in(context: WithContext, token: Field = "", next: Field = "") -> Response:
    context.admit(get_server)
    context.caller = identify(context.arena, Credentials(token.strip(), context.contest_name))
    if not context.caller.is_user:
        refusal = "This token is unknown or has been revoked. Copy all of it, or ask the organiser for a new one."
        return context.page("login.html", 401, next=next, refusal=refusal)
    if not _OWN_PATH.fullmatch(next):
        joined = context.ask(accounts.get_account, pb.GetAccountRequest()).contests
        next = context.root or (contest_path(joined[-1]) if joined and DEFAULT_NAME not in joined else "/")
    reply = RedirectResponse(next, 303)
    reply.set_cookie(
        context.cookie_name,
        context.ask(accounts.sign_in, token),
        max_age=accounts.SIGN_IN_SECONDS,
        secure=context.address.startswith("https:"),
        httponly=True,
        samesite="lax",
    )
    return reply


@router.writes("/logout")
def sign_out(context: WithContext) -> Response:
    context.admit(get_server)
    if context.caller.is_user:
        context.ask(accounts.sign_out, context.request.cookies.get(context.cookie_name, ""))
    reply = RedirectResponse(context.url("login"), 303)
    reply.delete_cookie(context.cookie_name)
    return reply
