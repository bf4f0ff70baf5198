"""Where today's answer rightly differs from the one that a release gave, and why."""

from copy import deepcopy

_CLOSED_LADDERS = ("/c/past/", "Tavern", "all_pass=leaster")
"""Words that mark the fixtures' closed ladders, in a question or a spec."""
_FROM_THE_MODEL = {"rank", "rating", "mu", "sigma", "score", "low", "high", "best_rank", "worst_rank", "trend"}
_FROM_THE_MODEL |= {"provisional", "too_close_to_next", "difference", "verdict"}


def is_still_asked(question):
    """`bot review` listed losses, which were never stored. It has a worker judge decisions instead."""
    return not question.startswith("bot review")


def reworded(question):
    """Return a release's question as it is asked today. A list of kinds has replaced `with_placements`."""
    return question.replace("with_placements=true", "kind=round-robin,placement")


def after_a_restore(answer):
    """Leave out what a restore changes: an unfinished tournament gets a new key, and a note that says so."""
    if isinstance(answer, list):
        return [after_a_restore(item) for item in answer]
    if not isinstance(answer, dict):
        return answer
    changed = ("key_hash", "notes") if "key_hash" in answer and not answer.get("key") else ()
    return {key: after_a_restore(value) for key, value in answer.items() if key not in changed}


def comparable(question, old, new):
    """Return the release's answer, corrected, and today's."""
    old = deepcopy(old)
    if isinstance(old, dict) and "records" in old and isinstance(old.get("bot"), dict):
        _correct_records(question, old, new)
    if isinstance(old, dict) and "cross_table" in old and old["status"] != "finished":
        _watched(old["cross_table"] + old.get("gaps", []), new["cross_table"] + new["gaps"])
    if question.endswith("/api/v1/bots"):
        # Every contest that is not archived has gained a house bot.
        added = [bot for bot in new["bots"] if bot["bot"] == "house:expert"]
        assert len(added) == (not question.startswith("/c/past/"))
        new["bots"] = [bot for bot in new["bots"] if bot not in added]
        new["total"] -= len(added)
    if question == "user list --all":
        old = [{key: value for key, value in user.items() if key != "contests"} for user in old]  # It was left empty.
    if question.endswith("ladder.csv"):
        # abce954 published owners' names that are email addresses.
        old = [row | {"owner": ""} if "@" in str(row["owner"]) else row for row in old]
        if _is_open(question):
            old, new = _rated_again(old, new)
    elif "/api/v1/ladders" in question:
        for then, now in zip(old.get("ladders", [old]), new.get("ladders", [new]), strict=True):
            if _is_open(question + then["variant"]):
                then["entries"], now["entries"] = _rated_again(then["entries"], now["entries"])
                then.pop("verdict", None)
                if "leaders=" in question:
                    del then["entries"]
    return old, new


def _is_open(words):
    return not any(mark in words for mark in _CLOSED_LADDERS)


def _rated_again(old, new):
    """Open ladders are rated again by scores. Their rows keep their keys, and all that no model decides."""
    old, new = (sorted(rows, key=lambda row: row.get("bot", "")) for rows in (old, new))
    rows = zip(old, new, strict=True)
    return [then | {key: now[key] for key in _FROM_THE_MODEL & then.keys()} for then, now in rows], new


def _watched(old, new):
    """Results that can be watched as they grow have wider intervals, which end at what the game can score."""
    for then, now in zip(old, new, strict=True):
        assert now["low"] <= max(then["low"], -2) and min(then["high"], 2) <= now["high"]
        then.update(low=now["low"], high=now["high"])


def _correct_records(question, old, new):
    """cb8cd8a dropped the head-to-head rows of inactive opponents, and gave a replaced version the others' history."""
    for then, now in zip(old["records"], new["records"], strict=True):
        if not any("opponent_gone" in row for row in then["head_to_head"]):
            now["head_to_head"] = [row for row in now["head_to_head"] if not row["opponent_gone"]]
        if old["version"] != old["bot"]["version"]:
            then["history"] = [point for point in then["history"] if point["version"] == old["version"]]
        if _is_open(question + then["variant"]):
            _watched(then["head_to_head"], now["head_to_head"])
            (then["entry"],), _ = _rated_again([then["entry"]], [now["entry"]])
            for key in {"history", "versions"} & then.keys():
                then[key], _ = _rated_again(then[key], now[key])


def corrected_access(access):
    for holder, seen in access.items():
        for contest in (each for each in seen.values() if isinstance(each, dict) and each["role"] != "organiser"):
            # abce954 showed everyone a version's message and commit, which are its author's own notes.
            contest["messages"] = [bot for bot in contest["messages"] if bot in contest["owns"]]
            # It also published the names that are email addresses.
            contest["owners"] |= {
                bot: "" for bot, owner in contest["owners"].items() if "@" in owner and owner != holder
            }
    return access
