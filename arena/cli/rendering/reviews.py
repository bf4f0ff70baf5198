"""Saves and prints a review, for `arena review`, `arena compare` and `arena bot review`."""

import hashlib
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from arena.cli.rendering.output import note, replacing, say
from arena.cli.rendering.terminal import print_table
from arena.protocol.formatting import counted, interval, signed
from arena.protocol.home import arena_home
from arena.protocol.plain import to_plain
from arena.protocol.v1 import league_pb2 as pb

_HEADINGS = {"phases": "phase", "roles": "role", "situations": "situation"}
_LOG_LINES = 12


def records_of(review: pb.Review | None) -> list[str]:
    """Return the games of the listed decisions, each once."""
    return list(dict.fromkeys(each.record for each in review.decisions if each.record)) if review else []


def save_games(records: Sequence[str], path: Path | None) -> Path | None:
    """Write the records, and return the file, if there is one."""
    if not records:
        return None
    data = "".join(f"{record}\n" for record in records).encode()
    if path is None:
        # Named for its content, so that a command printed earlier never comes to mean another game.
        path = arena_home() / "reviews" / f"{hashlib.sha256(data).hexdigest()[:10]}.jsonl"
        arena_home().mkdir(mode=0o700, parents=True, exist_ok=True)
        path.parent.mkdir(exist_ok=True)
    with replacing(path) as file:
        file.write(data)
    return path


def turn_command(file: Path | None, bot: str, game: int, hand: int, action: int) -> str:
    paths = (f"./{path}" if path.startswith("-") else path for path in (str(file), bot))
    return f"arena replay turn {shlex.join(paths)} --game {game} --hand {hand} --action {action}"


def watch_command(file: Path | None) -> str:
    return f"arena watch {shlex.quote(f'./{file}' if str(file).startswith('-') else str(file))}"


def note_log(log: str) -> None:
    if lines := log.rstrip().splitlines()[-_LOG_LINES:]:
        note("\n    ".join(["  The last that it printed:", *lines]))


def review_as_json(review: pb.Review, file: Path | None, bot: str) -> dict[str, Any]:
    """Return a review with each decision's place in the file of `records_of`, instead of its record."""
    plain, records = to_plain(review), records_of(review)
    for decision in plain["decisions"]:
        record, hand, action = decision.pop("record"), decision["hand"], decision["action"]
        decision.update(match=decision["match"] or None, game=None, replay=None, command=None)
        if record:
            game = records.index(record) + 1
            replay = f"{watch_command(file)} --game {game} --hand {hand} --action {action}"
            decision.update(game=game, replay=replay, command=turn_command(file, bot, game, hand, action))
    return {
        **{key: [{name: row.pop("name"), **row} for row in plain[key]] for key, name in _HEADINGS.items()},
        **{key: plain[key] for key in ("decisions", "loss", "low", "high", "found", "weak_judge")},
        **{key: plain[key] for key in ("variant", "deals", "games", "judged")},
        "records": file and str(file),
    }


def print_review(name: str, review: Mapping[str, Any], headings: Sequence[str] = tuple(_HEADINGS)) -> None:
    total = f"{signed(review['loss'])} a game (95%: {interval(review['low'], review['high'])})"
    scope = f"{counted(review['judged'], 'decision')} in {counted(review['games'], 'game')}"
    say(f"house:expert judged {scope} by {name}. They cost {total}.")
    if review["weak_judge"]:
        say("This game has no strong judge. It plays each choice out at random, so a good bot may know better.")
    if not review["found"]:
        finding = "It made blunders, but no sum is sure" if review["decisions"] else "No weakness was found"
        say(f"{finding}: after {counted(review['deals'], 'deal')}, the cost of every phase and role may be nothing.")
    say()
    for key in filter(review.get, headings):
        rows = [
            (
                *(row[_HEADINGS[key]], signed(row["loss"]), interval(row["low"], row["high"]), f"{row['judged']:,}"),
                "loses" if row["low"] > 0 else "",
            )
            for row in review[key]
        ]
        print_table("", (_HEADINGS[key].capitalize(), "Cost a game", "95% interval", "Decisions", ""), rows)
    if review["decisions"]:
        _print_decisions(review["decisions"])


def _print_decisions(decisions: Sequence[Mapping[str, Any]]) -> None:
    say("The dearest decisions, and what each took from the game's expected score:")
    for number, each in enumerate(decisions, start=1):
        where = each["situation"] or each["phase"] + f" as {each['role']}" * bool(each["role"])
        cost = f"{each['loss']:.2f} ± {each['high'] - each['loss']:.2f}"
        say(f"{number:>2}. {cost}  {where}: it chose `{each['chose']}`, and `{each['better']}` was better")
        if each["replay"]:
            say(f"    {each['replay']}")
    if command := decisions[0]["command"]:
        say(f"To put the first to the bot again: {command}")
