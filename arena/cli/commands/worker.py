"""`arena worker`: runs a worker in this process."""

from arena_workers.worker import main


def worker() -> None:
    """Run one more worker. On another machine, set ARENA_DATABASE_URL and ARENA_BROKER_URL."""
    main()
