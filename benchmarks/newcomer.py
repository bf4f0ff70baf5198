"""How soon does a new bot find its place among 20, on a real server with two workers?

The 20 are hosted, and bot n plays 3.5·n% of its cards at random. They are left to settle, and then each newcomer is
submitted in turn, watched for two minutes from its upload, and retired.
"""

import argparse
import tempfile
import time
from pathlib import Path

from tests.harness import Arena, write_bot

BOTS, STEP = 20, 0.035
NEWCOMERS = (2.5, 9.5, 15.5)
"""Where among the 20 each belongs."""
WATCH_SECONDS, NEAR = 120, 2
NOISY = """
if turn.rng.random() < {share} and (plays := [action for action in turn.legal if action.kind == "play"]):
    return turn.rng.choice(plays)
return heuristic(turn.view, turn.legal, turn.rng)"""


def submit(arena: Arena, folder: Path, spec: str, name: str, place: float) -> None:
    arena.admin.submit(write_bot(folder, name, NOISY.format(share=STEP * place)), variants=[spec])


def watch(arena: Arena, folder: Path, spec: str, place: float) -> None:
    name, true_rank, started = f"new{place:.0f}", int(place) + 2, time.monotonic()
    submit(arena, folder, spec, name, place)
    rank, matches, last_far = 0, 0, 0.0
    while (seconds := time.monotonic() - started) < WATCH_SECONDS:
        entries = [entry for entry in arena.admin.ladder(spec) if entry.kind != "house"]
        rank, matches = next(((at, each.matches) for at, each in enumerate(entries, 1) if each.bot == name), (0, 0))
        if not rank or abs(rank - true_rank) > NEAR:
            last_far = seconds
        time.sleep(1)
    since = f"within {NEAR} places from {last_far + 1:.0f} s on" if last_far < WATCH_SECONDS - 2 else "MISSED"
    print(f"  true rank {true_rank}: rank {rank} after {matches} matches; {since}", flush=True)
    arena.admin.retire(name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--spec", default="sheepshead")
    parser.add_argument("--settle", type=float, default=300, help="the seconds for the 20 to settle")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        with Arena(folder / "home", workers=2, matchmaking="on", placement_matches=4) as arena:
            for place in range(BOTS):
                submit(arena, folder, options.spec, f"bot{place}", place)
            time.sleep(options.settle)
            entries = [entry for entry in arena.admin.ladder(options.spec) if entry.kind != "house"]
            print(f"{options.spec}, with each bot's matches:", *(f"{each.bot} ({each.matches})" for each in entries))
            for place in NEWCOMERS:
                watch(arena, folder, options.spec, place)


if __name__ == "__main__":
    main()
