"""The server, its queue and its users."""

from typing import NamedTuple

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from arena import __version__
from arena.hosting.sandbox.detection import detect_sandbox
from arena.league.jobs.workers import can_host_strangers, live_workers
from arena.protocol import PROTOCOL_VERSION
from arena.protocol.plain import timestamp
from arena.protocol.v1 import league_pb2 as pb
from arena.store.models import UNDONE, Match, Status, Submission, Token, Tournament, User


class ServerInfo(NamedTuple):
    """Where the server is to be found, and how many workers it was started with."""

    web: str
    grpc: str
    tls: bool = False
    workers: int = 0
    grpc_url: str = ""
    web_is_named: bool = False
    """Whether the organiser gave `web`, which then holds whatever address a visit seems to have come by."""


def get_server(session: Session, info: ServerInfo) -> pb.Server:
    workers = len(live_workers(session))
    return pb.Server(
        version=__version__,
        protocol_version=PROTOCOL_VERSION,
        web=info.web,
        grpc=info.grpc,
        tls=info.tls,
        grpc_url=info.grpc_url,
        sandbox=can_host_strangers(session) if workers else detect_sandbox().works,
        workers=workers,
        ready=workers >= info.workers,
    )


def get_queue(session: Session, _request: pb.GetQueueRequest) -> pb.Queue:
    running = select(Tournament.id).where(Tournament.status == Status.RUNNING)
    undone = select(Match.status, func.count()).where(Match.tournament_id.in_(running), Match.status.in_(UNDONE))
    matches = dict(session.execute(undone.group_by(Match.status)).all())
    return pb.Queue(
        validations_waiting=session.scalar(select(func.count()).where(Submission.status.in_(UNDONE))) or 0,
        matches_waiting=matches.get(Status.PENDING, 0),
        matches_running=matches.get(Status.RUNNING, 0),
        workers=[
            pb.Worker(id=worker.id, sandbox=worker.sandbox, job=worker.job, started_at=timestamp(worker.started_at))
            for worker in live_workers(session)
        ],
    )


def user_message(user: User, token: str | None = None, revoked: bool = False) -> pb.User:
    return pb.User(
        name=user.name, admin=user.admin, token=token, revoked=revoked, created_at=timestamp(user.created_at)
    )


def list_users(session: Session) -> pb.Users:
    with_tokens = set(session.scalars(select(Token.user_id)))
    users = session.scalars(select(User).order_by(User.folded_name))
    return pb.Users(users=[user_message(user, revoked=user.id not in with_tokens) for user in users])
