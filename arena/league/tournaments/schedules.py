"""Tournaments that start by the clock. The table is the schedule, so any number of schedulers can read it."""

from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from itertools import islice
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError
from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.games.deals import new_key
from arena.games.errors import ArenaError, unknown
from arena.league.ladders.conditions import conditions_of
from arena.league.lookup import find_by_id
from arena.league.names import label
from arena.league.tournaments.lifecycle import checked_plan
from arena.protocol.v1 import league_pb2 as pb
from arena.store.models import Schedule, Status, Tournament


def add(session: Session, request: pb.AddScheduleRequest, now: datetime) -> Schedule:
    if bool(request.cron) == bool(request.at):
        raise ArenaError('Give either --cron "0 3 * * *" to repeat, or --at "2030-06-01 18:00" for one run.')
    if request.plan.HasField("seed"):
        raise ArenaError("A scheduled tournament takes no seed: every run would have the same deals.")
    zone, cron = _zone(request.timezone or "UTC"), label("cron expression", request.cron)
    first = _first_run(cron, zone, now) if cron else _moment(request.at, zone, now)
    schedule = Schedule(**checked_plan(session, request.plan, []), cron=cron, timezone=zone.key, next_run_at=first)
    session.add(schedule)
    session.flush()
    return schedule


def find_schedule(session: Session, schedule_id: int) -> Schedule:
    return find_by_id(session, Schedule, schedule_id, "`arena schedule list` shows them all.")


def _zone(name: str) -> ZoneInfo:
    zones = {zone.lower(): zone for zone in available_timezones()}
    if name.strip().lower() not in zones:
        raise ArenaError(unknown("time zone", name, zones.values()))
    return ZoneInfo(zones[name.strip().lower()])


def _runs(cron: str, zone: ZoneInfo, after: datetime) -> Iterator[datetime]:
    """Find run times as cron does: a skipped time runs just after the clocks change, and a repeated one once."""
    # Counting from a day before lets cronsim see a change of the clocks from its beginning.
    runs = (run.astimezone(UTC) for run in CronSim(cron, (after - timedelta(days=1)).astimezone(zone)))
    return (run for run in runs if run > after)


def _first_run(cron: str, zone: ZoneInfo, now: datetime) -> datetime:
    try:
        if len(cron.split()) != 5:
            raise CronSimError("it needs five fields")
        return next(_runs(cron, zone, now))
    except (CronSimError, StopIteration) as error:
        raise ArenaError(
            f"{cron!r} is not a cron expression that can run ({str(error) or 'no date fits'}). "
            'The fields are minute, hour, day, month and weekday, as in "0 3 * * *".'
        ) from None


def _moment(text: str, zone: ZoneInfo, now: datetime) -> datetime:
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
    if moment <= now:
        raise ArenaError(f"{text} has passed: it is now {now.astimezone(zone):%Y-%m-%d %H:%M} in {zone.key}.")
    return moment


def next_runs(schedule: Schedule, count: int) -> list[datetime]:
    if schedule.next_run_at is None:
        return []
    later = _runs(schedule.cron, ZoneInfo(schedule.timezone), schedule.next_run_at) if schedule.cron else ()
    return [schedule.next_run_at, *islice(later, count - 1)]


def due(session: Session, now: datetime) -> list[Schedule]:
    """Return the schedules whose time has come. A run whose predecessor is still going waits for it."""
    reached = session.scalars(select(Schedule).where(Schedule.next_run_at <= now).order_by(Schedule.next_run_at))
    return [schedule for schedule in reached if not schedule.last_tournament or schedule.last_tournament.ended]


def passed_deadlines(session: Session) -> list[datetime]:
    """Return the deadlines that have passed for tournaments whose entrants are not yet fixed."""
    waiting = session.scalars(select(Tournament.created_at).where(Tournament.status == Status.WAITING))
    return [*waiting, *(each.next_run_at for each in due(session, datetime.now(UTC)) if each.next_run_at)]


def fire(session: Session, schedule_id: int, now: datetime) -> bool:
    """Create the tournament and move the schedule on in one transaction. Missed runs become this one."""
    schedule = next((schedule for schedule in due(session, now) if schedule.id == schedule_id), None)
    if schedule is None:
        return False
    if not schedule.paused:
        schedule.last_tournament = Tournament(
            ladder=schedule.ladder,
            name=schedule.name,
            rounds=schedule.rounds,
            deals=schedule.deals,
            rated=schedule.rated,
            chosen=schedule.chosen,
            key=new_key(),
            conditions=conditions_of(session, schedule.ladder).to_dict(),
            # A deadline holds even if the arena was down at the time.
            created_at=now if schedule.cron else schedule.next_run_at,
        )
    following = _runs(schedule.cron, ZoneInfo(schedule.timezone), now) if schedule.cron else iter(())
    schedule.next_run_at = next(following, None)
    return True
