"""What a table's page does."""


def next_request(report):
    """Return the request that follows a report, taking the first legal action of a turn."""
    if report["turn"]:
        return {"do": "move", "seen": report["seen"], "action": next(iter(report["turn"]["actions"]))}
    return {"do": "compare" if report["scores"] else "wait", "seen": report["seen"]}
