"""`arena tournament export` and `arena tournament verify`."""

import re
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli.options import Id, client
from arena.cli.rendering.output import JsonFlag, note, print_json, progress_bar, replacing, say
from arena.games.errors import ArenaError

if TYPE_CHECKING:
    from arena.audit.verification import Report

_FORMAT_BY_ENDING = {".csv": "csv", ".jsonl": "records", ".ndjson": "records"}


def export(
    tournament_id: Id,
    format: Annotated[
        str,
        typer.Option(help="csv (standings), json (for `verify`) or records. [default: by the file's ending, or json]"),
    ] = "",
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="[default: standard output]")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="The same as --format json.")] = False,
) -> None:
    """Save a tournament's standings, its games, or all that an audit needs."""
    if as_json and format.lower() not in ("", "json"):
        raise ArenaError(f"--json and --format {format} ask for different things. Give one of them.")
    ending = output.suffix.lower() if output and not as_json else ""
    format = format or _FORMAT_BY_ENDING.get(ending, "json")
    with client() as arena:
        if output is None or str(output) in ("-", "/dev/stdout"):
            arena.export(tournament_id, sys.stdout.buffer, format)
            return
        with replacing(output) as into:
            arena.export(tournament_id, into, format)
    note(f"Wrote {output}.")


def verify(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A JSON export; - reads stdin.")],
    key_hash: Annotated[
        str | None, typer.Option(metavar="HEX", help="The key hash that was published when the tournament began.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Deal, replay and score an exported tournament again, with no server. Exits 1 if anything differs."""
    from arena.audit import verification
    from arena.audit.reading import read_export

    published = None if key_hash is None else key_hash.strip().lower()
    if published is not None and not re.fullmatch("[0-9a-f]{64}", published):
        raise ArenaError("--key-hash takes 64 hexadecimal digits, as `arena tournament show ID` prints them.")
    with progress_bar("Verifying") as advance:
        report = verification.verify(read_export(Path("/dev/stdin") if str(file) == "-" else file), published, advance)
    if as_json:
        print_json({"ok": not report.problems, **asdict(report)})
    elif not report.problems:
        _confirm(report, published is not None)
    else:
        say(f"Tournament {report.tournament} does not verify:")
        for problem in report.problems:
            say(f"  {problem}")
        if len(report.problems) == verification.MOST_PROBLEMS:
            say("  Checking stopped here; there may be more.")
    if report.problems:
        raise typer.Exit(1)


def _confirm(report: "Report", hash_given: bool) -> None:
    matches = ", ".join(f"{count:,} {status}" for status, count in sorted(report.matches.items())) or "none"
    say(f"Tournament {report.tournament} ({report.variant}) is verified.")
    say(f"  Matches:  {matches}")
    say(f"  Replayed: {report.games:,} games, {report.actions:,} actions")
    say(f"  Key hash: {report.key_hash} ({'as published' if hash_given else 'compare it with the published one'})")
    say(f"  Digest:   {report.digest}")
