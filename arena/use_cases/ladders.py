"""Reading ladders, and opening, changing, closing and rebuilding them."""

from typing import NamedTuple

from arena.league import matchmaking
from arena.league.callers import Caller, as_the_public
from arena.league.contests.organisers import record
from arena.league.ladders import catalogue
from arena.league.ladders.conditions import change_conditions
from arena.league.ladders.games import versions_from_before
from arena.league.results import rebuilding
from arena.league.tournaments import lifecycle
from arena.protocol.formatting import counted
from arena.protocol.plain import csv_bytes, to_plain
from arena.protocol.v1 import league_pb2 as pb
from arena.reports import ladders as reports
from arena.reports import page
from arena.store.models import Ladder
from arena.use_cases.gate import ORGANISER, VIEWER, Arena, Call, in_steps, reads, writes


class LadderExport(NamedTuple):
    """A ladder's whole ranking, as a file."""

    spec: str
    csv: bytes


@reads(VIEWER)
def list_ladders(call: Call, request: pb.ListLaddersRequest) -> pb.Ladders:
    ladders, rows = catalogue.ladders_of(call.session, call.contest_id), slice(request.leaders)
    return pb.Ladders(ladders=[reports.ladder_message(call.session, call.caller, each, rows) for each in ladders])


@reads(VIEWER)
def get_ladder(call: Call, request: pb.GetLadderRequest) -> pb.Ladder:
    ladder = catalogue.find_ladder(call.session, call.contest_id, request.variant)
    return reports.ladder_message(call.session, call.caller, ladder, page(request.offset, request.limit))


@reads(VIEWER)
def get_ladder_names(call: Call, _request: None) -> dict[str, str]:
    """Return what each ladder is called, by spec."""
    return {each.spec: each.name or each.spec for each in catalogue.ladders_of(call.session, call.contest_id)}


@reads(VIEWER)
def get_open_ladder_names(call: Call, _request: None) -> dict[str, str]:
    """Return what a form needs to offer the open ladders, without the cost of ranking them."""
    return {each.spec: each.name or each.spec for each in catalogue.open_ladders(call.session, call.contest_id)}


@reads(VIEWER)
def resolve_spec(call: Call, request: pb.LadderRequest) -> str:
    """Return the canonical spec that a spec or a ladder's name stands for. It need not have a ladder."""
    return catalogue.resolve_spec(call.session, call.contest_id, request.variant, call.caller.organiser)


@reads(VIEWER)
def export_ladder(call: Call, request: pb.LadderRequest) -> LadderExport:
    ladder = catalogue.find_ladder(call.session, call.contest_id, request.variant)
    columns = [field.name for field in pb.LadderEntry.DESCRIPTOR.fields]
    entries = reports.ranked_entries(call.session, as_the_public(call.caller), ladder)
    rows = (list(to_plain(entry).values()) for entry in entries)
    return LadderExport(ladder.spec, csv_bytes(columns, rows))


@writes(ORGANISER)
def open_ladder(call: Call, request: pb.OpenLadderRequest) -> pb.Ladder:
    ladder = catalogue.open_ladder(call.session, call.contest_id, request.variant, request.name)
    record(call.session, call.caller, "ladders open", ladder.spec)
    opened = _with_conditions(call, ladder, request.conditions)
    if older := versions_from_before(call.session, ladder):
        opened.notes.append(
            f"{counted(older, 'active bot')} came before this game. Such a bot plays it once it is submitted again, "
            "or connects with a new revision."
        )
    return opened


@writes(ORGANISER)
def set_conditions(call: Call, request: pb.SetConditionsRequest) -> pb.Ladder:
    ladder = catalogue.find_ladder(call.session, call.contest_id, request.variant)
    return _with_conditions(call, ladder, request.conditions, request.reset)


@writes(ORGANISER)
def set_matchmaking(call: Call, request: pb.SetMatchmakingRequest) -> pb.Ladder:
    ladder = catalogue.find_ladder(call.session, call.contest_id, request.variant)
    matchmaking.set_matchmaking(call.session, ladder, request.on)
    record(call.session, call.caller, "ladders set", f"{ladder.spec}: matchmaking {'on' if request.on else 'off'}")
    changed = reports.ladder_message(call.session, call.caller, ladder)
    if request.on and not changed.matchmaking_budget:
        changed.notes.append("Nothing will be played until the server is started without ARENA_MATCHMAKING=off.")
    return changed


def _with_conditions(call: Call, ladder: Ladder, changes: pb.ConditionChanges, reset: bool = False) -> pb.Ladder:
    values = {field.name: value for field, value in changes.ListFields()}
    notes = change_conditions(call.session, ladder, values, reset)
    if given := ["reset"] * reset + [f"{name}={value:g}" for name, value in values.items()]:
        record(call.session, call.caller, "ladders set", f"{ladder.spec}: {', '.join(given)}")
    changed = reports.ladder_message(call.session, call.caller, ladder)
    changed.notes.extend(notes)
    return changed


@writes(ORGANISER)
def close_ladder(call: Call, request: pb.LadderRequest) -> pb.Ladder:
    ladder = catalogue.find_ladder(call.session, call.contest_id, request.variant)
    notes = lifecycle.close_ladder(call.session, ladder)
    record(call.session, call.caller, "ladders close", ladder.spec)
    closed = reports.ladder_message(call.session, call.caller, ladder)
    closed.notes.extend(notes)
    return closed


@in_steps(ORGANISER)
def rebuild_ladder(arena: Arena, caller: Caller, request: pb.LadderRequest) -> pb.Ladder:
    with arena.database.write() as session:
        ladder = catalogue.find_ladder(session, caller.contest_id, request.variant)
        record(session, caller, "ladders rebuild", ladder.spec)
        is_kept = bool(ladder.kept_places)  # Today's model would change a ranking that has closed.
    if not is_kept:
        rebuilding.rebuild_ratings(arena.database, ladder.id)
    return get_ladder(arena, caller, pb.GetLadderRequest(variant=request.variant))
