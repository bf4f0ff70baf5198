"""Words the state of a ladder, and comparisons of bots and versions, for the CLI and the site."""

from arena.protocol.v1 import league_pb2 as pb

_OF_VERSIONS = {
    "better": "v{version} is better than v{other}",
    "worse": "v{version} is worse than v{other}",
    "same": "v{version} is as good as v{other}",
}


def comparison_text(comparison: pb.VersionComparison) -> str:
    wording = _OF_VERSIONS.get(comparison.verdict, "v{version} and v{other} are too close to call")
    return wording.format(version=comparison.version, other=comparison.other)


def gap_text(gap: pb.HeadToHead) -> str:
    """Say where the bot stands against the opponent."""
    return "ahead" if gap.low > 0 else "behind" if gap.high < 0 else "too close to call"


def matchmaking_text(ladder: pb.Ladder) -> str:
    """Say whether the ladder is still moving by itself. Return nothing if matchmaking is off."""
    budget = f"its budget of up to {ladder.matchmaking_budget:,} matches"
    return {
        "playing": f"Idle workers are playing on, until each version's place is settled or it has spent {budget}.",
        "resting": f"The ladder is resting: each version's place is settled, or it has spent {budget}. "
        "Remote bots, and those that keep forfeiting or asked for no placement, wait for a tournament.",
        "waiting": "Idle workers play on once no tournament is running or paused.",
    }.get(ladder.matchmaking, "")


def short_commit(commit: str) -> str:
    full, dash, state = commit.partition("-")
    return full[:10] + dash + state
