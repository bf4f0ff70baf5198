"""Where and how the server listens."""

import socket
import ssl
from dataclasses import dataclass

from arena.games.errors import ArenaError
from arena.protocol.hosts import address, is_loopback

DEFAULT_PORT, DEFAULT_GRPC_PORT = 8420, 8421
_EVERYWHERE = ("0.0.0.0", "::")


@dataclass(frozen=True)
class Listening:
    host: str = "127.0.0.1"
    port: int = DEFAULT_PORT
    grpc_port: int = DEFAULT_GRPC_PORT
    public_name: str = ""
    certificate: str = ""
    key: str = ""
    insecure: bool = False
    local_port: int = 0
    """With TLS or beyond loopback, a second gRPC port on loopback, for this machine's commands and workers."""

    @property
    def tls(self) -> bool:
        return bool(self.certificate)

    @property
    def name(self) -> str:
        """The host that others are told to use."""
        return self.public_name or (socket.gethostname() if self.host in _EVERYWHERE else self.host)

    def check(self) -> None:
        if bool(self.certificate) != bool(self.key):
            raise ArenaError("TLS needs both --tls-cert and --tls-key.")
        if not (self.tls or self.insecure or is_loopback(self.host)):
            raise ArenaError(
                f"Listening on {self.host} without TLS would send tokens in the clear. "
                "Give --tls-cert and --tls-key, or --insecure if the network is trusted."
            )
        if self.tls:
            try:
                ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(self.certificate, self.key, password="")
            except OSError as error:
                raise ArenaError(
                    f"{self.certificate} and {self.key} are not a PEM certificate and its key: {error}"
                ) from None
        if self.port and self.port == self.grpc_port:
            raise ArenaError("--port and --grpc-port must differ.")
        for flag, port in (("--port", self.port), ("--grpc-port", self.grpc_port)):
            bind(self.host, port, flag).close()


def bind(host: str, port: int, flag: str) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
        # asyncio does not set this for a socket made so, and a reply's body would wait 40 ms behind its headers.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return listener
    except OSError as error:
        raise ArenaError(
            f"Cannot listen on {address(host, port)}: {str(error.strerror).partition(' (')[0]}. "
            f"Is another arena running? Choose another {flag}, or 0 for any free one."
        ) from None
