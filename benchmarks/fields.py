"""Whole round robins of 8, 60 and 200 hosted bots, and `arena play`, beside commit cb8cd8a in the same run.

Each is the default round of `sheepshead` on two workers, timed from the request until the client sees `finished`, so
it counts process starts, the sandbox, storing and rating. Both releases are installed alike, and compiled. The first
needs about half an hour for 60 bots, so without --whole it is stopped early and its time is scaled from its progress.
"""

import argparse
import compileall
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import median
from typing import NamedTuple

import psutil

from benchmarks.referee import ANY_ACTION
from tests.compatibility.releases import ROOT, OldCode, SourceInstall
from tests.harness import Arena, Shell, write_bot

FIRST_RELEASE = "cb8cd8a"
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


class Round(NamedTuple):
    matches: int
    seconds: float
    share_played: float
    peak_mb: float
    expected_seconds: float | None

    @property
    def a_match(self) -> float:
        return self.seconds / self.matches

    def __str__(self) -> str:
        scaled = f" (scaled from {self.share_played:.1%})" if self.share_played < 1 else ""
        expected = f"; --dry-run said {self.expected_seconds:,.0f} s" if self.expected_seconds else ""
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
        self.program, self._estimates = release.program, release.name != FIRST_RELEASE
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

    def play_round(self, bots: list[str], most_seconds: float = float("inf")) -> Round:
        expected = self.admin.estimate_tournament(SPEC, bots=bots).seconds if self._estimates else None
        started = time.perf_counter()
        tournament, peak, sample_at = self.admin.start_tournament(SPEC, bots=bots), 0.0, 2.0
        while (seconds := time.perf_counter() - started) < most_seconds and tournament.status != "finished":
            if seconds > sample_at:
                peak, sample_at = max(peak, tree_mb(self)), seconds + min(seconds, MEMORY_SAMPLE_SECONDS)
            time.sleep(min(0.1 + seconds / 200, 2))
            tournament = self.admin.tournaments(limit=1)[0]
        if tournament.status != "finished":
            self.admin.cancel_tournament(tournament.id)
        if tournament.matches_failed or any(row.faults for row in self.admin.tournament(tournament.id).standings):
            raise SystemExit("The tournament had failures or faults.")
        return Round(tournament.matches_total, seconds / tournament.progress, tournament.progress, peak, expected)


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


def compare_rounds(first: Release, today: Release, sizes: list[int], most_seconds: float) -> None:
    with course(first) as old, course(today) as new:
        # The round of 8 is short, so it is the median of three. The releases take turns, as a machine's speed drifts.
        runs = [(old.play_round(old.bots(8)), new.play_round(new.bots(8))) for _ in range(3)]
        then, small = (sorted(rounds)[1] for rounds in zip(*runs, strict=True))
        report(8, then, small, small)
        for size in sizes:
            report(
                size,
                old.play_round(old.bots(size), most_seconds) if size <= 60 else None,
                new.play_round(new.bots(size)),
                small,
            )


def report(size: int, then: Round | None, now: Round, small: Round) -> None:
    print(f"{size} bots\n  today    {now}\n           a match costs {now.a_match / small.a_match:.2f}× one of 8 bots")
    if then:
        print(f"  {FIRST_RELEASE}  {then}\n           today is {then.seconds / now.seconds:.1f}× as fast")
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
    parser.add_argument("--whole", action="store_true", help="let cb8cd8a finish its round of 60")
    options = parser.parse_args()
    cases = options.cases or CASES[:3]
    if unknown := set(cases) - set(CASES):
        parser.error(f"no such case: {min(unknown)}")
    with tempfile.TemporaryDirectory() as scratch:
        first = compiled(FIRST_RELEASE, OldCode(FIRST_RELEASE, Path(scratch)))
        today = compiled("today", SourceInstall(ROOT, Path(scratch, "today")))
        if "play" in cases:
            compare_play(first, today)
        if "slow" in cases:
            measure_waits(today)
        if sizes := {int(case) for case in cases if case.isdigit()}:
            compare_rounds(first, today, sorted(sizes - {8}), float("inf") if options.whole else 90)
        if "heavy" in cases:
            with course(today, HEAVY) as arena:
                print(f"60 bots that import numpy and load for 3 s\n  today    {arena.play_round(arena.bots(60))}")


if __name__ == "__main__":
    main()
