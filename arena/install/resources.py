"""Folders that sit at the top of the repository and travel inside the wheel."""

from pathlib import Path

BUNDLED = ("protos", "examples", "sdk/javascript", "sdk/starters")


def resource(relative: str) -> Path:
    """Return a file or folder under one of BUNDLED, in a checkout or an installation alike."""
    package = Path(__file__).resolve().parents[1]
    installed = package / "_bundled"
    return (installed if installed.is_dir() else package.parent) / relative
