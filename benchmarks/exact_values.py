"""How often a tournament's 95% intervals hold the exact values that OpenSpiel computes. The target is 92 to 98%.

Bots of known mixed policies play through the real league, referee and store. Only their processes are left out.
"""

import argparse
import tempfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import cache, partial
from itertools import permutations
from math import sqrt
from pathlib import Path
from statistics import fmean, stdev
from typing import Any, Final
from unittest.mock import patch

import pyspiel

from arena.games.variants import parse_spec
from arena.league.jobs.players import PlayerFactory
from arena.protocol.v1 import league_pb2 as pb
from arena.referee.agents import HouseAgent
from arena.referee.matches import Player
from arena.store.columns import now
from arena.store.models import Version
from arena.use_cases import ladders
from tests.league.in_process import League

SPECS: Final = [f"openspiel-{name}_poker{more}" for name in ("kuhn", "leduc") for more in ("", ":players=3")]
BOLDNESS: Final = {"timid": 0.4, "bold": 2.5, "even": 1.0}
"""The three bots, and how much likelier each action is than the one before it: fold, call, raise."""

Table = dict[str, list[tuple[int, float]]]


def policy_table(name: str, uniform: Table) -> Table:
    table = {}
    for known, choices in uniform.items():
        weights = {
            action: BOLDNESS[name] ** action * (1 + zlib.crc32(f"{action} {name} {known}".encode()) % 5)
            for action, _ in sorted(choices)
        }
        table[known] = [(action, weight / sum(weights.values())) for action, weight in weights.items()]
    return table


@cache
def field_of(spec: str) -> tuple[dict[str, Table], dict[str, float]]:
    """Return the bots' policies, and what each is worth over all the ways to seat them."""
    game = parse_spec(spec).game
    uniform = pyspiel.UniformRandomPolicy(game).policy_table()
    tables = {name: policy_table(name, uniform) for name in BOLDNESS}
    policies = {name: pyspiel.TabularPolicy(table) for name, table in tables.items()}
    values: dict[str, list[float]] = {name: [] for name in tables}
    for seated in permutations(tables, game.num_players()):
        returns = pyspiel.expected_returns(game.new_initial_state(), [policies[name] for name in seated], -1, True)
        for name, value in zip(seated, returns, strict=True):
            values[name].append(value)
    return tables, {name: fmean(each) for name, each in values.items()}


def follow(table: Table, view: Any, legal: Sequence[str], rng: Any) -> str:
    return rng.choices(legal, [probability for _, probability in table[view.information_state]])[0]


def tournaments(spec: str, count: int, remote: bool, deals: int = 0) -> Iterator[list[tuple[pb.Standing, float]]]:
    """Yield each seeded tournament's standings with the exact values. Remote bots get fresh deals and baselines."""
    tables, exact = field_of(spec)

    def player(_factory: PlayerFactory, version: Version, _conditions: object) -> Player:
        return Player(version.bot.name, partial(HouseAgent, partial(follow, tables[version.bot.name])))

    with (
        tempfile.TemporaryDirectory() as home,
        patch.multiple(PlayerFactory, player=player, _dial_relay=lambda _: None),
        closing((league := League(Path(home))).database),
    ):
        league.ask(ladders.open_ladder, pb.OpenLadderRequest(variant=spec))
        for name in tables:
            if remote:
                connected = league.connect(name)
                with league.database.write() as session:
                    session.get_one(Version, connected).online_until = now().replace(year=now().year + 4, day=1)
            else:
                league.host(name, variants=[spec])
        for number in range(count):
            started = league.start(spec, deals, bots=list(tables), seed=f"{spec} {remote} {number}")
            league.play_remote_tables() if remote else league.work()
            played = league.tournament(started)
            assert played.status == "finished", played.notes
            yield [(row, exact[row.bot]) for row in played.standings]


def coverage(standings: Sequence[tuple[pb.Standing, float]]) -> float:
    return fmean(row.low <= exact <= row.high for row, exact in standings)


def _report(label: str, played: Sequence[Sequence[tuple[pb.Standing, float]]]) -> None:
    shares = [coverage(standings) for standings in played]
    errors = [(row.score - exact) / (row.high - row.low) * 2 * 1.96 for standings in played for row, exact in standings]
    held = f"{fmean(shares):6.1%} ± {1.96 * stdev(shares) / sqrt(len(shares)):.1%}"
    print(f"{label:44}{len(played):6}  {held}  {sqrt(fmean(error**2 for error in errors)):5.2f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("specs", nargs="*", default=SPECS, help="small games with information states; four if none")
    parser.add_argument("--tournaments", type=int, default=120, help="of each game on shared deals")
    parser.add_argument("--fresh", type=int, default=30, help="of each game on fresh deals")
    arguments = parser.parse_args()
    print("The last column is the root mean square of the errors, in stated standard errors. It should be 1.")
    for remote, count in ((False, arguments.tournaments), (True, arguments.fresh)):
        kind, everything = "fresh" if remote else "shared", []
        for spec in arguments.specs if count else ():
            everything += (played := list(tournaments(spec, count, remote)))
            _report(f"{spec}, {kind}", played)
        if everything:
            _report(f"all, {kind}", everything)


if __name__ == "__main__":
    main()
