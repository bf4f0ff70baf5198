"""Settings that the two ends of a public gRPC connection must agree on."""

from pathlib import Path

import grpc

from arena.games.errors import ArenaError
from arena.protocol import MAX_MESSAGE_BYTES

_KEEPALIVE = [
    ("grpc.keepalive_time_ms", 5_000),
    ("grpc.keepalive_timeout_ms", 10_000),
    ("grpc.http2.ping_timeout_ms", 10_000),
    ("grpc.http2.max_pings_without_data", 0),
]

CHANNEL_OPTIONS = [*_KEEPALIVE, ("grpc.max_reconnect_backoff_ms", 2_000), ("grpc.use_local_subchannel_pool", 1)]
SERVER_OPTIONS = [
    *_KEEPALIVE,
    # Or the server would hang up on an idle bot for pinging.
    ("grpc.http2.min_ping_interval_without_data_ms", 1_000),
    ("grpc.keepalive_permit_without_calls", 1),
    # Or a second server would share the port silently.
    ("grpc.so_reuseport", 0),
    ("grpc.max_receive_message_length", MAX_MESSAGE_BYTES),
]


def channel_credentials(ca_file: str | Path | None) -> grpc.ChannelCredentials:
    try:
        return grpc.ssl_channel_credentials(Path(ca_file).read_bytes() if ca_file else None)
    except OSError as error:
        raise ArenaError(f"Cannot read the certificate {ca_file}: {error.strerror}.") from None
