"""What visitors cost a remote bot: the time that it is charged under each load, beside the same with no visitor.

The bot sleeps 80 ms over each message, and reads what it was charged from the bank in the next. The excess is the
charge less the time that the bot took by its own clock. Each load runs in a process of its own.
"""

import argparse
import io
import multiprocessing
import os
import queue
import tempfile
import threading
import time
import urllib.request
import zipfile
from collections.abc import Callable, Iterator
from contextlib import redirect_stderr, suppress
from itertools import islice
from pathlib import Path
from statistics import fmean

import grpc

from arena.protocol.v1 import referee_pb2 as pb
from arena.protocol.v1.referee_pb2_grpc import RefereeStub
from arena_sdk import ArenaError, Bot, Client, connect
from tests.harness import Arena

THOUGHT_SECONDS = 0.08
RATIO_TARGET = 1.05
SPEC = "sheepshead"


class First(Bot):
    def act(self, turn):
        return turn.legal[0]


def fetch_results(web: str, _token: str) -> None:
    urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"{web}/tournaments/1/results.json").read()


def export(web: str, token: str) -> None:
    with Client(web, token) as client:
        client.export(1, io.BytesIO(), format="json")


def read_matches(web: str, _token: str) -> None:
    with Client(web, "") as client:
        for _ in range(100):
            client.matches(tournament=1)


def upload(web: str, token: str) -> None:
    """The archive holds no bot, so it is unpacked and refused, and no worker is kept busy with it."""
    with tempfile.TemporaryDirectory() as folder, Client(web, token) as client:
        with zipfile.ZipFile(path := Path(folder, "notes.zip"), "w") as archive:
            for number in range(900):
                archive.writestr(f"notes/{number}.txt", "note")
        for _ in range(100):
            with suppress(ArenaError):
                client.submit(path)


def practise(web: str, token: str) -> None:
    connect(First, "learner", variants=[SPEC], practice=True, url=web, token=token)


LOADS: dict[str, tuple[Callable[[str, str], None], int]] = {
    "nobody": (fetch_results, 0),
    "50 fetch results.json": (fetch_results, 50),
    "8 export over gRPC": (export, 8),
    "20 list matches over gRPC": (read_matches, 20),
    "4 upload": (upload, 4),
    "4 practise": (practise, 4),
}


def keep_visiting(load: str, web: str, token: str) -> None:
    def again_and_again() -> None:
        while True:
            visit(web, token)

    visit, visitors = LOADS[load]
    with open(os.devnull, "w") as nowhere, redirect_stderr(nowhere):
        threading.excepthook = lambda failure: print(f"A visitor failed: {failure.exc_value}", flush=True)
        for _ in range(visitors):
            threading.Thread(target=again_and_again, daemon=True).start()
        threading.Event().wait()


def timings(arena: Arena) -> Iterator[tuple[float, float]]:
    """Play a long match, and yield the seconds that the bot took over each message and those it was charged."""
    outbox: queue.SimpleQueue[pb.PlayRequest] = queue.SimpleQueue()
    outbox.put(pb.PlayRequest(hello=pb.Hello(protocol_version=1, bot="timed", max_turns=1)))
    with grpc.insecure_channel(arena.local) as channel:
        metadata = [("authorization", f"Bearer {arena.admin_token}")]
        call = RefereeStub(channel).Play(iter(outbox.get, None), metadata=metadata)
        next(call)
        arena.admin.start_tournament("shithead", bots=["timed", "house:random"], deals=500)
        took = had = 0.0
        for turns in (message.turns for message in call if message.HasField("turns")):
            if took:
                yield took, had - turns.clock.bank_seconds
            started = time.monotonic()
            time.sleep(THOUGHT_SECONDS)
            outbox.put(pb.PlayRequest(answers=pb.Answers(id=turns.id, choices=[0])))
            took, had = time.monotonic() - started, turns.clock.bank_seconds + turns.clock.allowance_seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=60, help="timed under each load")
    messages = parser.parse_args().messages
    settings = {"turn_seconds": 0.001, "bank_seconds": 10_000}
    with tempfile.TemporaryDirectory() as home, Arena(home, **settings) as arena:
        arena.admin.start_tournament(SPEC, deals=20, rounds=10, wait=True)
        played, alone = timings(arena), 0.0
        print(f"{'load':<28}{'charged':>10}{'ratio':>8}{'worst excess':>15}   target ≤ {RATIO_TARGET}×")
        for load in LOADS:
            arguments = load, arena.web, arena.admin_token
            visitors = multiprocessing.get_context("spawn").Process(target=keep_visiting, args=arguments, daemon=True)
            visitors.start()
            timed = list(islice(played, 30, 30 + messages))  # The first ones pass while the load builds up.
            visitors.kill()
            charged = fmean(charge for _, charge in timed)
            alone, worst = alone or charged, max(charge - took for took, charge in timed)
            verdict = "met" if charged <= RATIO_TARGET * alone else "MISSED"
            print(f"{load:<28}{1000 * charged:>7.1f} ms{charged / alone:>7.2f}×{1000 * worst:>12.1f} ms   {verdict}")
        played.close()


if __name__ == "__main__":
    main()
