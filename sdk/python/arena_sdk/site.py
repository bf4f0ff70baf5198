"""Asks a server's site about its gRPC port, with the certificates and the proxy that gRPC will then use."""

import json
from contextlib import suppress
from functools import partial
from http.client import HTTPConnection, HTTPResponse, HTTPSConnection
from typing import Any, NamedTuple
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import HTTPHandler, HTTPSHandler, ProxyHandler, Request, build_opener

from arena.protocol.certificates import tls_context
from arena_sdk.proxies import proxy_for

_SECONDS = 10
_MOST_BYTES = 65536


class Announcement(NamedTuple):
    port: int
    tls: bool
    grpc_url: str
    """The public address of the gRPC port, if the organiser has named one."""


def ask_site(url: str, ca_file: str | None) -> Announcement:
    """Return where the site says its gRPC port is. At a mistyped address this can raise any exception."""
    opener = build_opener(ProxyHandler({}), _Handler(ca_file, urlsplit(url).scheme == "https"))
    with opener.open(f"{url}/api/v1/server", timeout=_SECONDS) as reply:
        server = json.loads(reply.read(_MOST_BYTES))
    return Announcement(int(server["grpc"].rpartition(":")[2]), bool(server["tls"]), str(server.get("grpc_url") or ""))


def own_refusal(error: Exception) -> str | None:
    """Return the arena's own message, if the error is its reply that it cannot serve for now."""
    if isinstance(error, HTTPError) and error.code == 503:
        with suppress(Exception):  # A proxy's page has no such message.
            return str(json.loads(error.read(_MOST_BYTES))["error"])
    return None


class _Handler(HTTPHandler, HTTPSHandler):
    def __init__(self, ca_file: str | None, only_tls: bool) -> None:
        HTTPHandler.__init__(self)
        self._ca_file, self._only_tls = ca_file, only_tls

    def http_open(self, request: Request) -> HTTPResponse:
        if self._only_tls:
            raise OSError("it redirects to a site without TLS")
        return self.do_open(partial(_connection, HTTPConnection), request)

    def https_open(self, request: Request) -> HTTPResponse:
        return self.do_open(partial(_connection, HTTPSConnection), request, context=tls_context(self._ca_file))


def _connection(kind: type[HTTPConnection], host: str, **options: Any) -> HTTPConnection:
    direct = kind(host, **options)
    proxy = proxy_for(direct.host)
    if not proxy:
        return direct
    tunnel = kind(proxy.address, **options)
    tunnel.set_tunnel(direct.host, direct.port, proxy.headers)
    return tunnel
