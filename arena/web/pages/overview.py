"""The home page, and the organiser's view of the work in hand."""

from fastapi.responses import HTMLResponse
from sqlalchemy.orm import Session

from arena.league.reports.ladders import list_ladders
from arena.league.reports.server import get_queue, get_server
from arena.league.reports.tournaments import list_schedules, list_tournaments
from arena.protocol.v1 import league_pb2 as pb
from arena.web.context import Router, WithContext
from arena.web.downloads import WHEEL
from arena.web.pages.ladders import ladder_names, summary_of

router = Router()


def _agenda(session: Session, most: int) -> dict[str, object]:
    unfinished = pb.ListTournamentsRequest(unfinished_only=True, with_placements=True, limit=most)
    schedules = list_schedules(session, pb.ListSchedulesRequest()).schedules
    return {
        "running": list_tournaments(session, unfinished),
        "schedules": [schedule for schedule in schedules if schedule.next_runs][:most],
        "names": ladder_names(session),
    }


@router.reads("/")
def home(context: WithContext) -> HTMLResponse:
    with context.read() as session:
        ladders = list_ladders(session, pb.ListLaddersRequest(leaders=5)).ladders
        recent = list_tournaments(session, pb.ListTournamentsRequest(limit=20)).tournaments
        finished = [tournament for tournament in recent if tournament.status == "finished"][:4]
        agenda = _agenda(session, most=4)
    return context.page(
        "home.html", 200, ladders=ladders, finished=finished, wheel=WHEEL, summary_of=summary_of, **agenda
    )


@router.reads("/queue")
def queue(context: WithContext) -> HTMLResponse:
    with context.read() as session:
        work, server = get_queue(session, pb.GetQueueRequest()), get_server(session, context.site.info)
        return context.page("queue.html", 200, queue=work, server=server, **_agenda(session, most=50))
