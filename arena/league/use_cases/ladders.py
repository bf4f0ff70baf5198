"""Reading ladders, and opening, changing, closing and rebuilding them."""

from typing import NamedTuple

from sqlalchemy.orm import Session

from arena.league.accounts import Caller
from arena.league.ladders import closing, lookup, opening
from arena.league.ladders.adjusted_scores import refresh
from arena.league.ladders.conditions import change_conditions
from arena.league.matchmaking import rounds
from arena.league.reports import ladders as reports
from arena.league.results import corrections
from arena.league.spreadsheets import csv_bytes
from arena.league.use_cases.gate import Arena, Call, in_steps, reads, writes
from arena.league.use_cases.permissions import ADMIN, ANYONE
from arena.protocol.plain import to_plain
from arena.protocol.v1 import league_pb2 as pb
from arena.store.models import Ladder


class LadderExport(NamedTuple):
    """A ladder's whole ranking, as a file."""

    spec: str
    csv: bytes


@reads(ANYONE)
def list_ladders(call: Call, request: pb.ListLaddersRequest) -> pb.Ladders:
    return reports.list_ladders(call.session, request)


@reads(ANYONE)
def get_ladder(call: Call, request: pb.GetLadderRequest) -> pb.Ladder:
    return reports.get_ladder(call.session, request)


@reads(ANYONE)
def get_ladder_names(call: Call, _request: None) -> dict[str, str]:
    """Return what each ladder is called, by spec."""
    return reports.ladder_names(call.session)


@reads(ANYONE)
def resolve_spec(call: Call, request: pb.LadderRequest) -> str:
    """Return the canonical spec that a spec or a ladder's name stands for. It need not have a ladder."""
    return lookup.resolve_spec(call.session, request.variant)


@reads(ANYONE)
def export_ladder(call: Call, request: pb.LadderRequest) -> LadderExport:
    ladder = lookup.find_ladder(call.session, request.variant)
    columns = [field.name for field in pb.LadderEntry.DESCRIPTOR.fields]
    rows = (list(to_plain(entry).values()) for entry in reports.ranked_entries(call.session, ladder))
    return LadderExport(ladder.spec, csv_bytes(columns, rows))


@writes(ADMIN)
def open_ladder(call: Call, request: pb.OpenLadderRequest) -> pb.Ladder:
    ladder = opening.open_ladder(call.session, request.variant, request.name)
    return _with_conditions(call.session, ladder, request.conditions)


@writes(ADMIN)
def set_conditions(call: Call, request: pb.SetConditionsRequest) -> pb.Ladder:
    ladder = lookup.find_ladder(call.session, request.variant)
    return _with_conditions(call.session, ladder, request.conditions, request.reset)


@writes(ADMIN)
def set_matchmaking(call: Call, request: pb.SetMatchmakingRequest) -> pb.Ladder:
    ladder = lookup.find_ladder(call.session, request.variant)
    rounds.set_matchmaking(call.session, ladder, request.on)
    changed = reports.ladder_message(call.session, ladder)
    if request.on and not changed.matchmaking_budget:
        changed.notes.append("Nothing will be played until the server is started without ARENA_MATCHMAKING=off.")
    return changed


def _with_conditions(session: Session, ladder: Ladder, changes: pb.ConditionChanges, reset: bool = False) -> pb.Ladder:
    notes = change_conditions(session, ladder, changes, reset)
    changed = reports.ladder_message(session, ladder)
    changed.notes.extend(notes)
    return changed


@in_steps(ADMIN)
def close_ladder(arena: Arena, _: Caller, request: pb.LadderRequest) -> pb.Ladder:
    with arena.database.write() as session:
        ladder = lookup.find_ladder(session, request.variant)
        notes = closing.close_ladder(session, ladder)
    refresh(arena.database, ladder.id)  # A large ladder's scores may lag, and must not move once it has closed.
    with arena.database.read() as session:
        closed = reports.ladder_message(session, ladder)
    closed.notes.extend(notes)
    return closed


@in_steps(ADMIN)
def rebuild_ladder(arena: Arena, caller: Caller, request: pb.LadderRequest) -> pb.Ladder:
    with arena.database.read() as session:
        ladder_id = lookup.find_ladder(session, request.variant).id
    corrections.rebuild_ratings(arena.database, ladder_id)
    return get_ladder(arena, caller, pb.GetLadderRequest(variant=request.variant))
