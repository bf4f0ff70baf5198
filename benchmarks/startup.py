"""What it costs to start: importing the SDK, a bot process's whole life, and `arena --help`.

Each figure is the median CPU time of fresh processes, with bytecode cached. They take turns, so a busy machine
slows them all alike. If the engine is compiled, everything is measured again with ARENA_COMPILE=0.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from statistics import median

import grpc

from arena.install.compiled import is_compiled
from arena.protocol.v1 import referee_pb2 as pb
from arena.protocol.v1.referee_pb2_grpc import RefereeServicer, add_RefereeServicer_to_server

IMPORT_TARGET = 1.3
HELP_TARGET_SECONDS = 0.3

GRPC = "grpc, arena.protocol.v1.referee_pb2_grpc"
SDK_BOT = "from arena_sdk import Bot, run; run(Bot)"
BARE_BOT = """
import os, grpc
from arena.protocol.v1 import referee_pb2 as pb, referee_pb2_grpc as service
with grpc.insecure_channel(os.environ["ARENA_REFEREE"]) as channel:
    list(service.RefereeStub(channel).Play(iter([pb.PlayRequest(hello=pb.Hello(protocol_version=1))])))
"""
HELP = "import sys; from arena.cli.main import main; sys.argv[1:] = ['--help']; main()"

Environment = Mapping[str, str]


class Doorman(RefereeServicer):
    """A referee with no games: it answers Hello with Goodbye."""

    def Play(self, request_iterator: Iterator[pb.PlayRequest], context: object) -> Iterator[pb.PlayResponse]:
        next(request_iterator)
        yield pb.PlayResponse(goodbye=pb.Goodbye())


@contextmanager
def doorman() -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder:
        address = f"unix:{folder}/referee.sock"
        server = grpc.server(ThreadPoolExecutor(1))
        add_RefereeServicer_to_server(Doorman(), server)
        server.add_insecure_port(address)
        server.start()
        try:
            yield address
        finally:
            server.stop(None).wait()


def python(code: str, environment: Environment) -> bytes:
    return subprocess.check_output([sys.executable, "-c", code], env=environment)


def import_seconds(modules: str, environment: Environment) -> float:
    """Time the import statement alone: the interpreter's own start would flatter the ratio."""
    code = f"import time; start = time.process_time(); import {modules}; print(time.process_time() - start)"
    return float(python(code, environment))


def process_seconds(code: str, environment: Environment) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    python(code, environment)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


PROBES: dict[str, Callable[[Environment], float]] = {
    "import grpc": partial(import_seconds, GRPC),
    "import sdk": partial(import_seconds, "arena_sdk"),
    "bare bot": partial(process_seconds, BARE_BOT),
    "sdk bot": partial(process_seconds, SDK_BOT),
    "nothing": partial(process_seconds, "pass"),
    "help": partial(process_seconds, HELP),
}


def measure(environment: Environment, runs: int) -> dict[str, float]:
    # The first round only writes the bytecode.
    rounds = [{name: probe(environment) for name, probe in PROBES.items()} for _ in range(1 + runs)][1:]
    return {name: median(each[name] for each in rounds) for name in PROBES}


def report(seconds: Mapping[str, float]) -> None:
    def row(label: str, name: str, remark: str = "") -> None:
        print(f"  {label:<40}{1000 * seconds[name]:6.0f} ms  {remark}".rstrip())

    def verdict(met: bool) -> str:
        return "met" if met else "MISSED"

    ratio = seconds["import sdk"] / seconds["import grpc"]
    row("import grpc and the generated code", "import grpc")
    row(
        "import arena_sdk",
        "import sdk",
        f"{ratio:.2f} times (target {IMPORT_TARGET}: {verdict(ratio <= IMPORT_TARGET)})",
    )
    row("a bare gRPC bot: start, Hello, exit", "bare bot")
    row("an SDK bot: start, Hello, exit", "sdk bot", f"{seconds['sdk bot'] / seconds['bare bot']:.2f} times")
    row("python -c pass", "nothing")
    row("arena --help", "help", f"(target {HELP_TARGET_SECONDS} s: {verdict(seconds['help'] < HELP_TARGET_SECONDS)})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=15, help="processes for each figure")
    runs = parser.parse_args().runs
    engines: dict[str, Environment] = {"compiled": {}} if is_compiled() else {}
    engines["plain Python"] = {"ARENA_COMPILE": "0"}
    inherited = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    with doorman() as address:
        for engine, settings in engines.items():
            print(f"CPU time to start; the engine is {engine}")
            report(measure({**inherited, **settings, "ARENA_REFEREE": address}, runs))


if __name__ == "__main__":
    main()
