"""`arena positions`: writes positions to check another implementation of the rules by."""

import json
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from arena.cli.options import LARGEST, Spec
from arena.cli.rendering.output import note, replacing
from arena.games.deals import new_key
from arena.games.variant_files import load_variant
from arena.protocol.formatting import counted
from arena_sdk.positions import chosen_positions


def positions(
    spec: Spec,
    file: Annotated[Path | None, typer.Argument(metavar="[FILE]", help="[default: standard output]")] = None,
    count: Annotated[int, typer.Option(min=1, max=LARGEST, help="How many positions to write.")] = 2000,
    seed: Annotated[str, typer.Option(help="The same seed and count give the same positions.")] = "1",
    _json: Annotated[bool, typer.Option("--json", hidden=True)] = False,
) -> None:
    """Write positions with their legal actions and outcomes as JSON lines, to test your own code for the rules."""
    variant, is_piped = load_variant(spec).variant, file is None or str(file) == "-"
    with nullcontext(sys.stdout.buffer) if file is None or is_piped else replacing(file) as output:
        for position in chosen_positions(variant, count, new_key(seed)):
            output.write(json.dumps(position, separators=(",", ":")).encode() + b"\n")
        output.flush()
    if not is_piped:
        note(f"Wrote {counted(count, 'position')} of {variant.spec} to {file}.")
