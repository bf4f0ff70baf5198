import asyncio
from dataclasses import replace
from functools import partial

import pytest

from arena.bots.house import house_bot
from arena.cli.local.bots import prepare
from arena.games.deals import MatchDeals, new_key
from arena.games.variants import parse_spec
from arena.hosting.sandbox.detection import detect_sandbox
from arena.protocol.conditions import Conditions
from arena.referee.agents import HouseAgent
from arena.referee.dispatcher import play_matches
from arena.referee.hosted import hosted_player
from arena.referee.matches import Match, Player
from arena.settings import Settings
from tests.harness import write_bot

QUICK = Conditions(turn_seconds=0.01, bank_seconds=0.5)


class Table:
    """Seats bots written on the spot, as real processes in the sandbox if there is one."""

    def __init__(self, folder):
        self.folder = folder
        self.settings = Settings(home=folder / "home")

    def house(self, name="house:heuristic"):
        return Player(name, partial(HouseAgent, house_bot(name)))

    def bot(self, act, prelude="", conditions=QUICK, name="bot"):
        return self.program(write_bot(self.folder, name, act, prelude), conditions)

    def program(self, path, conditions=QUICK):
        sandbox = detect_sandbox()
        program = prepare(str(path), sandbox, self.settings).program
        return hosted_player(path.stem, program, sandbox, replace(conditions, memory_mb=200))

    def match(self, *players, spec="shithead", deals=3, seed="1"):
        variant = parse_spec(spec)
        seated = [*players, *(self.house() for _ in range(variant.players - len(players)))]
        return Match(variant, seated, MatchDeals(new_key(seed), variant.players), deals)

    def play(self, *matches, **options):
        asyncio.run(play_matches(matches, **options))
        return matches[0]


@pytest.fixture
def table(tmp_path):
    return Table(tmp_path)
