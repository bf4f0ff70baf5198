"""A loopback port that passes connections on, as a distant or unreliable network would."""

import asyncio
import threading
from contextlib import contextmanager, suppress


class Route:
    def __init__(self, target, round_trip_seconds):
        self._target, self._seconds = target.split(":"), round_trip_seconds / 2
        self._ends = []

    async def serve(self, ready):
        self._loop, self._closed = asyncio.get_running_loop(), asyncio.Event()
        server = await asyncio.start_server(self._join, "127.0.0.1", 0)
        self.address = f"127.0.0.1:{server.sockets[0].getsockname()[1]}"
        ready.set()
        await self._closed.wait()
        server.close()

    async def _join(self, reader, writer):
        with suppress(OSError, asyncio.CancelledError):
            far_reader, far_writer = await asyncio.open_connection(*self._target)
            self._ends += [writer, far_writer]
            await asyncio.gather(self._carry(reader, far_writer), self._carry(far_reader, writer))

    async def _carry(self, source, target):
        with suppress(OSError):
            while data := await source.read(2**20):
                self._loop.call_later(self._seconds, target.write, data)
        self._loop.call_later(self._seconds, target.close)

    def cut(self):
        """End the connections made so far."""
        for end in self._ends.copy():
            self._loop.call_soon_threadsafe(end.transport.abort)

    def close(self):
        self.cut()
        self._loop.call_soon_threadsafe(self._closed.set)


@contextmanager
def route_to(address, round_trip_seconds=0.0):
    route, ready = Route(address, round_trip_seconds), threading.Event()
    thread = threading.Thread(target=asyncio.run, args=(route.serve(ready),), daemon=True)
    thread.start()
    ready.wait()
    try:
        yield route
    finally:
        route.close()
        thread.join()
