"""A Celery worker. It plays one batch at a time, on its main thread, so a machine runs one for each core."""

import logging
import os
import secrets
import sys

from celery import Celery, signals

from arena.daemons import run_daemon
from arena.hosting.sandbox import detect_sandbox
from arena.league.founding import open_arena
from arena.league.jobs import Job, Task
from arena.league.shift import Shift
from arena.settings import load_settings
from arena_workers.app import create_app, task_name
from arena_workers.broker import check_broker

log = logging.getLogger("arena_workers")


def _register(app: Celery, task: Task, shift: Shift) -> None:
    @app.task(name=task_name(task), shared=False)
    def take(job_id: int) -> None:
        shift.take(Job(task, job_id))


def work(worker_id: str) -> None:
    settings = load_settings()
    database, sandbox = open_arena(settings, as_worker=True), detect_sandbox()
    check_broker(settings)
    if not sandbox.works:
        log.info("no sandbox: hosting only admins' bots", extra={"cause": sandbox.problem})
    shift, app = Shift(worker_id, database, sandbox, settings), create_app(settings)
    for task in Task:
        _register(app, task, shift)

    signals.setup_logging.connect(lambda **_: None, weak=False)  # Having a receiver keeps Celery from logging its way.
    signals.worker_ready.connect(lambda **_: shift.begin(), weak=False)
    signals.worker_shutting_down.connect(lambda **_: shift.ending.set(), weak=False)
    os.environ["C_FORCE_ROOT"] = "1"  # The warning is about pickled messages, and ours are JSON.
    quiet = dict.fromkeys(("quiet", "without_gossip", "without_mingle", "without_heartbeat"), True)
    try:
        app.Worker(hostname=f"arena@{worker_id}", pool_cls="solo", concurrency=1, **quiet).start()
    finally:
        shift.end()


def main(worker_id: str | None = None) -> None:
    name = worker_id or secrets.token_hex(3)
    run_daemon(f"worker {name}", lambda: work(name))


if __name__ == "__main__":
    main(sys.argv[1])
