"""Packs a folder for the site, as `python -m arena_sdk._pack_folder FOLDER ZIP`. Prints any error, and the notes."""

import json
import shutil
import sys
from pathlib import Path

from arena.games.errors import ArenaError
from arena_sdk._left_behind import left_behind_notes
from arena_sdk.packing import pack

__all__: list[str] = []

if __name__ == "__main__":
    try:
        with pack(Path(sys.argv[1])) as upload:
            shutil.move(upload.path, sys.argv[2])
        print(json.dumps(["", left_behind_notes(Path(sys.argv[1]))]))
    except ArenaError as error:
        print(json.dumps([str(error), []]))
