"""Round robins of 8, 60 and 200 hosted bots, and `arena play`, beside commit abce954 in the same run.

Each is the default round of `sheepshead` on two workers, timed from the request until the client sees `finished`, so
it counts process starts, the sandbox, storing and rating. Both releases are installed alike, compiled, and given copies
of one home. Without --whole, both stop a round of 200 after a fifth of its games, and the times are estimates.
"""

import argparse
import compileall
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from math import inf
from pathlib import Path
from statistics import median
from typing import NamedTuple

import psutil

from benchmarks.referee import ANY_ACTION
from tests.compatibility.releases import ROOT, OldCode, SourceInstall
from tests.harness import Arena, Shell, write_bot

BASELINE = "abce954"
CASES = ("play", "8", "60", "200", "heavy", "slow")
SPEC = "sheepshead"
HEAVY = "import numpy\nwhile time.process_time() < 3:\n    sum(range(10_000))"
"""Takes 3 s of CPU time to load."""
SLOW = f"""
seen.add(turn.game)
until = time.process_time() + 0.09 * (len(seen) > 8)
while time.process_time() < until:
    pass
{ANY_ACTION}"""
"""Is quick for the 8 games of its validation, and then uses nearly all its allowance."""
MEMORY_SAMPLE_SECONDS = 20
LARGE = 200
ONE_ROTATION = 0.2 - 1e-9
"""As a share of a round, allowing for rounding."""


class Round(NamedTuple):
    matches: int
    seconds: float
    share_played: float
    peak_mb: float
    expected_seconds: float

    @property
    def a_match(self) -> float:
        return self.seconds / self.matches

    def __str__(self) -> str:
        scaled = f" (scaled from {self.share_played:.1%})" if self.share_played < 1 else ""
        expected = f"; --dry-run said {self.expected_seconds:,.0f} s"
        size = f"{self.matches:,} matches in {self.seconds:,.1f} s{scaled}"
        return f"{size}, {self.a_match:.3f} s each; peak {self.peak_mb:,.0f} MB{expected}"


def tree_mb(arena: Arena) -> float:
    """Return the memory of the server, the workers, the sandboxes and the bots, with shared pages counted once."""
    root, total = psutil.Process(arena.process.pid), 0
    for process in (root, *root.children(recursive=True)):
        with suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total / 2**20


class Release(NamedTuple):
    name: str
    program: str


class Course(Arena):
    """An arena of either release, which submits bots as they are needed."""

    def __init__(self, folder: Path, release: Release, prelude: str, workers: int) -> None:
        super().__init__(folder / "home", workers)
        self.program = release.program
        self._folder, self._prelude = folder, prelude
        self._bots: list[str] = []

    def bots(self, count: int) -> list[str]:
        numbers = range(len(self._bots), count)
        sources = [write_bot(self._folder, f"bot{each}", ANY_ACTION, f"{self._prelude}\n# {each}") for each in numbers]
        for submission in [self.admin.submit(source, variants=[SPEC]) for source in sources]:
            verdict = self.admin.wait_for_submission(submission.id)
            if verdict.status != "active":
                raise SystemExit(f"{verdict.bot} did not pass: {verdict.error}")
            self._bots.append(verdict.bot)
        return self._bots[:count]

    def play_round(self, bots: list[str], most_share: float = inf) -> Round:
        """Play a round, or stop it at a share and scale its time.

        Games in flight do not count as progress, and thousands end together. So a round that is stopped at a share is
        scaled from the moment at which it looked quickest.
        """
        expected, quickest = self.admin.estimate_tournament(SPEC, bots=bots).seconds, inf
        started = time.perf_counter()
        tournament, peak, sample_at = self.admin.start_tournament(SPEC, bots=bots), 0.0, 2.0
        while tournament.status != "finished":
            seconds = time.perf_counter() - started
            if tournament.progress > most_share / 2:
                quickest = min(quickest, seconds / tournament.progress)
            if tournament.progress >= most_share:
                break
            if seconds > sample_at:
                peak, sample_at = max(peak, tree_mb(self)), seconds + min(seconds, MEMORY_SAMPLE_SECONDS)
            time.sleep(min(0.1 + seconds / 200, 2))
            tournament = self.admin.tournaments(limit=1)[0]
        seconds = time.perf_counter() - started
        if tournament.status != "finished":
            self.admin.cancel_tournament(tournament.id)
        if tournament.matches_failed or any(row.faults for row in self.admin.tournament(tournament.id).standings):
            raise SystemExit("The tournament had failures or faults.")
        whole = min(quickest, seconds / tournament.progress)
        return Round(tournament.matches_total, whole, tournament.progress, peak, expected)


@contextmanager
def course(release: Release, prelude: str = "", workers: int = 2) -> Iterator[Course]:
    with tempfile.TemporaryDirectory() as scratch, Course(Path(scratch), release, prelude, workers) as arena:
        yield arena


def play_seconds(release: Release, deals: int) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        shell = Shell(Path(scratch, "home"))
        shell.program = release.program
        bots = [write_bot(scratch, f"bot{number}", ANY_ACTION, f"# {number}") for number in range(5)]
        started = time.perf_counter()
        shell.run("play", SPEC, *bots, "--deals", deals, "--seed", 1)
        return time.perf_counter() - started


def compare_play(first: Release, today: Release) -> None:
    for deals in (9, 500):
        runs = [(play_seconds(first, deals), play_seconds(today, deals)) for _ in range(3)]
        then, now = map(median, zip(*runs, strict=True))
        print(f"arena play, {deals} deals: {then:.1f} s then, {now:.1f} s today, {then / now:.1f}×", flush=True)


def compare_rounds(first: Release, today: Release, sizes: list[int], whole: bool) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        then, now = Path(scratch, "then"), Path(scratch, "now")
        with Course(then, first, "", 2) as arena:
            bots = arena.bots(max(sizes))
        shutil.copytree(then, now)
        with Course(then, first, "", 2) as old, Course(now, today, "", 2) as new:
            for size in sizes:
                share = inf if whole or size < LARGE else ONE_ROTATION
                # The releases take turns, as a machine's speed drifts. A short round is the median of three.
                runs = [
                    [arena.play_round(bots[:size], most_share=share) for arena in (old, new)]
                    for _ in range(3 if size < LARGE else 1)
                ]
                report(size, *(sorted(rounds)[len(rounds) // 2] for rounds in zip(*runs, strict=True)))


def report(size: int, then: Round, now: Round) -> None:
    print(f"{size} bots\n  today    {now}\n  {BASELINE}  {then}")
    print(f"           today is {then.seconds / now.seconds:.2f}× as fast")
    if now.share_played < 1:
        print("           Both were stopped after one rotation's worth of games, with its starts and no rating.")
    sys.stdout.flush()


def measure_waits(release: Release) -> None:
    """Time uploads, 15 s apart, while one worker plays a round of 20 in which one bot has slowed down."""
    with course(release, workers=1) as arena, tempfile.TemporaryDirectory() as scratch:
        slow = arena.admin.submit(write_bot(scratch, "slow", SLOW, "seen = set()"), variants=[SPEC], wait=True)
        tournament, waits = arena.admin.start_tournament(SPEC, bots=[*arena.bots(19), slow.bot]), []
        for number in range(6):
            time.sleep(15)
            started = time.perf_counter()
            if arena.admin.submit(write_bot(scratch, f"new{number}", ANY_ACTION), wait=True).status != "active":
                raise SystemExit("An upload did not pass.")
            waits.append(time.perf_counter() - started)
        matches = arena.admin.matches(tournament=tournament.id)
        quick = [match.status for match in matches if all(each.bot != slow.bot for each in match.players)]
        print(f"One slow bot among 20: uploads took {min(waits):.1f} to {max(waits):.1f} s")
        print(f"  meanwhile {quick.count('finished')} of the {len(quick)} matches without it finished", flush=True)


def compiled(name: str, install: SourceInstall) -> Release:
    subprocess.run([install.python, install.source / "scripts/compile.py", "--require"], check=True)
    for package in ("arena", "sdk/python", "workers"):  # As pip does on installing.
        compileall.compile_dir(install.source / package, quiet=2)
    return Release(name, str(install.arena))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"of {', '.join(CASES)} [default: the first three]")
    parser.add_argument("--whole", action="store_true", help=f"let both releases finish their rounds of {LARGE}")
    options = parser.parse_args()
    cases = options.cases or CASES[:3]
    if unknown := set(cases) - set(CASES):
        parser.error(f"no such case: {min(unknown)}")
    with tempfile.TemporaryDirectory() as scratch:
        first = compiled(BASELINE, OldCode(BASELINE, Path(scratch)))
        today = compiled("today", SourceInstall(ROOT, Path(scratch, "today")))
        if "play" in cases:
            compare_play(first, today)
        if "slow" in cases:
            measure_waits(today)
        if sizes := {int(case) for case in cases if case.isdigit()}:
            compare_rounds(first, today, sorted(sizes), options.whole)
        if "heavy" in cases:
            with course(today, HEAVY) as arena:
                print(f"60 bots that import numpy and load for 3 s\n  today    {arena.play_round(arena.bots(60))}")


if __name__ == "__main__":
    main()
