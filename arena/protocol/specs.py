"""How a client names a variant to the server."""

from pathlib import Path

from arena.games.variant_files import load_variant


def spec_to_send(variant: str | Path) -> str:
    """Return a TOML file's spec, since the server cannot read the file. Anything else is the server's to resolve."""
    text = str(variant)
    return load_variant(text).variant.spec if text.lower().endswith(".toml") else text
