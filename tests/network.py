"""A loopback port that passes connections on after a delay, as a distant network would."""

import asyncio
import threading
from contextlib import contextmanager


class _End(asyncio.Protocol):
    def __init__(self, one_way_seconds, target=None, other=None):
        self._seconds, self._target, self.other = one_way_seconds, target, other

    def connection_made(self, transport):
        self.transport = transport
        if self._target:
            transport.pause_reading()
            self._dialling = asyncio.create_task(self._dial())

    async def _dial(self):
        loop = asyncio.get_running_loop()
        _, self.other = await loop.create_connection(lambda: _End(self._seconds, other=self), *self._target)
        self.transport.resume_reading()

    def data_received(self, data):
        asyncio.get_running_loop().call_later(self._seconds, self.other.transport.write, data)

    def connection_lost(self, _):
        if self.other:
            asyncio.get_running_loop().call_later(self._seconds, self.other.transport.close)


@contextmanager
def delayed(address, round_trip_seconds):
    """Yield an address that leads to this one."""
    host, _, port = address.rpartition(":")
    loop = asyncio.new_event_loop()
    listening = loop.create_server(lambda: _End(round_trip_seconds / 2, (host, int(port))), "127.0.0.1", 0)
    server = loop.run_until_complete(listening)
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    try:
        yield f"127.0.0.1:{server.sockets[0].getsockname()[1]}"
    finally:
        loop.call_soon_threadsafe(server.close)
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()
