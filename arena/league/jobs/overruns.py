"""Notices a batch that is far slower or larger than planned, so that it can be cut short and planned again."""

from collections.abc import Mapping

from arena.league.jobs.batches import Batch
from arena.league.jobs.costs import process_mb
from arena.referee.matches import Player

_USUAL_SPREAD = 3
_SECONDS_A_MESSAGE = 0.001
_LEAST_PATIENCE, _MOST_PATIENCE = 5.0, 20.0
_GROWTH = 1.1


def slowed_down(batch: Batch, players: Mapping[int, Player]) -> list[int]:
    """Return the versions that have taken seconds longer than their known pace explains.

    Only messages that have had their verdict count, so that no strike is escaped.
    One that is already known to use its whole allowance is never among them, so it is not cut short again and again.
    """
    allowance, bank = batch.conditions.turn_seconds, batch.conditions.bank_seconds
    patience = min(max(2 * bank + 2, _LEAST_PATIENCE), _MOST_PATIENCE)
    late = []
    for version_id, player in players.items():
        used, pace = player.footprint, batch.costs[version_id].seconds_a_decision
        explained = _USUAL_SPREAD * pace * used.decisions + _SECONDS_A_MESSAGE * used.messages
        if pace < allowance and used.seconds > explained + patience:
            late.append(version_id)
    return late


def outgrew_memory(batch: Batch, players: Mapping[int, Player]) -> bool:
    """Say whether the bots have grown past the budget. Those of a single table must play whatever they need."""
    used = [process_mb(player.footprint.memory_mb) for player in players.values() if player.footprint.memory_mb]
    planned = sum(cost.memory_mb for cost in batch.costs.values())
    return len(used) > batch.variant.players and sum(used) > max(batch.memory_mb, _GROWTH * planned)
