"""`arena doctor`: checks this machine's arena, and says how to mend it."""

import os
from collections.abc import Iterator

import typer

from arena.cli.options import JsonFlag
from arena.cli.rendering.output import print_json, say
from arena.games.errors import ArenaError
from arena.processes.home_lock import home_is_held
from arena.protocol.home import LOGIN_FILE, arena_home
from arena.server import checks
from arena.server.checks import Finding, Verdict, failure
from arena.settings import Settings, load_settings
from arena_sdk.client import Client
from arena_workers.broker import broker_file, broker_place, check_broker


def doctor(as_json: JsonFlag = False) -> None:
    """Check the database, the broker, the sandbox and the server, and say how to mend each.

    Exits non-zero only for what stops the arena working.
    """
    findings = []
    for finding in _findings():
        findings.append(finding)
        if not as_json:
            say(f"{finding.verdict:<8} {finding.check:<9} {finding.detail}")
            if finding.remedy:
                say(f"{'':<18} {finding.remedy}")
    works = all(finding.verdict is not Verdict.FAILED for finding in findings)
    if as_json:
        print_json({"ok": works, "checks": [finding._asdict() for finding in findings]})
    if not works:
        raise typer.Exit(1)


def _findings() -> Iterator[Finding]:
    try:
        settings = load_settings()
    except ArenaError as error:
        yield checks.failure("settings", error)
    else:
        yield checks.check_disk(settings.home)
        yield from checks.check_database(settings)
        yield _check_broker(settings)
    yield checks.check_sandbox()
    yield checks.check_engine()
    yield from _check_server()


def _check_broker(settings: Settings) -> Finding:
    if not settings.broker_url and not os.path.exists(broker_file(settings)):
        return Finding("broker", Verdict.OK, "embedded; its file is made when needed")
    try:
        check_broker(settings)
    except ArenaError as error:
        return failure("broker", error)
    return Finding("broker", Verdict.OK, broker_place(settings))


def _check_server() -> Iterator[Finding]:
    home = arena_home()
    if not (os.environ.get("ARENA_URL") or os.path.exists(home / LOGIN_FILE) or home_is_held(home)):
        yield Finding("server", Verdict.WARNING, f"none is running in {home}", "Start one with `arena up`.")
        return
    try:
        with Client() as arena:
            server = arena.server()
    except ArenaError as error:
        yield failure("server", error)
        return
    yield Finding("server", Verdict.OK, f"Card Arena {server.version} at {server.web}")
    if not server.workers:
        yield Finding("workers", Verdict.FAILED, "none is alive, so nothing is played", "Start one: `arena worker`.")
    elif not server.ready:
        detail = f"{server.workers} alive, fewer than it started"
        yield Finding("workers", Verdict.WARNING, detail, "See why in the server's logs/arena.log.")
    elif not server.sandbox:
        detail = f"{server.workers} alive, none with a sandbox"
        yield Finding("workers", Verdict.WARNING, detail, "Run `arena doctor` on their machines.")
    else:
        yield Finding("workers", Verdict.OK, f"{server.workers} alive")
