"""Makes the pieces of all downloads on two threads, so that many downloads slow only each other."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from concurrent.futures import ThreadPoolExecutor

# Replaying holds the interpreter's lock, so more threads would be no faster, and every page would wait for them all.
_THREADS = ThreadPoolExecutor(2, "download")


async def read_on_download_threads(pieces: Iterator[bytes]) -> AsyncIterator[bytes]:
    """Yield a blocking iterator's pieces, taking turns with the other downloads."""
    loop = asyncio.get_running_loop()
    while (piece := await loop.run_in_executor(_THREADS, next, pieces, None)) is not None:
        yield piece
