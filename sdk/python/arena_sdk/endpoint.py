"""Finds the server and the token to use: from arguments, the environment, a login or the local server."""

import json
import os
import ssl
import urllib.request
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

import grpc

from arena.games.errors import ArenaError
from arena.protocol.channels import CHANNEL_OPTIONS, channel_credentials
from arena.protocol.home import ADMIN_TOKEN_FILE, LOGIN_FILE, SERVER_FILE, arena_home, read_json
from arena.protocol.hosts import address, is_loopback

_REPLY_BYTES = 64 * 1024 * 1024


class UnreachableError(ArenaError):
    """No server answered."""


@dataclass(frozen=True)
class Endpoint:
    address: str
    tls: bool
    token: str | None = field(default=None, repr=False)
    ca_file: str | None = None

    @property
    def metadata(self) -> tuple[tuple[str, str], ...]:
        return (("authorization", f"Bearer {self.token}"),) if self.token else ()

    def channel(self) -> grpc.Channel:
        options = [*CHANNEL_OPTIONS, ("grpc.max_receive_message_length", _REPLY_BYTES)]
        if is_loopback(urlsplit(f"//{self.address}").hostname):
            options.append(("grpc.enable_http_proxy", 0))
        if self.tls:
            return grpc.secure_channel(self.address, channel_credentials(self.ca_file), options)
        return grpc.insecure_channel(self.address, options)


def find_endpoint(url: str | None = None, token: str | None = None, ca_file: str | None = None) -> Endpoint:
    """A stored token is sent only to the server that it belongs to."""
    home = arena_home()
    login = read_json(home / LOGIN_FILE)
    url = (url or os.environ.get("ARENA_URL") or login.get("url") or "").strip().rstrip("/")
    token = token if token is not None else os.environ.get("ARENA_TOKEN") or None
    ca_file = ca_file or os.environ.get("ARENA_CA_FILE")
    local = read_json(home / SERVER_FILE)
    if url and url == login.get("url"):
        token = login.get("token") if token is None else token
        ca_file = ca_file or login.get("ca_file")
    elif not url or url in (local.get("web"), local.get("grpc")):
        if not local:
            raise UnreachableError(
                f"No arena is running in {home}. Start one with `arena up`, or use another with `arena login URL`."
            )
        return Endpoint(local["local"], False, _checked(_admin_token(home) if token is None else token))
    return Endpoint(*_resolve(url, ca_file), _checked(token), ca_file)


def _admin_token(home: Path) -> str | None:
    try:
        return (home / ADMIN_TOKEN_FILE).read_text()
    except OSError:
        return None


def _checked(token: str | None) -> str | None:
    token = token.strip() if token else None
    if token and not (token.isascii() and token.isprintable()):
        raise ArenaError("The token holds characters that no token has. Copy it again.")
    return token


def _resolve(url: str, ca_file: str | None) -> tuple[str, bool]:
    """Return the gRPC address that a URL stands for, and whether it wants TLS."""
    try:
        parts = urlsplit(url if "://" in url else f"//{url}")
        port = parts.port
    except ValueError:
        parts, port = urlsplit(""), None
    if parts.hostname and parts.scheme in ("http", "https"):
        announced, tls = _ask_site(url, ca_file)
        return address(parts.hostname, announced.rpartition(":")[2]), tls or parts.scheme == "https"
    if parts.hostname and port and parts.scheme in ("", "grpc", "grpcs"):
        return parts.netloc, parts.scheme == "grpcs" or (not parts.scheme and not is_loopback(parts.hostname))
    raise ArenaError(
        f"{url!r} is not a server's address. Give its site (https://host:port), "
        "or its gRPC port (grpcs://host:port, or grpc://host:port without TLS)."
    )


def _ask_site(url: str, ca_file: str | None) -> tuple[str, bool]:
    try:
        handlers: list[urllib.request.BaseHandler] = []
        if url.startswith("https"):
            handlers.append(urllib.request.HTTPSHandler(context=ssl.create_default_context(cafile=ca_file)))
        if is_loopback(urlsplit(url).hostname):
            handlers.append(urllib.request.ProxyHandler({}))
        with urllib.request.build_opener(*handlers).open(f"{url}/api/v1/server", timeout=10) as reply:
            server = json.loads(reply.read(65536))
        return str(server["grpc"]), bool(server["tls"])
    except Exception as error:  # Whatever answers at a mistyped address can fail in any way.
        hint = "For a private certificate, set ARENA_CA_FILE." if "CERTIFICATE" in str(error) else "Check the address."
        raise UnreachableError(f"No arena answered at {url} ({error!s:.200}). {hint}") from None


def call_error(error: grpc.RpcError, endpoint: Endpoint) -> ArenaError:
    details = error.details() or error.code().name
    if error.code() in (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.DEADLINE_EXCEEDED):
        return UnreachableError(f"The arena at {endpoint.address} is not answering ({details}). Is `arena up` running?")
    if error.code() is grpc.StatusCode.UNIMPLEMENTED:
        return ArenaError("The server is older than this SDK. Install the SDK that its home page offers.")
    return ArenaError(details)
