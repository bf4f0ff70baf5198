"""The house bots as players of a match."""

from functools import partial

from arena.bots.house import house_bot
from arena.referee.agents import HouseAgent
from arena.referee.matches import Player

FILLER = "house:heuristic"
"""Takes the seats for which there is no other bot."""


def house_player(name: str) -> Player:
    return Player(name, partial(HouseAgent, house_bot(name)))
