"""A whole tournament of 8 hosted bots through Celery: its speed, storage and memory, then ten times as much.

The clock runs from the request until the client sees `finished`, so it counts process starts, the sandbox,
storing and rating. Memory is each process's peak resident size, as the kernel records it.
"""

import argparse
import re
import sqlite3
import tempfile
import time
from contextlib import closing
from pathlib import Path

from benchmarks.referee import ANY_ACTION, one_game_rate
from tests.harness import Arena, write_bot

BOTS, DEALS = 8, 36
HANDS_A_ROUND = 56 * DEALS * 5 * 5
"""Tables × deals × rotations × hands."""
SPEED_TARGET, BYTES_TARGET, MEMORY_TARGET_MB = 10, 150, 300


def totals(arena: Arena) -> tuple[int, int]:
    """Return the decisions made so far, and the size of the database with all its tables and indexes."""
    with closing(sqlite3.connect(arena.home / "arena.db")) as database:
        return database.execute(
            "SELECT (SELECT total(decisions) FROM match_seats), page_count * page_size"
            " FROM pragma_page_count, pragma_page_size"
        ).fetchone()


def peak_mb(arena: Arena, module: str) -> float:
    statuses = (Path(f"/proc/{child.pid}/status").read_text() for child in arena.children(module))
    return max(int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) for status in statuses) / 1024


def measure(arena: Arena, bots: list[str], rounds: int, baseline: float) -> None:
    before, started = totals(arena), time.perf_counter()
    finished = arena.admin.start_tournament("sheepshead", bots=bots, rounds=rounds, deals=DEALS, wait=True)
    seconds = time.perf_counter() - started
    if finished.matches_failed or any(row.faults for row in finished.standings):
        raise SystemExit("The tournament had failures or faults.")
    decisions, size = (after - earlier for after, earlier in zip(totals(arena), before, strict=True))
    hands, rate = rounds * HANDS_A_ROUND, decisions / seconds
    print(f"{hands:,} hands in {finished.matches_total} matches took {seconds:.1f} s")
    print(f"  speed    {rate:,.0f} decisions/s, {rate / baseline:.1f}× one game in flight (target {SPEED_TARGET}×)")
    print(f"  storage  {size / hands:.0f} bytes a hand (target {BYTES_TARGET})")
    server, worker = peak_mb(arena, "arena.server"), peak_mb(arena, "arena_workers.worker")
    print(f"  memory   server {server:.0f} MB, largest worker {worker:.0f} MB (target {MEMORY_TARGET_MB})", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--larger", type=int, default=10, help="the second tournament's size; 0 leaves it out")
    larger = parser.parse_args().larger
    baseline = one_game_rate()
    print(f"One game in flight: {baseline:,.0f} decisions/s")
    with tempfile.TemporaryDirectory() as scratch, Arena(Path(scratch, "home"), workers=2) as arena:
        sources = [write_bot(scratch, f"bot{number}", ANY_ACTION, f"# {number}") for number in range(BOTS)]
        bots = [arena.admin.submit(source, variants=["sheepshead"], wait=True).bot for source in sources]
        measure(arena, bots, 1, baseline)
        if larger:
            measure(arena, bots, larger, baseline)


if __name__ == "__main__":
    main()
