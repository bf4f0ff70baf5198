"""Does `arena review` name a planted flaw's phase first, and find nothing in house:expert?"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from arena.games.variants import default_specs
from benchmarks import flawed_bot

PLANTED = {
    "sheepshead": ("never picks", "buries its strongest", "leads its weakest"),
    "sheepshead-bid": ("always names diamonds", "picks by lot"),
    "shithead": ("lays its worst face up", "sheds one card at a time"),
    "shithead-trumps": ("swaps at random", "leads its best"),
    "dogfight": ("lays its lowest face up",),
}


def reviewed(spec: str, bot: str, options: list[str]) -> dict:
    """Run the command, print a line on its review, and return that."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    with tempfile.TemporaryDirectory() as scratch:
        command = ["arena", "review", spec, bot, "--json", "--save", str(Path(scratch, "games.jsonl")), *options]
        done = subprocess.run([sys.executable, "-m", *command], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    review, seconds = json.loads(done.stdout), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    rows = [f"{row['phase']} {row['loss']:+.3f} ± {row['high'] - row['loss']:.3f}" for row in review["phases"][:2]]
    print(
        f"{spec}, {bot.rpartition('=')[2]}: {'; '.join(rows)}; all {review['loss']:+.3f}; found {review['found']}, "
        f"{len(review['decisions'])} listed; {review['judged']} decisions of {review['deals']} deals, "
        f"{review['games_at_fault']} games at fault, {seconds:.0f} CPU-seconds",
        flush=True,
    )
    return review


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to `arena review`.")
    parser.add_argument("--seed", default="planted")
    parser.add_argument("--spec", action="append", choices=default_specs())
    given, options = parser.parse_known_args()
    options += ["--seed", given.seed]
    right, clean = [], []
    for spec in given.spec or PLANTED:
        for flaw in PLANTED[spec]:
            first = reviewed(spec, f"{flawed_bot.__file__}:flaw={flaw}", options)["phases"][0]
            right.append(first["phase"] == flawed_bot.FLAWS[flaw][0])
        control = reviewed(spec, "house:expert", options)
        clean.append(not control["found"] and not control["decisions"])
    print(f"The right phase is first for {sum(right)} of {len(right)} flaws (target: 9 of 10).")
    print(f"Nothing is found in house:expert in {sum(clean)} of {len(clean)} games (target: all).")


if __name__ == "__main__":
    main()
