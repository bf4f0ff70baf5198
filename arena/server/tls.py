"""The server's certificate and key, and whether both ports can serve them."""

import ssl
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
from grpc_health.v1.health_pb2 import HealthCheckRequest
from grpc_health.v1.health_pb2_grpc import HealthStub

from arena.games.errors import ArenaError

_HANDSHAKE_SECONDS = 10


def server_credentials(certificate: str, key: str) -> grpc.ServerCredentials:
    return grpc.ssl_server_credentials([(Path(key).read_bytes(), Path(certificate).read_bytes())])


def check_certificate(certificate: str, key: str) -> None:
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate, key, password="")
    except OSError as error:
        raise ArenaError(f"{certificate} and {key} are not a PEM certificate and its key: {error}") from None
    if not _grpc_can_use(certificate, key):
        raise ArenaError(
            f"gRPC cannot make a TLS handshake with the kind of key in {key}, as with Ed25519 and P-521. "
            "Get a certificate for an RSA, P-256 or P-384 key."
        )


def _grpc_can_use(certificate: str, key: str) -> bool:
    """Try a handshake on loopback, since gRPC has a TLS library of its own that knows fewer kinds of key."""
    server = grpc.server(ThreadPoolExecutor(1))
    try:
        port = server.add_secure_port("127.0.0.1:0", server_credentials(certificate, key))
    except RuntimeError:
        return False
    server.start()
    trust = grpc.ssl_channel_credentials(Path(certificate).read_bytes())
    try:
        with grpc.secure_channel(f"127.0.0.1:{port}", trust, [("grpc.enable_http_proxy", 0)]) as channel:
            HealthStub(channel).Check(HealthCheckRequest(), timeout=_HANDSHAKE_SECONDS)
    except grpc.RpcError as error:
        # The name and the issuer are verified only after the key has been used, and are for real clients to judge.
        return error.code() is not grpc.StatusCode.UNAVAILABLE or "verif" in (error.details() or "").lower()
    finally:
        server.stop(None).wait()
    return True
