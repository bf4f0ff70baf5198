"""Prints rows as a table."""

import re
import sys
from collections.abc import Iterable, Mapping, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from arena.cli.rendering.output import printable
from arena.protocol.formatting import signed

_NUMERIC = re.compile(r"[-+−\d.,%–…? ]*(to [-+−\d.]+|m?s)?")


def print_table(title: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a table whose columns of figures are aligned to the right."""
    cells = [[printable(str(cell)) for cell in row] for row in rows]
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    for index, heading in enumerate(columns):
        numeric = all(_NUMERIC.fullmatch(row[index]) for row in cells)
        table.add_column(Text(printable(heading)), justify="right" if numeric else "left", overflow="fold")
    for row in cells:
        table.add_row(*map(Text, row))
    # A pipe has no width to wrap at.
    console = Console(width=None if sys.stdout.isatty() else 240)
    if title:
        console.print(Text(printable(title), style="bold"))
    console.print(table)
    console.print()


def print_cross_table(ranked: Sequence[str], leads: Mapping[tuple[str, str], float], most: int = 10) -> None:
    """Print the best bots' leads over each other. `leads` has each pair in one order."""
    names, both_ways = ranked[:most], {**leads, **{(other, bot): 0.0 - lead for (bot, other), lead in leads.items()}}
    rows = [
        (
            f"{number}. {bot}",
            *(signed(both_ways[bot, other], 2) if (bot, other) in both_ways else "" for other in names),
        )
        for number, bot in enumerate(names, 1)
    ]
    print_table("Lead in score over each opponent", ("Bot", *map(str, range(1, len(names) + 1))), rows)
