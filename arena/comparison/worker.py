"""The process that plays chunks. It ends, and its bots with it, when its connection closes for any reason."""

import asyncio
import sys
from contextlib import suppress
from multiprocessing.connection import Connection

from arena.comparison.chunks import Chunk, ChunkResult, result_of
from arena.games.errors import ArenaError
from arena.referee.dispatcher import play_matches

_REPORT_SECONDS = 0.1


async def _play(chunk: Chunk, connection: Connection) -> ChunkResult:
    matches = chunk.matches()
    playing = asyncio.create_task(play_matches(matches))
    reported = 0
    while not playing.done():
        await asyncio.wait([playing], timeout=_REPORT_SECONDS)
        # Once the connection has closed this raises, and asyncio.run then cancels the games and waits for them.
        played = sum(match.games_played for match in matches)
        connection.send(played - reported)
        reported = played
    playing.result()
    return result_of(matches)


def main() -> None:
    with suppress(EOFError, ConnectionError), Connection(int(sys.argv[1])) as connection:
        while True:
            try:
                connection.send(asyncio.run(_play(connection.recv(), connection)))
            except ArenaError as error:
                connection.send(str(error))


if __name__ == "__main__":
    main()
