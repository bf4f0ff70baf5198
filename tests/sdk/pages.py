"""Reads the code out of the project's pages."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]


def page(name):
    return (ROOT / name).read_text(encoding="utf-8")


def code_blocks(name):
    """Return each fenced block as (language, code), in order."""
    return re.findall(r"^```(\w*)\n(.*?)^```$", page(name), re.DOTALL | re.MULTILINE)
