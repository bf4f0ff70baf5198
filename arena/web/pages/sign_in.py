"""Signing up with an invite, signing in with a token or a one-time link, and signing out."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from fastapi.responses import Response

from arena.league.errors import ForbiddenError, UnauthenticatedError
from arena.league.use_cases import Credentials, accounts, contests, identify, tokens
from arena.league.use_cases.server import get_server
from arena.protocol.contests import DEFAULT_NAME, contest_path
from arena.protocol.v1 import league_pb2 as pb
from arena.web.attempts import Attempts
from arena.web.context import PageContext, Router, WithContext
from arena.web.forms import Done, Form, add_form_page

router = Router()

_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")


class _WrongSecretError(ForbiddenError):
    """A token or a link that does not work. Unlike a missing sign-in, it is shown beside the form."""


@contextmanager
def _limited(context: PageContext) -> Iterator[None]:
    attempts: Attempts = context.request.app.state.failed_sign_ins
    attempts.check(context.request)
    try:
        yield
    except ForbiddenError:
        attempts.count(context.request)
        raise


def _show(context: PageContext) -> Response:
    query, request = context.request.query_params, context.request
    # Another site's link must not sign a browser in unasked, nor a mail scanner's look use the link up.
    if "link" in query and request.method == "GET" and request.headers.get("sec-fetch-site") == "none":
        try:
            return _use_link(context, query["link"])
        except _WrongSecretError as refusal:
            context.refusal = str(refusal)
    link = "" if context.refusal else query.get("link", "")
    return context.page(
        "login.html",
        403 if context.refusal else 200,
        next=query.get("next", ""),
        invite=query.get("invite", ""),
        link=link,
    )


def _use_link(context: PageContext, code: str) -> Response:
    with _limited(context):
        try:
            secret = context.ask(tokens.use_link, code)
        except UnauthenticatedError as error:
            raise _WrongSecretError(str(error)) from None
    context.caller = identify(context.arena, Credentials(None, context.contest_name, sign_in=secret))
    return _with_cookie(context, context.redirect(_own_page(context)), secret)


def _with_cookie(context: PageContext, reply: Response, secret: str) -> Response:
    context.set_cookie(reply, context.cookie_name, secret, tokens.SIGN_IN_SECONDS)
    return reply


def _own_page(context: PageContext) -> str:
    """Return the user's page in this contest or, if they are no member of it, in their latest."""
    joined = context.ask(accounts.get_account, pb.GetAccountRequest()).contests
    elsewhere = joined and not context.caller.member and (DEFAULT_NAME if DEFAULT_NAME in joined else joined[-1])
    return (
        contest_path(elsewhere) + "/me" if elsewhere else context.url("organise" if context.caller.organiser else "me")
    )


def _sign_in(context: PageContext, form: Form) -> Response:
    with _limited(context):
        caller = identify(context.arena, Credentials(form.text("token"), context.contest_name))
        if not caller.is_user:
            raise _WrongSecretError(
                "This token is unknown or has been revoked. Copy all of it, or ask the organiser for a new one."
            )
    context.caller = caller
    reply = context.redirect(form.text("next") if _OWN_PATH.fullmatch(form.text("next")) else _own_page(context))
    return _with_cookie(context, reply, context.ask(tokens.sign_in, None))


def _sign_up(context: PageContext, form: Form) -> Response:
    with _limited(context):
        user = context.ask(accounts.sign_up, pb.SignUpRequest(name=form.text("name"), invite=form.text("invite")))
    context.caller = identify(context.arena, Credentials(user.token, context.contest_name))
    root = contest_path(user.contests[-1])
    page = context.page(
        "secret.html",
        heading=f"Welcome, {user.name}",
        about="You are signed in. This is your token. Keep it in a password manager: it is how you sign in again, here "
        "and with the `arena` command, and it is shown only this once.",
        secrets=[user.token, f"arena login {context.address}{root} --token {user.token}"],
        onward=f"{root}/me",
    )
    return _with_cookie(context, page, context.ask(tokens.sign_in, None))


def _join(context: PageContext, form: Form) -> Done:
    with _limited(context):
        joined = context.ask(contests.join_contest, pb.InviteRequest(invite=form.text("invite")))
    return Done(f"You are a member of {joined.title or joined.name}.", f"{joined.path}/me")


add_form_page(
    router,
    "/login",
    get_server,
    _show,
    {
        "": _sign_in,
        "sign-up": _sign_up,
        "join": _join,
        "link": lambda context, form: _use_link(context, form.text("link")),
    },
    most_bytes=16 * 1024,
    signs_in=True,
)


@router.writes("/logout")
def sign_out(context: WithContext) -> Response:
    context.admit(get_server)
    if context.caller.is_user:
        context.ask(tokens.sign_out, context.request.cookies.get(context.cookie_name, ""))
    reply = context.redirect(context.url("login"))
    reply.delete_cookie(context.cookie_name)
    return reply
