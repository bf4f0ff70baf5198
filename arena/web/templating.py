"""The templates, and how they write numbers, times and addresses."""

import re
from datetime import timedelta
from urllib.parse import quote, urlencode
from zoneinfo import ZoneInfo

from google.protobuf.timestamp_pb2 import Timestamp
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from arena import __version__
from arena.protocol.conditions import conditions_text
from arena.protocol.faults import cause_text, place_text
from arena.store.columns import now
from arena.web import charts

_UNITS = (("d", 86400), ("h", 3600), ("min", 60))


def url(*parts: object, **query: object) -> str:
    """Return a path on this site. Empty query values are left out."""
    path = "".join("/" + quote(str(part), safe=":,=") for part in parts)
    given = urlencode({name: value for name, value in query.items() if value}, safe=":,")
    return f"{path}?{given}" if given else path


def fixed(value: float, places: int = 1) -> str:
    return f"{value:z.{places}f}".replace("-", "−")


def signed(value: float, places: int = 3) -> str:
    return f"{value:+z.{places}f}".replace("-", "−")


def points(value: float) -> str:
    """Write one game's score, which is most often whole."""
    return f"{round(value, 2):+g}".replace("-", "−") if round(value, 2) else "0"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def duration(seconds: float) -> str:
    for unit, length in _UNITS:
        if seconds >= 1.5 * length:
            return f"{seconds / length:.0f} {unit}"
    return f"{max(seconds, 1):.0f} s"


def when(moment: Timestamp, zone: str = "UTC") -> str:
    local = moment.ToDatetime(ZoneInfo(zone or "UTC"))
    return f"{local.day} {local:%b %Y, %H:%M %Z}"


def from_now(moment: Timestamp) -> str:
    gap = moment.ToDatetime(ZoneInfo("UTC")) - now()
    length = duration(abs(gap).total_seconds())
    return f"in {length}" if gap > timedelta(0) else f"{length} ago"


def prose(text: str) -> Markup:
    """Escape a message, and set what it puts in backticks as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))


TEMPLATES = Environment(
    loader=PackageLoader("arena.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.filters |= {each.__name__: each for each in (fixed, signed, points, counted, duration, when, from_now, prose)}
TEMPLATES.filters |= {"zip": zip, "conditions": conditions_text, "cause": cause_text}
TEMPLATES.globals |= {"url": url, "charts": charts, "place_text": place_text, "release": __version__}
