"""Settings that the two ends of a public gRPC connection must agree on."""

from pathlib import Path

import grpc

from arena.protocol import MAX_MESSAGE_BYTES
from arena.protocol.certificates import trusted_certificates

_PING_SECONDS = 5
_PING_TIMEOUT_SECONDS = 10
_MOST_PING_MARGIN_SECONDS = 20


def _keepalive(reply_seconds: float) -> list[tuple[str, int]]:
    reply_ms = int(min(reply_seconds * 1000, 2**31 - 2))
    return [
        ("grpc.keepalive_time_ms", _PING_SECONDS * 1000),
        ("grpc.keepalive_timeout_ms", reply_ms),
        ("grpc.http2.ping_timeout_ms", reply_ms),
        ("grpc.http2.max_pings_without_data", 0),
    ]


def _ping_timeout(longest_turn_seconds: float, grace_seconds: float) -> float:
    """A single-threaded client, as in Node, answers no ping while it thinks, so this exceeds the longest turn."""
    margin = min(max(grace_seconds - 2 * _PING_SECONDS, 1), _MOST_PING_MARGIN_SECONDS)
    return max(longest_turn_seconds + margin, _PING_TIMEOUT_SECONDS)


def silence_seconds(longest_turn_seconds: float, grace_seconds: float) -> float:
    """Return how long a server with these options may take to notice that a client's network is gone."""
    return _ping_timeout(longest_turn_seconds, grace_seconds) + 2 * _PING_SECONDS


def server_options(longest_turn_seconds: float, grace_seconds: float) -> list[tuple[str, int]]:
    """Return the options of a server whose bots may take up to `longest_turn_seconds` over one turn."""
    return [
        *_keepalive(_ping_timeout(longest_turn_seconds, grace_seconds)),
        # By default, the server hangs up on an idle client that pings.
        ("grpc.http2.min_ping_interval_without_data_ms", 1_000),
        ("grpc.keepalive_permit_without_calls", 1),
        # By default, a second server shares the port silently.
        ("grpc.so_reuseport", 0),
        ("grpc.max_receive_message_length", MAX_MESSAGE_BYTES),
    ]


CHANNEL_OPTIONS = [
    *_keepalive(_PING_TIMEOUT_SECONDS),
    ("grpc.max_reconnect_backoff_ms", 2_000),
    ("grpc.use_local_subchannel_pool", 1),
]


def channel_credentials(ca_file: str | Path | None) -> grpc.ChannelCredentials:
    return grpc.ssl_channel_credentials(trusted_certificates(ca_file).encode())
