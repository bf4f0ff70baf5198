"""The Celery app. Its messages only wake workers: losing, repeating or reordering them loses nothing."""

import os

from celery import Celery

from arena.league.jobs.priorities import Job, Task
from arena.settings import Settings
from arena_workers.broker import QUEUE, broker_config

_MESSAGE_SECONDS = 30


def task_name(task: Task) -> str:
    return f"arena.{task}"


def create_app(settings: Settings) -> Celery:
    """Return the app, and clear Celery's variables from this process's environment.

    They are some other project's, and Celery prefers them to any configuration, each time that it reads a setting.
    """
    for variable in [name for name in os.environ if name.startswith("CELERY_")]:
        del os.environ[variable]
    app = Celery("arena", fixups=[])
    app.conf.update(
        broker_config(settings),
        task_default_queue=QUEUE,
        task_ignore_result=True,
        task_publish_retry=False,
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
        worker_hijack_root_logger=False,
        worker_redirect_stdouts=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_channel_error_retry=True,
    )
    return app


def send(app: Celery, job: Job) -> None:
    app.send_task(task_name(job.task), args=[job.id], expires=_MESSAGE_SECONDS)
