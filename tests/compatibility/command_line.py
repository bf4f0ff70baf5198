"""Runs many `arena` commands in one process, since starting Python for each would take most of the tests' time.

Run as a script, this file is that process. It enters the CLI as `python -m arena` does, so it suits any release.
"""

import io
import json
import os
import runpy
import subprocess
import sys
import traceback
from contextlib import redirect_stderr, redirect_stdout
from unittest import mock


class CommandLine:
    """A context manager. `env` is a Shell's, and `python` decides whose code runs."""

    def __init__(self, env, folder, python=sys.executable):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self._process = subprocess.Popen([python, "-P", __file__], env=env, cwd=folder, **pipes)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.communicate()

    def run(self, *arguments, check=True, **settings):
        """Settings are keywords, and last for this command: `token="..."`."""
        arguments = [str(argument) for argument in arguments]
        variables = {f"ARENA_{name.upper()}": str(value) for name, value in settings.items()}
        print(json.dumps([arguments, variables]), file=self._process.stdin, flush=True)
        done = subprocess.CompletedProcess(arguments, *json.loads(self._process.stdout.readline()))
        assert not check or done.returncode == 0, f"{arguments} failed:\n{done.stdout}\n{done.stderr}"
        return done

    def json(self, *arguments, **options):
        """Return what the command prints with --json; a list, if it prints a value a line."""
        text = self.run(*arguments, "--json", **options).stdout
        try:
            return json.loads(text)
        except ValueError:
            return [json.loads(line) for line in text.splitlines()]


def _run(arguments, variables):
    streams = [io.TextIOWrapper(io.BytesIO(), encoding="utf-8", write_through=True) for _ in range(2)]
    sys.argv, status = ["arena", *arguments], 0
    with redirect_stdout(streams[0]), redirect_stderr(streams[1]), mock.patch.dict(os.environ, variables):
        try:
            runpy.run_module("arena", run_name="__main__")
        except SystemExit as ending:
            status = ending.code or 0
        except Exception:
            traceback.print_exc()
            status = 1
    return [status, *(stream.buffer.getvalue().decode() for stream in streams)]


def _serve():
    requests, replies = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    # Commands and their children must not reach the two pipes.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    for line in requests:
        print(json.dumps(_run(*json.loads(line))), file=replies, flush=True)


if __name__ == "__main__":
    _serve()
