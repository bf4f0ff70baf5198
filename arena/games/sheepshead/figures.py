"""A bot's Sheepshead statistics: how often it picks, and how it fares in each role."""

from collections.abc import Mapping, Sequence
from typing import Final

from arena.games.game import NOBODY, Figure, HandResult

Outcome = tuple[int, int, int]
"""A finished hand's dealer, picker and partner."""

_ROLES: Final = ["picker", "partner", "defender"]


def count_outcomes(outcomes: Sequence[Outcome], results: Sequence[HandResult], seat: int) -> dict[str, float]:
    counts = {"hands": float(len(outcomes)), "pick_chances": 0.0}
    for index, (dealer, picker, partner) in enumerate(outcomes):
        players, points = len(results[index].points), results[index].points[seat]
        if picker == NOBODY or (seat - dealer - 1) % players <= (picker - dealer - 1) % players:
            counts["pick_chances"] += 1
        if picker == NOBODY:
            continue
        role = "picker" if seat == picker else "partner" if seat == partner else "defender"
        for key, amount in (("hands", 1.0), ("wins", float(points > 0)), ("points", float(points))):
            counts[f"{role}_{key}"] = counts.get(f"{role}_{key}", 0.0) + amount
    return counts


def figures_of(counts: Mapping[str, float]) -> list[Figure]:
    ratios = [("Pick rate", "picker_hands", "pick_chances", True)]
    for role in _ROLES:
        ratios.append((f"Hands won as {role}", f"{role}_wins", f"{role}_hands", True))
        ratios.append((f"Points a hand as {role}", f"{role}_points", f"{role}_hands", False))
    return [
        Figure(label, counts.get(part, 0.0) / counts[whole], is_share, int(counts[whole]))
        for label, part, whole, is_share in ratios
        if counts.get(whole)
    ]
