"""Default rounds of `sheepshead` among remote bots, beside the same among hosted ones. And a slow bot's match.

Each is timed from the request until the client sees `finished`, on two workers. The remote bots are processes of the
Python SDK on this machine, so they share its cores, as does the port that adds the delay.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from math import inf
from pathlib import Path
from statistics import median

from benchmarks.fields import LARGE, ONE_ROTATION, SPEC, Course, Release, Round
from benchmarks.referee import ANY_ACTION
from tests.harness import ARENA, eventually, stop
from tests.network import route_to

TODAY = Release("today", ARENA)
ROUND_TRIP_SECONDS = 0.1
BOT = """
import sys, time
from arena_sdk import Bot, connect

class Player(Bot):
    def act_many(self, turns):
        time.sleep({seconds})
        return [self.act(turn) for turn in turns]

    def act(self, turn):
        {act}

connect(Player, sys.argv[1], variants=[{spec!r}])
"""


@contextmanager
def remote_bots(arena: Course, address: str, names: list[str], seconds: float = 0) -> Iterator[list[str]]:
    program = BOT.format(seconds=seconds, act=ANY_ACTION, spec=SPEC)
    env = os.environ | {"ARENA_URL": f"grpc://{address}", "ARENA_TOKEN": arena.admin_token}
    with ExitStack() as stack:
        for name in names:
            command = [sys.executable, "-c", program, name]
            bot = stack.enter_context(subprocess.Popen(command, env=env, stderr=subprocess.PIPE, text=True))
            stack.callback(stop, bot)
            if "Connected" not in (said := bot.stderr.readline()):
                raise SystemExit(said)
        yield names


@contextmanager
def course(size: int, workers: int = 2) -> Iterator[Course]:
    with tempfile.TemporaryDirectory() as scratch:
        arena = Course(Path(scratch), TODAY, "", workers)
        arena.env |= {"ARENA_STREAMS_A_USER": str(size + 1)}  # One user owns all the bots.
        with arena:
            yield arena


def remote_round(arena: Course, address: str, prefix: str, size: int) -> Round:
    with remote_bots(arena, address, [f"{prefix}{number}" for number in range(size)]) as bots:
        for first in range(0, size, 5):  # As placement would, so that their pace is known.
            arena.admin.start_tournament(SPEC, bots=bots[first : first + 5])
        eventually(lambda: all(each.status != "running" for each in arena.admin.tournaments(limit=size)), 600, every=1)
        return arena.play_round(bots)


def compare_fields(size: int, whole: bool) -> None:
    with course(size) as arena:
        hosted = arena.play_round(arena.bots(size), most_share=inf if whole or size < LARGE else ONE_ROTATION)
        print(f"{size} bots\n  hosted            {hosted}", flush=True)
        near = remote_round(arena, arena.local, "near", size)
        print(f"  remote, loopback  {near}\n    {near.seconds / hosted.seconds:.2f}× hosted", flush=True)
        with route_to(arena.local, ROUND_TRIP_SECONDS) as route:
            far = remote_round(arena, route.address, "far", size)
        print(f"  remote, 100 ms    {far}\n    {far.seconds / hosted.seconds:.2f}× hosted", flush=True)


def measure_slow_bot() -> None:
    """On one worker: a bot that takes 1.2 s for any message plays a match, beside a hosted round of 12."""
    with course(1, workers=1) as arena, remote_bots(arena, arena.local, ["slow"], seconds=1.2):
        arena.run("ladders", "open", SPEC, "--turn-seconds", 2)
        hosted = arena.bots(12)

        def hosted_seconds() -> float:
            return median(arena.play_round(hosted).seconds for _ in range(3))

        alone, started = hosted_seconds(), time.perf_counter()
        match = arena.admin.start_tournament(SPEC, bots=["slow", "house:heuristic"])
        beside = hosted_seconds()
        ended = arena.admin.wait_for_tournament(match.id)
        seconds, faults = time.perf_counter() - started, sum(row.faults for row in ended.standings)
        expected = arena.admin.estimate_tournament(SPEC, bots=["slow", "house:heuristic"]).seconds
        print(f"The slow bot's match: {seconds:.0f} s, {faults} faults; --dry-run then said {expected:.0f} s")
        print(f"  the hosted round: {alone:.1f} s alone, {beside / alone:.2f}× that beside it")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help="numbers of bots, or slow [default: 24 slow]")
    parser.add_argument("--whole", action="store_true", help=f"finish a hosted round of {LARGE}, not only a fifth")
    options = parser.parse_args()
    for case in options.cases or ("24", "slow"):
        measure_slow_bot() if case == "slow" else compare_fields(int(case), options.whole)


if __name__ == "__main__":
    main()
