"""Words for the tools that a server's workers have."""

from arena.protocol.v1 import league_pb2 as pb


def toolchains_text(server: pb.Server) -> str:
    """Return a line such as "cc 12.2.0, rustc 1.63.0 (on 1 of 2 workers)"."""
    if not server.toolchains_known:
        return "not known yet; workers list theirs a few seconds after they start"
    listed = [
        f"{each.name} {each.version}".strip()
        + f" (on {each.workers} of {server.workers} workers)" * (each.workers < server.workers)
        for each in server.toolchains
    ]
    return ", ".join(listed) or "none but Python"


def python_text(server: pb.Server) -> str:
    """Return a line such as "3.11.2 on Linux x86_64"."""
    return f"{' or '.join(server.pythons)} on {' or '.join(server.platforms)}" if server.pythons else "not known yet"
