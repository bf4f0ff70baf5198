"""A site and a gRPC port that say what a test tells them to, and each SDK as their client."""

import json
import os
import ssl
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import grpc
import pytest

from arena.protocol.v1 import league_pb2, league_pb2_grpc, referee_pb2_grpc
from arena.protocol.v1 import referee_pb2 as pb
from arena_sdk import ArenaError, Bot, connect
from tests.harness import needs

FAREWELL = "That is all."
JAVASCRIPT_SDK = (Path(__file__).parents[2] / "sdk/javascript/index.js").as_uri()


def say_goodbye(_requests, _context):
    yield pb.PlayResponse(welcome={})
    yield pb.PlayResponse(goodbye={"reason": FAREWELL})


@contextmanager
def serving(server):
    """Run one of socketserver's, and yield its port."""
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    with server:
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()


@contextmanager
def site(reply, pair=None, status=200):
    """Yield the port of a site that gives this JSON. `pair` is a certificate and its key."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    if pair:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(*pair)
        server.socket = context.wrap_socket(server.socket, server_side=True)
    with serving(server) as port:
        yield port


@contextmanager
def grpc_port(pair=None, play=say_goodbye, ladders=(), options=()):
    """Yield the port of a gRPC server whose Referee.Play is `play`."""

    class Services(league_pb2_grpc.LeagueServicer):
        Play = staticmethod(play)

        def ListLadders(self, _request, _context):
            return league_pb2.Ladders(ladders=ladders)

    server = grpc.server(ThreadPoolExecutor(4), options=options)
    league_pb2_grpc.add_LeagueServicer_to_server(Services(), server)
    referee_pb2_grpc.add_RefereeServicer_to_server(Services(), server)
    if pair:
        credentials = grpc.ssl_server_credentials([(pair[1].read_bytes(), pair[0].read_bytes())])
        port = server.add_secure_port("127.0.0.1:0", credentials)
    else:
        port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    try:
        yield port
    finally:
        server.stop(0).wait()


@contextmanager
def both_ports(pair=None):
    """Yield the site's port and gRPC's."""
    with grpc_port(pair) as second, site({"grpc": f"private:{second}", "tls": bool(pair)}, pair) as first:
        yield first, second


def javascript_bot(url, act="(turn) => turn.legal[0]"):
    """Return the command of a remote bot."""
    source = f"""
        import {{ connect }} from "{JAVASCRIPT_SDK}";
        await connect({{ act: {act} }}, {{ name: "bot", url: "{url}" }}).catch((error) => console.error(error.message));
    """
    return ["node", "--input-type=module", "-e", source]


@pytest.fixture
def clean_environment(monkeypatch, tmp_path):
    """An empty home, and none of this machine's proxies or extra certificates."""
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or name.startswith(("ARENA_", "SSL_CERT_", "GRPC_DEFAULT", "NODE_EXTRA")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("ARENA_HOME", str(tmp_path))


@pytest.fixture(params=["python", pytest.param("javascript", marks=needs("node"))])
def dial(request, clean_environment, capsys):
    """Connects a remote bot of each SDK in turn, and returns all that its author is told."""

    def in_python(url):
        try:
            connect(Bot, "bot", url=url)
        except ArenaError as error:
            return capsys.readouterr().err + str(error)
        return capsys.readouterr().err.strip()

    def in_javascript(url):
        return subprocess.run(javascript_bot(url), capture_output=True, text=True, check=True).stderr.strip()

    return in_python if request.param == "python" else in_javascript
