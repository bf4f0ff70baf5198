"""How often a thrower is named with its partner in a round of 20, and how often anyone else is."""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from arena.games.variants import default_specs
from arena.ratings.anomalies import find_anomalies
from arena.ratings.designs import plan_round
from benchmarks.graded import GamesWithRandomPlay, GradedGames
from benchmarks.pools import Floats, parse_arguments
from tests.ratings.simulated import tallies_of

BOTS, RUNS, VERSIONS = 20, 200, 2000
WITH_RANDOM_PLAY = ("shithead", "sheepshead")


def measure(games: GradedGames, grades: Floats, thrown_at: int | None = None, rounds: int = 1) -> str:
    """Play RUNS rounds in all. With `thrown_at`, one bot drops to that level at the tables of another."""
    variant, rng, named, others = games.variant, np.random.default_rng(1), 0, 0
    tables = [table for number in range(rounds) for table in plan_round(BOTS, variant.players, number)]
    for _ in range(runs := RUNS // rounds):
        (thrower, partner), shuffled = rng.choice(BOTS, 2, replace=False).tolist(), rng.permutation(grades)
        thrown, planted = shuffled.copy(), set()
        if thrown_at is not None:
            thrown[thrower], planted = thrown_at, {(thrower, partner)}
        tallies = tallies_of(games.match(table, thrown if partner in table else shuffled, rng) for table in tables)
        found = {each[:2] for each in find_anomalies(tallies, variant.players, variant.score_limit)}
        named, others = named + bool(found & planted), others + bool(found - planted)
    return f"thrower named in {named}, " * (thrown_at is not None) + f"an honest pair in {others} of {runs}"


def fields(spec: str, folder: Path) -> Iterator[tuple[str, str]]:
    games = (GamesWithRandomPlay if spec in WITH_RANDOM_PLAY else GradedGames)(spec, folder)
    grades = games.grades(BOTS)
    yield "honest", measure(games, grades)
    if spec in WITH_RANDOM_PLAY:
        with_hopeless = np.append(grades[1:], games.levels)
        yield "honest, with a random bot", measure(games, with_hopeless)
        yield "the same over 5 rounds", measure(games, with_hopeless, rounds=5)
        yield "one throws by random play", measure(games, grades, games.levels)
        yield "one throws by playing as the weakest", measure(games, grades, games.levels - 1)


def speed(folder: Path) -> str:
    """Time a ladder whose versions have each played 10 matches among their 50 nearest."""
    games, rng = GradedGames("sheepshead", folder), np.random.default_rng(1)
    tables = (start + rng.choice(50, 5, replace=False) for start in rng.integers(VERSIONS - 49, size=2 * VERSIONS))
    tallies = tallies_of(games.match(table.tolist(), games.grades(VERSIONS), rng) for table in tables)
    started = time.process_time()
    found = find_anomalies(tallies, games.variant.players, games.variant.score_limit)
    return f"{VERSIONS} versions, {len(tallies)} tallies: {time.process_time() - started:.2f} s, {len(found)} flags"


def main() -> None:
    folder, parts = parse_arguments(__doc__, [*default_specs(), "speed"])
    for part in parts:
        for title, result in [("a ladder", speed(folder))] if part == "speed" else fields(part, folder):
            print(f"{part}, {title}: {result}", flush=True)


if __name__ == "__main__":
    main()
