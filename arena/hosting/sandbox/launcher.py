"""The parent of every bot and build: starts it, reports how it ended, and never lets it outlive the worker.

This file runs as a script (`python -I -S`), in a sandbox as process 1. It runs once for every bot
process, so it imports only modules that cost nothing. Standard input is a socket to the worker:

    launcher: ready                      worker: the order, in marshal format
    launcher: started PID                then one of
    launcher: ended WAIT_STATUS | unrunnable REASON | failed REASON
    worker: any byte to stop. If the socket closes instead, the worker has died.
"""

import _signal as signal  # type: ignore[import-not-found]  # `signal` would load `enum`.
import errno
import marshal
import os
import resource
import select
import sys

_PR_SET_CHILD_SUBREAPER = 36


def main() -> None:
    # Process 1 receives only the signals that it handles.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sandboxed = os.getpid() == 1
    if sandboxed:  # bubblewrap leaves one of its pipes open.
        os.closerange(3, max(map(int, os.listdir("/proc/self/fd"))) + 1)
    elif sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    channel, bot, stopped = os.dup(0), 0, False
    try:
        child_ended = _wake_on_child()
        _say(channel, "ready")
        with open(channel, "rb", buffering=0, closefd=False) as stream:
            order = marshal.load(stream)
        bot = os.fork()
        if bot == 0:
            _become_bot(channel, **order)
        _say(channel, f"started {bot}")
        stopped = _watch(channel, child_ended, bot)
    except (EOFError, ConnectionError):
        pass
    finally:
        if not sandboxed:  # In a sandbox, the kernel does all this when process 1 ends.
            _kill_descendants(bot)
            if not stopped:
                import shutil

                shutil.rmtree(sys.argv[1], ignore_errors=True)


def _say(channel: int, line: str) -> None:
    os.write(channel, line.encode(errors="replace") + b"\n")


def _wake_on_child() -> int:
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    signal.set_wakeup_fd(writer, warn_on_full_buffer=False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    return reader


def _become_bot(
    channel: int, command: list[str], env: dict[str, str], cwd: str, rlimits: dict[int, int], user: int | None
) -> None:
    try:
        _prepare(cwd, rlimits, user)
        try:
            _execute(command, env)
        except OSError as error:
            starved = error.errno in (errno.ENOMEM, errno.EAGAIN, errno.ENFILE, errno.EIO)
            _say(channel, f"{'failed' if starved else 'unrunnable'} {error.strerror}")
    except Exception as error:
        _say(channel, f"failed {error}")
    finally:
        os._exit(127)


def _prepare(cwd: str, rlimits: dict[int, int], user: int | None) -> None:
    os.setpgid(0, 0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    if user is not None:
        os.setgroups([])
        os.setgid(user)
        os.setuid(user)
    os.umask(0o022)
    os.chdir(cwd)
    for kind, wanted in rlimits.items():
        ceiling = resource.getrlimit(kind)[1]
        value = wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling)
        resource.setrlimit(kind, (value, value))


def _execute(command: list[str], env: dict[str, str]) -> None:
    name = command[0]
    candidates = [name] if "/" in name else [f"{folder}/{name}" for folder in env["PATH"].split(":")]
    # The bot's own folder comes last, for `run = "bot"`.
    path = next((path for path in candidates if os.path.isfile(path)), f"./{name}")
    try:
        os.execve(path, [path, *command[1:]], env)
    except OSError as error:
        if error.errno != errno.ENOEXEC or not path.endswith(".sh"):
            raise
        os.execve("/bin/sh", ["sh", path, *command[1:]], env)


def _watch(channel: int, child_ended: int, bot: int) -> bool:
    """Reap children until the worker speaks or dies. Return whether it spoke."""
    while channel not in select.select([channel, child_ended], [], [])[0]:
        os.read(child_ended, 4096)
        while (reaped := _reap())[0]:
            if reaped[0] == bot:
                _say(channel, f"ended {reaped[1]}")
    return bool(os.read(channel, 1))


def _reap() -> tuple[int, int]:
    try:
        return os.waitpid(-1, os.WNOHANG)
    except ChildProcessError:
        return 0, 0


def _kill_descendants(bot: int) -> None:
    """Kill the bot's process group, and then each orphan as it becomes a child of this process."""
    targets = [-bot, bot] if bot else []
    while targets:
        for target in targets:
            try:
                os.kill(target, signal.SIGKILL)
            except OSError:
                continue
        select.select([], [], [], 0.001)
        while _reap()[0]:
            pass
        targets = _children()


def _children() -> list[int]:
    try:
        with open(f"/proc/self/task/{os.getpid()}/children") as listing:
            return [int(pid) for pid in listing.read().split()]
    except OSError:
        return []


if __name__ == "__main__":
    main()
