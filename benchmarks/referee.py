"""Decisions a second through the referee with five sandboxed SDK bots, beside its rate at one game in flight.

The clock runs from when all five have said Hello until the last game ends, so starting them is not counted.
"""

import argparse
import asyncio
import tempfile
import time
from pathlib import Path
from statistics import median

from arena.cli.local.bots import prepare
from arena.games.deals import MatchDeals, new_key
from arena.games.variants import parse_spec
from arena.hosting.limits import Limits
from arena.hosting.sandbox.detection import detect_sandbox
from arena.install.compiled import why_plain
from arena.referee.dispatcher import GAMES_IN_FLIGHT, play_matches
from arena.referee.hosted import HostedLink
from arena.referee.linked import LinkedAgent
from arena.referee.matches import Match, Player
from arena.settings import Settings
from tests.harness import HEURISTIC, write_bot

TARGET = 20
ANY_ACTION = "return turn.legal[turn.seed % len(turn.legal)]"
"""Plays at random, and costs next to nothing, so that the arena is what is measured."""


def rate(act: str, in_flight: int, deals: int) -> float:
    ready: list[float] = []
    ended: list[float] = []

    class TimedAgent(LinkedAgent):
        async def open(self) -> None:
            await super().open()
            ready.append(time.perf_counter())

        async def close(self) -> str:
            ended.append(time.perf_counter())
            return await super().close()

    with tempfile.TemporaryDirectory() as scratch:
        settings, sandbox = Settings(home=Path(scratch)), detect_sandbox()
        program, control = (
            prepare(str(write_bot(scratch, "bot", act)), sandbox, settings).program,
            settings.conditions,
        )
        players = [
            Player("bot", lambda: TimedAgent(HostedLink(program, sandbox, Limits(), control), control))
            for _ in range(5)
        ]
        match = Match(parse_spec("sheepshead"), players, MatchDeals(new_key("bench"), 5), deals, rotations=[0])
        asyncio.run(play_matches([match], in_flight))
    if faults := [fault for conduct in match.conduct for fault in conduct.faults]:
        raise SystemExit(f"A bot failed: {faults[0]}")
    return sum(conduct.decisions for conduct in match.conduct) / (min(ended) - max(ready))


def one_game_rate() -> float:
    return rate(ANY_ACTION, in_flight=1, deals=60)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3, help="the median of this many runs is shown")
    repeats = parser.parse_args().repeats
    print(f"Sandbox: {detect_sandbox().name}. Engine: {'plain, as ' + why if (why := why_plain()) else 'compiled'}.")
    runs = [
        (one_game_rate(), rate(ANY_ACTION, GAMES_IN_FLIGHT, 4000), rate(HEURISTIC, GAMES_IN_FLIGHT, 2500))
        for _ in range(repeats)
    ]
    single, batched, thinking = map(median, zip(*runs, strict=True))
    print(f"One game in flight          {single:9,.0f} decisions/s")
    print(f"The default in flight       {batched:9,.0f} decisions/s  {batched / single:4.1f}× (target {TARGET}×)")
    print(f"  with heuristic SDK bots   {thinking:9,.0f} decisions/s  {thinking / single:4.1f}×")


if __name__ == "__main__":
    main()
