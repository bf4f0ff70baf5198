"""Puts a question to an arena, and compares its answer with the one that a release gave.

A question is an address on the site, such as "/api/v1/bots", or a command, such as "user list".
Commands and addresses under /c/ are asked as the admin, and the other addresses as a visitor.
"""

import csv
import io
import json
import math
import shlex
from urllib.request import ProxyHandler, Request, build_opener

from tests.compatibility.corrections import comparable, is_still_asked, reworded

_DIRECT = build_opener(ProxyHandler({}))


def fetch(web, address, token=""):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    return _DIRECT.open(Request(web + address, headers=headers), timeout=120)


def ask(question, cli, arena=None):
    if not question.startswith("/"):
        return cli.json(*shlex.split(question))
    with fetch(arena.web, question, arena.admin_token if question.startswith("/c/") else "") as reply:
        text = reply.read().decode("utf-8-sig")
    if question.endswith(".csv"):
        return [{name: _number(cell) for name, cell in row.items()} for row in csv.DictReader(io.StringIO(text))]
    return json.loads(text)


def _number(cell):
    try:
        return float(cell)
    except ValueError:
        return cell


def changed_answers(expected, cli, arena=None):
    """Ask every question again, and return a line for each difference."""
    assert expected, "there is nothing to ask"
    answers = {
        question: comparable(question, old, ask(reworded(question), cli, arena))
        for question, old in expected.items()
        if is_still_asked(question)
    }
    return [line for question, pair in answers.items() for line in differences(*pair, question)]


def differences(old, new, where=""):
    """Yield a line for each value of `old` that `new` lacks or has changed. New keys are allowed."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key, value in old.items():
            if key in new:
                yield from differences(value, new[key], f"{where}.{key}")
            else:
                yield f"{where}.{key} is gone"
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, pair in enumerate(zip(old, new, strict=True)):
            yield from differences(*pair, f"{where}[{index}]")
    elif not _same(old, new):
        yield f"{where} was {old!r:.200}, and is {new!r:.200}"


def _same(old, new):
    if type(old) is float and type(new) in (float, int):
        return math.isclose(old, new, rel_tol=1e-6, abs_tol=1e-9)
    return type(old) is type(new) and old == new


def without(answer, *keys):
    """Return the answer with these keys left out at every depth."""
    if isinstance(answer, dict):
        return {key: without(value, *keys) for key, value in answer.items() if key not in keys}
    return [without(item, *keys) for item in answer] if isinstance(answer, list) else answer
