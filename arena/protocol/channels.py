"""Settings that the two ends of a public gRPC connection must agree on."""

from pathlib import Path

import grpc

from arena.protocol import MAX_MESSAGE_BYTES
from arena.protocol.certificates import trusted_certificates

_PING_SECONDS = 5
_REPLY_SECONDS = 10
_MOST_SLACK_SECONDS = 20


def _keepalive(reply_seconds: float) -> list[tuple[str, int]]:
    reply_ms = int(min(reply_seconds * 1000, 2**31 - 2))
    return [
        ("grpc.keepalive_time_ms", _PING_SECONDS * 1000),
        ("grpc.keepalive_timeout_ms", reply_ms),
        ("grpc.http2.ping_timeout_ms", reply_ms),
        ("grpc.http2.max_pings_without_data", 0),
    ]


def server_options(thought_seconds: float, grace_seconds: float) -> list[tuple[str, int]]:
    """Return the options of a server whose bots may think about one turn for `thought_seconds`.

    A client with one thread, as in Node, answers no ping while it thinks, so a ping waits out the longest thought.
    It waits less than a table does, which adds the grace: a lost network is then an absence and not a late answer.
    """
    slack = min(max(grace_seconds - 2 * _PING_SECONDS, 1), _MOST_SLACK_SECONDS)
    return [
        *_keepalive(max(thought_seconds + slack, _REPLY_SECONDS)),
        # Or the server would hang up on an idle bot for pinging.
        ("grpc.http2.min_ping_interval_without_data_ms", 1_000),
        ("grpc.keepalive_permit_without_calls", 1),
        # Or a second server would share the port silently.
        ("grpc.so_reuseport", 0),
        ("grpc.max_receive_message_length", MAX_MESSAGE_BYTES),
    ]


SERVER_OPTIONS = server_options(thought_seconds=5.1, grace_seconds=30)
"""For the default clocks."""

CHANNEL_OPTIONS = [
    *_keepalive(_REPLY_SECONDS),
    ("grpc.max_reconnect_backoff_ms", 2_000),
    ("grpc.use_local_subchannel_pool", 1),
]


def channel_credentials(ca_file: str | Path | None) -> grpc.ChannelCredentials:
    return grpc.ssl_channel_credentials(trusted_certificates(ca_file).encode())
