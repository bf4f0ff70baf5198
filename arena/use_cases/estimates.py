"""What a tournament would cost, and which rounds and deals fit a budget."""

from bisect import bisect_right
from collections.abc import Callable, Iterator

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from arena.games.errors import ArenaError
from arena.games.variants import installed_variant
from arena.league.callers import Caller
from arena.league.ladders.catalogue import ladder_of, playable_ladder, resolve_spec
from arena.league.leases import has_hosted_matches, has_leased_matches
from arena.league.tournaments.costs import Forecast
from arena.league.tournaments.deadlines import Deadlines
from arena.league.tournaments.eligibility import Eligibility, filler
from arena.league.tournaments.plans import MOST_MATCHES, most_deals
from arena.league.tournaments.round_robins import check_match_count, plan_tables
from arena.protocol.formatting import counted, duration
from arena.protocol.v1 import league_pb2 as pb
from arena.settings import Settings
from arena.store.columns import now
from arena.store.models import UNDONE, Kind, Status, Submission, Tournament
from arena.use_cases.tournament_plans import MOST_ROUNDS, checked_selection, checked_size

_COSTLIEST = 5


def estimate(session: Session, caller: Caller, request: pb.EstimateRequest, settings: Settings) -> pb.Estimate:
    """Return the estimate for the bots that would enter now. Nothing is changed."""
    plan, notes, contest_id = request.plan, list[str](), caller.contest_id
    variant = installed_variant(resolve_spec(session, contest_id, plan.variant, caller.organiser))
    if ladder_of(session, contest_id, variant.spec):
        playable_ladder(session, contest_id, variant.spec, False, notes)
    rounds, deals = checked_size(variant, plan)
    selection = checked_selection(session, caller, plan, variant, now())
    if (asked := selection.qualifier) and not session.get_one(Tournament, asked.tournament_id).ended:
        raise ArenaError(f"The cost depends on who qualifies, and tournament {asked.tournament_id} has not ended.")
    eligibility = Eligibility(session, Deadlines(session, contest_id, selection, now()), variant)
    entrants = [each.version for each in eligibility.entrants(settings, notes)]
    tables = plan_tables(entrants, filler(session, contest_id), variant, 1, notes)
    forecast = Forecast(session, variant, tables, settings)
    if plan.settle:
        notes.append("This is the most: it stops sooner if the places are settled.")
    if request.HasField("budget_seconds"):
        rounds, deals = _fit(forecast, plan, deals, most_deals(variant), request.budget_seconds)
    check_match_count(rounds, forecast.matches)

    elsewhere = forecast.remote_seconds(deals, rounds)
    work = {version: seconds + elsewhere[version] for version, seconds in forecast.work(deals, rounds).items()}
    if unseen := sum(version.kind == Kind.REMOTE and version.message_seconds is None for version in entrants):
        notes.append(f"It may take far longer: the pace of {counted(unseen, 'remote bot')} is not known yet.")
    costliest = [
        pb.BotCost(
            bot=version.bot.name,
            version=version.number,
            share=work[version] / sum(work.values()),
            milliseconds_a_decision=1000 * forecast.costs[version].seconds_a_decision,
            start_seconds=forecast.costs[version].start_seconds,
            memory_mb=forecast.costs[version].memory_mb,
        )
        for version in sorted(work, key=lambda version: (-work[version], version.bot.name))[:_COSTLIEST]
    ]
    return pb.Estimate(
        variant=variant.spec,
        entrants=len(entrants),
        rounds=rounds,
        deals=deals,
        matches=rounds * forecast.matches,
        seconds=forecast.seconds(deals, rounds),
        workers=forecast.workers,
        costliest=costliest,
        bots=[f"{version.bot.name}@{version.number}" for version in entrants],
        notes=[*notes, *_other_work(session)],
    )


def _fit(
    forecast: Forecast, plan: pb.TournamentPlan, usual_deals: int, deal_limit: int, budget: float
) -> tuple[int, int]:
    """Return the rounds and deals that fit. The plan's own are kept, and matches shorten only if they must."""
    if plan.rounds and plan.deals:
        raise ArenaError("A budget chooses the rounds or the deals, so give at most one of them.")

    def most(limit: int, seconds: Callable[[int], float]) -> int:
        return bisect_right(range(1, limit + 1), budget, key=seconds) if budget > 0 else 0

    round_limit = min(MOST_ROUNDS, MOST_MATCHES // forecast.matches)
    if not plan.rounds and (rounds := most(round_limit, lambda rounds: forecast.seconds(usual_deals, rounds))):
        return rounds, usual_deals
    rounds = plan.rounds or 1
    if not plan.deals and (deals := most(deal_limit, lambda deals: forecast.seconds(deals, rounds))):
        return rounds, deals
    least = forecast.seconds(plan.deals or 1, rounds)
    raise ArenaError(
        f"The budget is too small: {counted(rounds, 'round')} of {counted(plan.deals or 1, 'deal')} a match would take "
        f"{duration(least)}. Raise it, add workers, or leave out the bots that a dry run lists as the costliest."
    )


def _other_work(session: Session) -> Iterator[str]:
    is_running = Tournament.status == Status.RUNNING, ~Tournament.paused
    has_work = has_hosted_matches() | has_leased_matches(remote=True)
    if running := session.scalar(select(func.count(Tournament.id)).where(*is_running, has_work)):
        yield f"Not counted: {counted(running, 'running tournament')}, with which it would share the workers."
    if uploads := session.scalar(select(func.count()).where(Submission.status.in_(UNDONE))):
        yield f"Not counted: {counted(uploads, 'upload')} awaiting validation."
