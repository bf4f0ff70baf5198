"""The Shithead family's rules and views as messages.

A view is encoded for every decision. Serialised messages merge when they are joined, so it is put
together from pieces that the library has serialised before.
"""

from functools import lru_cache

from arena.games.cards import RANKS
from arena.games.game import NOBODY
from arena.games.shithead import SeatView, ShitheadVariant, ShitheadView
from arena.protocol.v1 import shithead_pb2 as pb
from arena.protocol.wire import header


def _numbers(prefix: str, items: list[tuple[str, int]]) -> dict[str, int]:
    """Map the engine's words, such as `first-three`, to an enum's numbers."""
    words = {name.removeprefix(prefix).lower().replace("_", "-"): number for name, number in items}
    words[""] = words.pop("unspecified")
    return words


_POWERS = _numbers("SHITHEAD_POWER_", list(pb.ShitheadPower.items()))
_STARTS = _numbers("SHITHEAD_START_", list(pb.ShitheadStart.items()))
_PHASES = _numbers("SHITHEAD_PHASE_", list(pb.ShitheadPhase.items()))
_ROLES = _numbers("SHITHEAD_ROLE_", list(pb.ShitheadRole.items()))
_PHASE_NAMES = {number: name for name, number in _PHASES.items()}
_ROLE_NAMES = {number: name for name, number in _ROLES.items()}


def _before_each_rank(one_card: pb.ShitheadView | pb.ShitheadSeat) -> str:
    """Return the tag and length that precede every card of a repeated field, as Latin-1 text."""
    return one_card.SerializeToString()[:-1].decode("latin-1")


_HAND = _before_each_rank(pb.ShitheadView(hand="A"))
_PILE = _before_each_rank(pb.ShitheadView(pile="A"))
_KNOWN = _before_each_rank(pb.ShitheadSeat(known="A"))
_FACE_UP = _before_each_rank(pb.ShitheadSeat(face_up="A"))


def encode_rules(variant: ShitheadVariant) -> pb.ShitheadRules:
    rules = variant.rules
    return pb.ShitheadRules(
        players=rules.players,
        hands=rules.hands,
        decks=rules.decks,
        face_down=rules.face_down,
        face_up=rules.face_up,
        hand_size=rules.hand_size,
        deal_face_up=rules.deal_face_up,
        powers=[pb.ShitheadPower.ValueType(_POWERS[rules.powers[rank]]) for rank in RANKS],
        start=pb.ShitheadStart.ValueType(_STARTS[rules.start]),
        first_out_wins=rules.first_out_wins,
        target=rules.target,
        turn_limit=rules.turn_limit,
        free_pickup=rules.free_pickup,
        exchange=rules.exchange,
        jump_in=rules.jump_in,
        runs_through_glass=rules.runs_through_glass,
    )


def encode_view(view: ShitheadView) -> bytes:
    """Return a serialised ShitheadView message."""
    pieces = [
        _situation(view.seat, view.phase, view.turn, view.last_player, view.direction, view.attacked),
        _progress(view.hand_number, view.stock, view.must_lead_lowest),
        _turns(view.turns),
        _playable(view.playable),
        _burnt(view.burnt),
        (_HAND.join(("", *view.hand)) + _PILE.join(("", *view.pile))).encode("latin-1"),
        *map(_seat, view.seats),
    ]
    if view.upcards or view.chosen:
        pieces.append(pb.ShitheadView(upcards=view.upcards, chosen=view.chosen).SerializeToString())
    return b"".join(pieces)


def decode_view(message: pb.ShitheadView, variant: ShitheadVariant) -> ShitheadView:
    # A slice of a repeated field is made in one call, which is much quicker than iterating over it.
    return ShitheadView(
        variant,
        message.seat,
        message.hand_number,
        _PHASE_NAMES[message.phase],
        tuple(message.hand[:]),
        tuple([_decode_seat(seat.SerializeToString()) for seat in message.seats[:]]),
        tuple(message.pile[:]),
        tuple(message.playable[:]),
        tuple(message.burnt[:]),
        message.stock,
        message.turn if message.HasField("turn") else NOBODY,
        message.turns,
        message.last_player if message.HasField("last_player") else NOBODY,
        -1 if message.anticlockwise else 1,
        message.attacked,
        message.must_lead_lowest,
        tuple(message.upcards[:]) if message.phase == pb.SHITHEAD_PHASE_SWAP else (),
        tuple(message.chosen[:]) if message.phase == pb.SHITHEAD_PHASE_SWAP else (),
    )


@lru_cache(maxsize=8192)
def _decode_seat(data: bytes) -> SeatView:
    seat = pb.ShitheadSeat.FromString(data)
    return SeatView(
        seat.hand_size,
        tuple(seat.known[:]),
        tuple(seat.traded[:]),
        tuple(seat.clues[:]),
        tuple(seat.face_up[:]),
        seat.face_down,
        seat.place,
        _ROLE_NAMES[seat.role],
        seat.total,
        seat.wins,
    )


@lru_cache(maxsize=4096)
def _situation(seat: int, phase: str, turn: int, last_player: int, direction: int, attacked: bool) -> bytes:
    return pb.ShitheadView(
        seat=seat,
        phase=pb.ShitheadPhase.ValueType(_PHASES[phase]),
        turn=None if turn == NOBODY else turn,
        last_player=None if last_player == NOBODY else last_player,
        anticlockwise=direction < 0,
        attacked=attacked,
    ).SerializeToString()


@lru_cache(maxsize=4096)
def _progress(hand_number: int, stock: int, must_lead_lowest: bool) -> bytes:
    message = pb.ShitheadView(hand_number=hand_number, stock=stock, must_lead_lowest=must_lead_lowest)
    return message.SerializeToString()


@lru_cache(maxsize=4096)
def _turns(turns: int) -> bytes:
    return pb.ShitheadView(turns=turns).SerializeToString()


@lru_cache(maxsize=1024)
def _playable(ranks: tuple[str, ...]) -> bytes:
    return pb.ShitheadView(playable=ranks).SerializeToString()


@lru_cache(maxsize=4096)
def _burnt(cards: tuple[str, ...]) -> bytes:
    return pb.ShitheadView(burnt=cards).SerializeToString()


@lru_cache(maxsize=8192)
def _seat(seat: SeatView) -> bytes:
    hand_size, known, traded, clues, face_up, face_down, place, role, total, wins = seat
    body = (
        _seat_counts(hand_size, face_down, place)
        + _seat_standing(role, total, wins)
        + (_KNOWN.join(("", *known)) + _FACE_UP.join(("", *face_up))).encode("latin-1")
        + _seat_hints(traded, clues)
    )
    return header(pb.ShitheadView.SEATS_FIELD_NUMBER, len(body)) + body


@lru_cache(maxsize=4096)
def _seat_counts(hand_size: int, face_down: int, place: int) -> bytes:
    return pb.ShitheadSeat(hand_size=hand_size, face_down=face_down, place=place).SerializeToString()


@lru_cache(maxsize=4096)
def _seat_standing(role: str, total: float, wins: int) -> bytes:
    message = pb.ShitheadSeat(role=pb.ShitheadRole.ValueType(_ROLES[role]), total=total, wins=wins)
    return message.SerializeToString()


@lru_cache(maxsize=4096)
def _seat_hints(traded: tuple[str, ...], clues: tuple[str, ...]) -> bytes:
    return pb.ShitheadSeat(traded=traded, clues=clues).SerializeToString()
