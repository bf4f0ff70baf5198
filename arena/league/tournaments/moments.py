"""Reading times and time zones as organisers type them."""

from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo, available_timezones

from arena.games.errors import ArenaError, unknown


def read_zone(name: str) -> ZoneInfo:
    if not name.strip():
        return ZoneInfo("UTC")
    zones = {zone.lower(): zone for zone in available_timezones()}
    if name.strip().lower() not in zones:
        raise ArenaError(unknown("time zone", name, zones.values()))
    return ZoneInfo(zones[name.strip().lower()])


def read_moment(text: str, zone: ZoneInfo) -> datetime:
    """Read a date or a time. A bare date is a deadline, so it means the end of that day."""
    try:
        try:
            given = datetime.combine(date.fromisoformat(text.strip()), datetime.min.time()) + timedelta(days=1)
        except ValueError:
            given = datetime.fromisoformat(text.strip().upper())
        moment = (given if given.tzinfo else given.replace(tzinfo=zone)).astimezone(UTC)
    except (ValueError, OverflowError):
        raise ArenaError(f"{text[:60]!r} is not a date and time. Write it as 2030-06-01 18:00.") from None
    if not given.tzinfo and given.replace(tzinfo=zone, fold=1).astimezone(UTC) != moment:
        raise ArenaError(
            f"The clocks in {zone.key} change around {given}. Add the offset that you mean, such as +02:00."
        )
    return moment
