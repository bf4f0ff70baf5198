"""A Celery worker. It plays one batch at a time, so a machine runs one for each core."""

import logging
import secrets
import sys
import threading
import time

from celery import Celery
from celery.worker import WorkController

from arena.games.errors import ArenaError
from arena.hosting.sandbox.detection import detect_sandbox
from arena.league.jobs.priorities import Job, Task
from arena.league.jobs.worker_loop import WorkerLoop
from arena.processes.daemons import Daemon, Outage, await_database
from arena.settings import load_settings
from arena_workers.broker import broker_place, create_app, task_name
from arena_workers.side_processes import keep_running

log = logging.getLogger("arena_workers")

_LOOK_SECONDS = 15.0
_NO_PEERS = dict.fromkeys(("without_gossip", "without_mingle", "without_heartbeat"), True)


def _take(job: Job, loop: WorkerLoop, daemon: Daemon) -> bool:
    try:
        return loop.take(job)
    except ArenaError as error:
        daemon.fail(error)
        return False


def _register(app: Celery, task: Task, loop: WorkerLoop, daemon: Daemon) -> None:
    @app.task(name=task_name(task), shared=False, lazy=False)
    def take(job_id: int) -> None:
        _take(Job(task, job_id), loop, daemon)


def _look_for_work(loop: WorkerLoop, daemon: Daemon) -> None:
    """Take work that no message has announced, since a connection to the broker can die unnoticed."""
    silence = Outage("work is due, but no message came; taking it anyway")
    while True:
        time.sleep(_LOOK_SECONDS)
        if job := loop.overlooked():
            silence.goes_on("check the broker and the scheduler")
            while _take(job, loop, daemon):
                pass


def work(worker_id: str, daemon: Daemon) -> None:
    settings = load_settings()
    broker, app, sandbox = broker_place(settings), create_app(settings), detect_sandbox()
    if not sandbox.works:
        log.info("no sandbox: hosting only admins' bots", extra={"cause": sandbox.problem})
    database = await_database(settings)
    loop = WorkerLoop(worker_id, database, sandbox, settings)
    daemon.interrupt, daemon.wind_up = loop.interrupt, loop.end
    for task in Task:
        _register(app, task, loop, daemon)

    def ready(_consumer: object) -> None:
        loop.begin()
        threading.Thread(target=_look_for_work, args=(loop, daemon), daemon=True).start()
        for module, is_needed in (("assistant", loop.needs_assistant), ("remote_tables", loop.needs_remote_tables)):
            arguments = f"arena_workers.{module}", worker_id, is_needed
            threading.Thread(target=keep_running, args=arguments, daemon=True).start()
        log.info("ready for work", extra={"database": str(database), "broker": broker, "sandbox": sandbox.name})

    # Unlike Celery's command-line worker, this one leaves the signals and the logging to us.
    WorkController(app, f"arena@{worker_id}", pool_cls="solo", concurrency=1, ready_callback=ready, **_NO_PEERS).start()


def main(worker_id: str | None = None) -> None:
    name = worker_id or secrets.token_hex(3)
    Daemon(f"worker {name}").run(lambda daemon: work(name, daemon))


if __name__ == "__main__":
    main(sys.argv[1])
