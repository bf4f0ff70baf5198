"""What the server and the site say of themselves."""

from arena.league.reports.server import Frontage
from arena.server.plan import Plan


def frontage_of(plan: Plan) -> Frontage:
    at = plan.listening
    return Frontage(at.web, at.grpc, at.grpc_origin.tls, plan.workers, at.grpc_url, bool(at.public_url))
