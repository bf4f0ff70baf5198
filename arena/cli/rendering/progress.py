"""Shows the progress of long work on stderr."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from arena.cli.rendering.output import note, printable

_LINE_SECONDS = 3.0


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float, float], None]]:
    """Yield a function of (done, total) that moves a bar on stderr, if that is a terminal."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
    with Progress(*columns, TimeRemainingColumn(), console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(printable(label), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total or None)


@contextmanager
def status_line(first: str) -> Iterator[Callable[[str], None]]:
    """Yield a function that shows a status. A terminal's one line changes; elsewhere one is added now and then."""
    if sys.stderr.isatty():
        with Console(stderr=True, highlight=False).status(first) as status:
            yield status.update
        return
    note(first)
    shown_at = time.monotonic()

    def show(text: str) -> None:
        nonlocal shown_at
        if time.monotonic() - shown_at >= _LINE_SECONDS:
            shown_at = time.monotonic()
            note(text)

    yield show
