"""What commands print: data on stdout, progress and notes on stderr, and users' text only as text."""

import json
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Annotated

import typer

from arena.games.errors import ArenaError

JsonFlag = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_NUMERIC = re.compile(r"[-+−\d.,%–…? ]*(to [-+−\d.]+|m?s)?")


def plain(text: str) -> str:
    """Replace the characters that a terminal would obey rather than show."""
    return _CONTROL.sub("\ufffd", text.replace("\r\n", "\n"))


def say(text: str = "") -> None:
    print(plain(text), flush=True)


def note(text: str) -> None:
    print(plain(text), file=sys.stderr, flush=True)


def print_json(data: object) -> None:
    print(json.dumps(data, indent=2), flush=True)


def print_table(title: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a table whose columns of figures are aligned to the right."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    cells = [[plain(str(cell)) for cell in row] for row in rows]
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    for index, heading in enumerate(columns):
        numeric = all(_NUMERIC.fullmatch(row[index]) for row in cells)
        table.add_column(Text(plain(heading)), justify="right" if numeric else "left", overflow="fold")
    for row in cells:
        table.add_row(*map(Text, row))
    # A pipe has no width to wrap at.
    console = Console(width=None if sys.stdout.isatty() else 240)
    if title:
        console.print(Text(plain(title), style="bold"))
    console.print(table)
    console.print()


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float, float], None]]:
    """Yield a function of (done, total) that moves a bar on stderr, if that is a terminal."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
    with Progress(*columns, TimeRemainingColumn(), console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(plain(label), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total or None)


def interval_text(low: float | None, high: float | None) -> str:
    return "" if low is None or high is None else f"{low:+.3f} to {high:+.3f}"


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Yield a file that takes the path's place only once it is whole."""
    if path.exists() and not path.is_file():  # A device or a pipe must be written to, never replaced.
        with path.open("wb") as file:
            yield file
        return
    target = Path(os.path.realpath(path))
    partial = target.with_name(f".{target.name}.{os.getpid()}.part")
    try:
        with partial.open("wb") as file:
            yield file
        partial.replace(target)
    except OSError as error:
        raise ArenaError(f"Cannot write {path}: {error.strerror}.") from None
    finally:
        partial.unlink(missing_ok=True)
