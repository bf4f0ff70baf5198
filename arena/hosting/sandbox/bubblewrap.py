"""Runs a job inside bubblewrap."""

import json
import os
import re
import resource
import signal
import socket
import subprocess
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path

from arena.hosting.sandbox import runtime
from arena.hosting.sandbox.jobs import FRAMES_VARIABLE, PACKAGES, Enclosure, Job, Scratch
from arena.hosting.sandbox.meters import ProcTree, Tree
from arena.hosting.sandbox.seccomp import seccomp_filter

_CODE, _SOURCE, _SCRATCH, _REFEREE = "/bot", "/source", "/tmp", "/run/referee.sock"
_FRAMES = "/run/frames.sock"
_NOBODY = 65534
_ISOLATION = (
    *("--unshare-user", "--unshare-pid", "--unshare-net", "--unshare-ipc", "--unshare-uts"),
    *("--unshare-cgroup-try", "--hostname", "arena", "--new-session", "--die-with-parent", "--as-pid-1"),
    *("--cap-drop", "ALL"),
)
_DEVICES = (
    *("--dir", "/dev"),
    *(word for name in ("null", "random", "urandom") for word in ("--dev-bind", f"/dev/{name}", f"/dev/{name}")),
    # /dev/full reads as zeros too, but cannot be mapped as shared memory that no limit sees.
    *("--dev-bind", "/dev/full", "/dev/zero"),
    *("--symlink", _SCRATCH, "/dev/shm", "--symlink", "/proc/self/fd", "/dev/fd"),
    *(word for fd, name in enumerate(("in", "out", "err")) for word in ("--symlink", f"fd/{fd}", f"/dev/std{name}")),
)
_HIDDEN_IN_PROC = ("/proc/cmdline", "/proc/keys")
_FILES = {
    "/etc/passwd": f"bot:x:{_NOBODY}:{_NOBODY}::{_SCRATCH}:/bin/sh\n".encode(),
    "/etc/hosts": b"127.0.0.1 localhost arena\n",
}


class Bubblewrapped(Enclosure):
    """No network, read-only code, a scratch folder in memory, and a user without privileges."""

    def __init__(self, job: Job, bwrap: str, toolchains: tuple[Path, ...] = ()) -> None:
        super().__init__(job, toolchains)
        self._bwrap = bwrap
        self.launcher = 0

    def spawn(self, channel: int, output: int) -> "subprocess.Popen[bytes]":
        for path in filter(None, (self.job.referee, self.job.frames)):
            path.chmod(0o666)  # Its folder keeps it private; the bot may be another user.
        with ExitStack() as ours:
            with ExitStack() as theirs:
                passed: list[int] = []
                info, info_fd = _pipe(ours, theirs)
                gate_fd, gate = _pipe(theirs, ours)
                arguments = [*_ISOLATION, "--info-fd", str(info_fd), *self._mounts()]
                arguments += _user_arguments(gate_fd)
                for option, data in self._data().items():
                    passed.append(_readable(data, theirs))
                    arguments += [word.format(passed[-1]) for word in option]
                process = subprocess.Popen(
                    [self._bwrap, *arguments, "--remount-ro", "/", runtime.PYTHON, "-I", "-S", runtime.LAUNCHER],
                    stdin=channel,
                    stdout=output,
                    stderr=output,
                    pass_fds=[info_fd, *passed, *([gate_fd] if _switches_user() else [])],
                    env={},
                    cwd="/",
                    start_new_session=True,
                )
            try:
                self._admit(info, gate)
            except OSError:
                self._kill(process)
                raise
        return process

    def attach(self) -> Tree:
        self._written = [self._hold(_SCRATCH)]
        if self.job.building:
            self.result = Path(self._hold(_CODE))
            self._written.append(str(self.result))
        with suppress(OSError):  # If the machine runs out of memory, bots go before the worker.
            Path(f"/proc/{self.launcher}/oom_score_adj").write_text("1000")
        return ProcTree(self._hold("/proc"), launcher=1)

    def order(self) -> dict[str, object]:
        job = self.job
        packages = [f"{_CODE}/{PACKAGES}"] if (job.folder / PACKAGES).is_dir() else []
        env = self._environment(_SCRATCH, packages) | {"PATH": runtime.path_variable(self._toolchains)}
        command = list(job.command)
        if job.building:
            command = ["sh", "-ec", f'cp -R {_SOURCE}/. .; exec "$@"', "build", *command]
        else:
            env["ARENA_REFEREE"] = f"unix:{_REFEREE}"
        if job.frames:
            env[FRAMES_VARIABLE] = _FRAMES
        rlimits = self._rlimits()
        if _counts_threads_per_sandbox():
            rlimits[resource.RLIMIT_NPROC] = max(job.limits.threads, 2 * job.limits.processes)
        user = _NOBODY if _switches_user() else None
        return {"command": command, "env": {**env, **job.env}, "cwd": _CODE, "rlimits": rlimits, "user": user}

    def scratch(self) -> Scratch:
        disks = [os.statvfs(folder) for folder in self._written]
        size = max((disk.f_blocks - disk.f_bfree) * disk.f_frsize for disk in disks)
        files = sum(disk.f_files - disk.f_ffree for disk in disks)
        return Scratch(size, files, full=size >= self.job.scratch_bytes)

    def stop(self, process: "subprocess.Popen[bytes]", channel: socket.socket, bot: int | None) -> None:
        self._kill(process)

    def _kill(self, process: "subprocess.Popen[bytes]") -> None:
        # The kernel kills the rest with process 1, and bubblewrap exits once they have all gone.
        if process.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.launcher or process.pid, signal.SIGKILL)
        process.wait()

    def _mounts(self) -> list[str]:
        job = self.job
        size = ["--size", str(job.scratch_bytes)] if _sizes_folders(self._bwrap) else []
        writable = [*size, "--perms", "1777", "--tmpfs"]
        folder = job.folder.resolve()
        # Scratch comes first, because the interpreter may live under /tmp.
        arguments = [*writable, _SCRATCH, *runtime.mount_arguments([folder.parent.parent], self._toolchains), *_DEVICES]
        arguments += ["--proc", "/proc"]
        for path in filter(os.path.exists, _HIDDEN_IN_PROC):
            arguments += ["--ro-bind", "/dev/null", path]
        arguments += ["--remount-ro", "/proc"]
        if job.referee is None:
            return [*arguments, "--ro-bind", str(folder), _SOURCE, *writable, _CODE]
        arguments += ["--ro-bind", str(folder), _CODE]
        arguments += ["--dir", "/run", "--ro-bind", str(job.referee.resolve()), _REFEREE]
        return [*arguments, "--ro-bind", str(job.frames.resolve()), _FRAMES] if job.frames else arguments

    def _data(self) -> dict[tuple[str, ...], bytes]:
        """Return the options that read from a descriptor, which `{}` stands for."""
        files = {**_FILES, f"{runtime.PREFIX}/pyvenv.cfg": runtime.environment_config(), **runtime.game_metadata()}
        options: dict[tuple[str, ...], bytes] = {("--seccomp", "{}"): seccomp_filter(self.job.building)}
        return options | {("--perms", "0444", "--file", "{}", path): data for path, data in files.items()}

    def _admit(self, info: int, gate: int) -> None:
        """Learn the launcher's process id and, for root, let the sandbox have more users than one."""
        report = b""
        while b"}" not in report and (chunk := os.read(info, 4096)):
            report += chunk
        if b"}" not in report:
            return  # bubblewrap has failed, and its output says why.
        self.launcher = json.loads(report)["child-pid"]
        if _switches_user():
            for kind in ("uid_map", "gid_map"):
                ranges = "".join(f"{first} {first} {count}\n" for first, count in _known_ids(kind))
                Path(f"/proc/{self.launcher}/{kind}").write_text(ranges)
            os.write(gate, b"1")

    def _hold(self, inside: str) -> str:
        """Return a path to a folder in the sandbox, which stays valid after the sandbox has ended."""
        folder = os.open(f"/proc/{self.launcher}/root{inside}", os.O_RDONLY | os.O_DIRECTORY)
        self._held.callback(os.close, folder)
        return f"/proc/self/fd/{folder}"


def _user_arguments(gate: int) -> list[str]:
    if not _switches_user():
        return ["--uid", str(_NOBODY), "--gid", str(_NOBODY)]
    return ["--userns-block-fd", str(gate), "--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]


def _switches_user() -> bool:
    """Say whether bots must really change user. Root under another id still owns files, and escapes RLIMIT_NPROC."""
    return os.geteuid() == 0 and any(first <= _NOBODY < first + count for first, count in _known_ids("uid_map"))


@cache
def _known_ids(kind: str) -> list[tuple[int, int]]:
    rows = (line.split() for line in Path("/proc/self", kind).read_text().splitlines())
    return [(int(first), int(count)) for first, _, count in rows]


def _counts_threads_per_sandbox() -> bool:
    """Say whether RLIMIT_NPROC counts one sandbox. Before Linux 5.14 it counted all that the user runs."""
    return [int(part) for part in re.findall(r"\d+", os.uname().release)[:2]] >= [5, 14]


@cache
def _sizes_folders(bwrap: str) -> bool:
    """Older versions cannot limit a tmpfs, which leaves the scratch limit to polling."""
    return b"--size" in subprocess.run([bwrap, "--help"], capture_output=True, check=False).stdout


def _pipe(reader_owner: ExitStack, writer_owner: ExitStack) -> tuple[int, int]:
    reader, writer = os.pipe()
    reader_owner.callback(os.close, reader)
    writer_owner.callback(os.close, writer)
    return reader, writer


def _readable(data: bytes, owner: ExitStack) -> int:
    with ExitStack() as writing:
        reader, writer = _pipe(owner, writing)
        os.write(writer, data)
    return reader
