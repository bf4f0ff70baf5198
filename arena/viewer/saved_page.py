"""A replay as one HTML file that holds its own scripts, styles and games."""

import gzip
import json
import re
from base64 import b64encode

from arena.viewer.pages import STATIC, page
from arena.viewer.views import view_of
from arena.viewer.watching import RecordViewer

_POLICY = "default-src 'none'; script-src 'unsafe-inline' data:; style-src 'unsafe-inline'; base-uri 'none'"
_IMPORT = re.compile(r'from "\./([\w-]+\.js)"')


def saved_page(viewer: RecordViewer, number: int) -> str:
    """Return a game and its neighbours with the same cards, each in every view."""
    views = {}
    for rotation in viewer.rotations(number, page=""):
        game = viewer.game(rotation.key)
        for seat in (None, *range(game.variant.players)):
            address = rotation.frames if seat is None else f"{rotation.frames}&seat={seat}"
            views[address] = b64encode(gzip.compress(json.dumps(view_of(game, seat)).encode(), mtime=0)).decode()
    styles = "".join((STATIC / name).read_text(encoding="utf-8") for name in ("page.css", "replay.css"))
    head = f"""<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<style>{styles}</style>
<script type="application/json" id="saved-views">{json.dumps(views)}</script>
<script type="importmap">{json.dumps({"imports": _modules("replay.js")})}</script>
<script type="module">import "replay.js";</script>"""
    return page(viewer.title, head, viewer.replay_body(number, page=""))


def _modules(name: str) -> dict[str, str]:
    """Return a script and all that it imports as data addresses. Those have no folder, so imports go by bare name."""
    source = (STATIC / name).read_text(encoding="utf-8")
    bare = _IMPORT.sub(r'from "\1"', source)
    modules = {name: "data:text/javascript;charset=utf-8;base64," + b64encode(bare.encode()).decode()}
    for imported in _IMPORT.findall(source):
        modules |= _modules(imported)
    return modules
