"""Opens an address in the user's browser."""

import os
import sys
import webbrowser
from typing import Annotated

import typer

NoBrowser = Annotated[bool, typer.Option("--no-browser", help="Only print the address.")]


def open_in_browser(address: str) -> None:
    """Do nothing where there is no screen, as a text browser would take over the terminal."""
    has_screen = sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
    if has_screen:
        webbrowser.open(address)
