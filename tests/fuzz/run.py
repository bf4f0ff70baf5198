"""Feeds spoilt inputs to the arena's parsers under a memory cap. Only a result or a short ArenaError will do.

    .venv/bin/python -m tests.fuzz.run --times 100 --seed 7 [TARGET...]

The same seed gives the same inputs, and those that fail are saved.
"""

import argparse
import json
import resource
import signal
import sys
import tempfile
import traceback
from collections import Counter
from pathlib import Path
from random import Random

import psutil

from arena.games.errors import ArenaError
from tests.fuzz import archives, streams, texts

TARGETS = {
    # Name: how an input is made, how it is read, and the cases in a quick run.
    "spec": (texts.make_spec, texts.read_spec, 500),
    "bot.toml": (texts.make_manifest, texts.read_bot_toml, 500),
    "variant": (texts.make_variant_file, texts.read_variant_file, 500),
    "requirements": (texts.make_requirements, texts.read_requirements, 300),
    "record": (texts.make_record, texts.read_records, 300),
    "export": (texts.make_export, texts.read_tournament, 300),
    "roster": (texts.make_roster, texts.read_roster, 300),
    "upload": (archives.make_upload, archives.read_upload, 300),
    "backup": (archives.make_backup, archives.read_backup, 300),
    "protobuf": (streams.make_messages, streams.read_messages, 300),
    "json-lines": (streams.make_lines, streams.read_lines, 40),
}
SPARE_BYTES = 128 * 2**20
LONGEST_MESSAGE = 3000
CPU_SECONDS = 10
"""Of one case, which needs milliseconds. This catches a parser that is quadratic or never ends."""
STUCK_SECONDS = 120
"""Compiled code can deadlock when memory runs out. The alarm then ends the whole run."""


class EndlessError(BaseException):
    """No parser's `except` may swallow it."""


def _interrupt(*_):
    raise EndlessError


def cap_resources():
    """Allow little more memory than the loaded code has taken."""
    most = psutil.Process().memory_info().vms + SPARE_BYTES
    resource.setrlimit(resource.RLIMIT_AS, (most, most))
    signal.signal(signal.SIGPROF, _interrupt)


def outcome_of(read, file):
    signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
    signal.alarm(STUCK_SECONDS)
    try:
        read(file)
    except ArenaError as error:
        assert 0 < len(str(error)) <= LONGEST_MESSAGE, f"a message of {len(str(error))} characters: {error!s:.150}"
        return "refused"
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.alarm(0)
    return "read"


def fuzz(target, seed, times, file, failures):
    """Return how many cases had each outcome. The first failure at each place in the code is printed and saved."""
    make, read, cases = TARGETS[target]
    outcomes, places = Counter(read=0, refused=0, failed=0), set()
    for case in range(cases * times):
        data = make(Random(f"{seed}/{target}/{case}"))
        file.write_bytes(data)
        try:
            outcomes[outcome_of(read, file)] += 1
        except (Exception, EndlessError) as error:
            outcomes["failed"] += 1
            frame = traceback.extract_tb(error.__traceback__)[-1]
            if (place := (type(error), frame.filename, frame.lineno, str(error).partition(":")[2][:12])) not in places:
                places.add(place)
                failures.mkdir(parents=True, exist_ok=True)
                (saved := failures / f"{target}-{seed}-{case}").write_bytes(data)
                trace = "".join(line[:400] for line in traceback.format_exception(error, limit=-4))
                print(f"{saved}:\n{trace}", file=sys.stderr)
    return outcomes


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=f"{', '.join(TARGETS)} [default: all]")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--times", type=int, default=1, help="how many times longer to run than the test does")
    parser.add_argument("--failures", type=Path, default=Path(tempfile.gettempdir(), "arena-fuzz"), metavar="FOLDER")
    options = parser.parse_args()
    if unknown := set(options.targets) - set(TARGETS):
        parser.error(f"there is no target {unknown.pop()}")
    cap_resources()
    failed = 0
    with tempfile.TemporaryDirectory() as folder:
        for target in options.targets or TARGETS:
            outcomes = fuzz(target, options.seed, options.times, Path(folder, "input.toml"), options.failures)
            print(json.dumps({"target": target, **outcomes}), flush=True)
            failed += outcomes["failed"]
    sys.exit(1 if failed else 0)


if __name__ == "__main__":
    main()
