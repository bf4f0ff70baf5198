"""Places, penalties and roles at the end of a hand, and the scores of a game."""

from collections.abc import Mapping
from typing import Final, NamedTuple

from arena.games.game import Figure, place_scores
from arena.games.shithead.ranks import count_of, lowest
from arena.games.shithead.rules import PENALTIES, Rules
from arena.games.shithead.table import Player, Table

PRESIDENT: Final = "president"
VICE_PRESIDENT: Final = "vice-president"
VICE_SHITHEAD: Final = "vice-shithead"
SHITHEAD: Final = "shithead"
PARTNERS: Final = {
    PRESIDENT: SHITHEAD,
    SHITHEAD: PRESIDENT,
    VICE_PRESIDENT: VICE_SHITHEAD,
    VICE_SHITHEAD: VICE_PRESIDENT,
}
_PLAYERS_FOR_VICES: Final = 5


class Standings(NamedTuple):
    """What carries over from hand to hand, by seat."""

    tallies: tuple[int, ...]
    """Penalties, or opponents behind less opponents ahead: whole numbers, so that ties stay exact."""
    wins: tuple[int, ...]
    roles: tuple[str, ...]


def fresh_standings(rules: Rules) -> Standings:
    return Standings((0,) * rules.players, (0,) * rules.players, ("",) * rules.players)


def tally_scale(rules: Rules) -> int:
    """Return how much tally makes one point."""
    return 1 if rules.first_out_wins else rules.players - 1


def penalty(player: Player) -> int:
    total = 0
    cards = player.hand + player.up
    while cards:
        rank = lowest(cards)
        total += PENALTIES[rank] * count_of(cards, rank)
        cards &= ~(15 << 4 * rank)
    for position in range(player.down_size):
        total += PENALTIES[player.down >> 4 * position & 15]
    return total


def lateness(table: Table, player: Player) -> int:
    """Return a number that orders the players of a finished hand, lowest first."""
    if table.rules.first_out_wins:
        return -1 if player.place else penalty(player)
    return player.place or table.rules.players + player.cards_left()


def hand_tallies(table: Table) -> list[int]:
    if table.rules.first_out_wins:
        return [penalty(player) for player in table.players]
    order = [lateness(table, player) for player in table.players]
    return [sum([(other > own) - (other < own) for other in order]) for own in order]


def next_roles(table: Table, eldest: int) -> tuple[str, ...]:
    """Give out the roles for the next hand. A tie for one goes to the seat nearest eldest."""
    seats = table.rules.players
    roles = [""] * seats
    if not table.rules.first_out_wins:
        order = [lateness(table, player) for player in table.players]
        waiting = [(eldest + offset) % seats for offset in range(seats)]
        vices = [VICE_PRESIDENT, VICE_SHITHEAD] if seats >= _PLAYERS_FOR_VICES else []
        for role in [PRESIDENT, SHITHEAD, *vices]:
            left = [order[seat] for seat in waiting]
            earned = min(left) if role in (PRESIDENT, VICE_PRESIDENT) else max(left)
            roles[waiting.pop(left.index(earned))] = role
    return tuple(roles)


def after_hand(before: Standings, table: Table, tallies: list[int], eldest: int) -> Standings:
    return Standings(
        tuple([total + tallies[seat] for seat, total in enumerate(before.tallies)]),
        tuple([wins + int(table.players[seat].place == 1) for seat, wins in enumerate(before.wins)]),
        next_roles(table, eldest),
    )


def game_scores(rules: Rules, standings: Standings, hands: int) -> list[float]:
    if rules.first_out_wins:
        # Hands won only break ties: all of them together weigh less than one penalty point.
        weight = rules.hands + 1
        return place_scores([standings.wins[seat] - weight * standings.tallies[seat] for seat in range(rules.players)])
    return [tally / (tally_scale(rules) * max(hands, 1)) for tally in standings.tallies]


def counts_of(tables: list[Table], seat: int) -> dict[str, float]:
    """Count what a seat did in some finished hands."""
    counts = dict.fromkeys(["hands", "turn_limit_hands", "pickups", "places", "out_first", "last"], 0.0)
    for table in tables:
        player = table.players[seat]
        own = lateness(table, player)
        others = [lateness(table, other) for other in table.players if other is not player]
        counts["hands"] += 1
        counts["turn_limit_hands"] += not table.played_out()
        counts["pickups"] += player.pickups
        counts["places"] += 1 + sum([2 * int(other < own) + int(other == own) for other in others]) / 2
        counts["out_first"] += player.place == 1
        counts["last"] += own > max(others)
        if table.rules.first_out_wins:
            counts["penalties"] = counts.get("penalties", 0.0) + penalty(player)
    return counts


def figures_of(rules: Rules, counts: Mapping[str, float]) -> list[Figure]:
    hands = int(counts.get("hands", 0))
    if not hands:
        return []
    wanted = [
        ("Pick-ups a hand", "pickups", False),
        ("Mean finishing place", "places", False),
        ("First out", "out_first", True),
        ("Last", "last", True),
        *([("Penalty a hand", "penalties", False)] if rules.first_out_wins else []),
        ("Hands stopped by the turn limit", "turn_limit_hands", True),
    ]
    return [Figure(label, counts.get(key, 0) / hands, is_share, hands) for label, key, is_share in wanted]
