"""A contest's front page and settings, its ladders, and its log."""

from fastapi.responses import Response

from arena.league.use_cases import contests, deletion, ladders
from arena.protocol.v1 import league_pb2 as pb
from arena.web.context import PageContext, PageNumber, Paging, Router, WithContext
from arena.web.forms import Action, Done, Form, add_form_page, destroying

router = Router(prefix="/organise")


def _show_contest(context: PageContext) -> Response:
    return context.page("contest.html")


def _edit(context: PageContext, form: Form) -> str:
    """Send only what has changed, as the log lists what is sent."""
    old, changes = context.ask(contests.get_contest, pb.GetContestRequest()), pb.ContestSettings()
    texts = {name: form.text(name).replace("\r\n", "\n") for name in ("title", "text", "contact")}
    flags = {name: form.flag(name) for name in ("private", "shows_owners")}
    for name, value in {**texts, **flags, "quota_mb": form.number("quota_mb")}.items():
        if value != getattr(old, name):
            setattr(changes, name, value)
    context.ask(contests.edit_contest, changes)
    return "Saved."


def _create(context: PageContext, form: Form) -> Done:
    like = context.caller.contest if form.flag("like") else ""
    settings = pb.ContestSettings(private=True) if form.flag("private") else None
    made = context.ask(
        contests.create_contest, pb.CreateContestRequest(name=form.text("name"), like=like, settings=settings)
    )
    return Done(f"This is the new contest {made.name}.", f"{made.path}/organise")


_CONTEST_ACTIONS: dict[str, Action] = {
    "edit": _edit,
    "create": _create,
    "archive": destroying(contests.archive_contest, "Archive", lambda context: context.url()),
    "delete": destroying(deletion.delete_contest, "Delete", lambda _: "/"),
}
add_form_page(router, "", contests.get_log, _show_contest, _CONTEST_ACTIONS)


def _show_ladders(context: PageContext) -> Response:
    return context.page(
        "ladder_settings.html", ladders=context.ask(ladders.list_ladders, pb.ListLaddersRequest()).ladders
    )


def _told(ladder: pb.Ladder, state: str) -> str:
    return " ".join([f"The ladder {ladder.name} is {state}.", *ladder.notes])


def _open(context: PageContext, form: Form) -> str:
    request = pb.OpenLadderRequest(variant=form.text("key") or form.text("variant"), name=form.text("name"))
    return _told(context.ask(ladders.open_ladder, request), "open")


def _close(context: PageContext, form: Form) -> str:
    return _told(
        context.ask(ladders.close_ladder, pb.LadderRequest(variant=form.text("key"))), "closed, and its ranking frozen"
    )


def _set_conditions(context: PageContext, form: Form) -> str:
    old = context.ask(ladders.get_ladder, pb.GetLadderRequest(variant=form.text("key"), limit=1))
    given = {name: form.decimal(name) for name in ("turn_seconds", "bank_seconds", "startup_seconds")}
    changes = pb.ConditionChanges()
    for name, value in {**given, "memory_mb": form.number("memory_mb") or None}.items():
        if value not in (None, getattr(old.conditions, name)):  # The others go on following the server's.
            setattr(changes, name, value)
    return _told(
        context.ask(ladders.set_conditions, pb.SetConditionsRequest(variant=old.variant, conditions=changes)), "set"
    )


def _set_matchmaking(context: PageContext, form: Form) -> str:
    changed = context.ask(
        ladders.set_matchmaking, pb.SetMatchmakingRequest(variant=form.text("key"), on=form.flag("on"))
    )
    return _told(changed, "played by idle workers" if form.flag("on") else "left alone by idle workers")


_LADDER_ACTIONS = {"open": _open, "close": _close, "set": _set_conditions, "matchmaking": _set_matchmaking}
add_form_page(router, "/ladders", contests.get_log, _show_ladders, _LADDER_ACTIONS)


@router.reads("/log")
def log(context: WithContext, page: PageNumber = 1) -> Response:
    paging = Paging(page, 50)
    found = context.ask(contests.get_log, pb.GetLogRequest(offset=paging.offset, limit=paging.size))
    paging.check(len(found.entries))
    return context.page("log.html", log=found, paging=paging)
