"""How long the site's pages take with a long history, beside a tenth of the matches.

Both databases hold the synthetic rows of benchmarks.history. Pages are fetched from the real app in this process,
signed in as the admin, from the two by turns, so a busy machine slows both alike. Time is the median CPU time of a
request.
"""

import argparse
import asyncio
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import httpx

from arena.league.bootstrap import open_arena, renew_admin_token
from arena.settings import Settings
from arena.use_cases import Arena, ServerInfo
from arena.web.app import create_app
from benchmarks.history import bot_name, fill

RATIO_TARGET = 2
MILLISECONDS_TARGET = 100
PAGES = {
    "home": "/",
    "ladder": "/ladders/sheepshead",
    "bot": f"/bots/{bot_name(0)}",
    "tournament": "/tournaments/1",
    "feed": "/feed.atom",
    "search": "/manual?q=json+lines",
    "my bots": "/me",
    "own bot": f"/me/bots/{bot_name(0)}",
    "review": f"/me/bots/{bot_name(0)}/review",
    "members": "/organise/members",
    "planning": "/organise/tournaments",
    "steering": "/organise/tournaments/1",
    "grades": "/organise/tournaments/1/grades",
}


def site_with(home: Path, versions: int, matches: int) -> httpx.AsyncClient:
    settings = Settings(home=home, database_url="")
    database = open_arena(settings)
    fill(database, versions, matches)
    renew_admin_token(database, settings)
    app = create_app(Arena(database, settings, ServerInfo("http://arena", "arena:0")))
    headers = {"Authorization": f"Bearer {(home / 'admin.token').read_text().strip()}"}
    return httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://arena", headers=headers)


async def milliseconds(site: httpx.AsyncClient, path: str) -> float:
    start = time.process_time()
    (await site.get(path)).raise_for_status()
    return 1000 * (time.process_time() - start)


async def compare(short: httpx.AsyncClient, long: httpx.AsyncClient, repeats: int) -> bool:
    print(f"{'page':<12}{'a tenth':>10}{'all':>10}{'ratio':>8}   target")
    verdicts = []
    for name, path in PAGES.items():
        times = [(await milliseconds(short, path), await milliseconds(long, path)) for _ in range(repeats)]
        before, after = map(median, zip(*times, strict=True))
        verdicts.append(after <= min(RATIO_TARGET * before, MILLISECONDS_TARGET))
        target = f"≤ {RATIO_TARGET}× and ≤ {MILLISECONDS_TARGET} ms: {'met' if verdicts[-1] else 'MISSED'}"
        print(f"{name:<12}{before:>7.1f} ms{after:>7.1f} ms{after / before:>7.2f}×   {target}")
    return all(verdicts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--versions", type=int, default=1000)
    parser.add_argument("--matches", type=int, default=100_000)
    parser.add_argument("--repeats", type=int, default=31)
    options = parser.parse_args()
    print(f"{options.versions:,} active versions, {options.matches:,} matches in one tournament", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        short = site_with(Path(folder, "short"), options.versions, options.matches // 10)
        long = site_with(Path(folder, "long"), options.versions, options.matches)
        sys.exit(0 if asyncio.run(compare(short, long, options.repeats)) else 1)


if __name__ == "__main__":
    main()
