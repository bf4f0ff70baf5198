import socket
import subprocess

import pytest

from arena.games.errors import ArenaError
from arena.server.listening import Listening, bind
from tests.harness import needs

PROXIED = {"public_url": "https://a.test/", "public_grpc": "grpcs://a.test"}


@pytest.mark.parametrize(
    ("flags", "web", "grpc", "relay"),
    [
        ({}, "http://127.0.0.1:8420", "127.0.0.1:8421", "grpc://127.0.0.1:8421"),
        ({"host": "::1"}, "http://[::1]:8420", "[::1]:8421", "grpc://[::1]:8421"),
        (PROXIED, "https://a.test", "a.test:443", "grpcs://a.test:443"),
        (PROXIED | {"public_name": "inner"}, "https://a.test", "a.test:443", "grpcs://a.test:443"),
        (PROXIED | {"host": "::", "public_name": "inner"}, "https://a.test", "a.test:443", "grpc://inner:8421"),
        (
            {"host": "::", "certificate": "pem", "public_url": "https://a.test:8443"},
            "https://a.test:8443",
            "a.test:8421",
            "grpcs://a.test:8421",
        ),
    ],
)
def test_the_addresses_for_users_and_for_workers(flags, web, grpc, relay):
    listening = Listening(**flags)
    assert (listening.web, listening.grpc, listening.relay_url) == (web, grpc, relay)
    assert bool(listening.grpc_url) == ("public_grpc" in flags)


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        ({"public_url": "https://a.test"}, "--public-grpc grpcs://a.test:443"),
        ({"public_url": "a.test"}, "--public-url must be https://HOST"),
        (PROXIED | {"public_url": "https://a.test/arena"}, "no path"),
        (PROXIED | {"public_grpc": "a.test:443"}, "--public-grpc must be grpcs://HOST"),
        (PROXIED | {"public_grpc": "grpcs://a.test:99999"}, "--public-grpc must be"),
        (PROXIED | {"public_grpc": "grpc://a.test:80"}, "a grpcs:// address"),
        ({"public_url": "http://a.test", "public_grpc": "grpc://a.test:81"}, "--insecure"),
    ],
)
def test_public_addresses_that_could_not_work_are_refused(flags, complaint):
    with pytest.raises(ArenaError, match=complaint):
        Listening(port=0, grpc_port=0, **flags).check()


def with_key(folder, kind):
    """Its certificate is issued for another name, by an authority that nobody trusts."""
    kind = f"ec -pkeyopt ec_paramgen_curve:{kind}" if kind.startswith("P-") else kind
    for request in (
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout ca.key -out ca.pem -subj /CN=ca",
        f"req -x509 -newkey {kind} -nodes -keyout key.pem -out cert.pem -subj /CN=a.test -CA ca.pem -CAkey ca.key",
    ):
        subprocess.run(["openssl", *request.split()], cwd=folder, check=True, capture_output=True)
    return Listening(port=0, grpc_port=0, certificate=str(folder / "cert.pem"), key=str(folder / "key.pem"))


@needs("openssl")
@pytest.mark.parametrize("kind", ["rsa:2048", "P-256", "P-384"])
def test_a_key_that_grpc_can_use_is_accepted(tmp_path, kind):
    with_key(tmp_path, kind).check()


@needs("openssl")
@pytest.mark.parametrize("kind", ["ed25519", "ed448", "P-521"])
def test_a_key_that_grpc_cannot_use_is_refused(tmp_path, kind):
    with pytest.raises(ArenaError, match="RSA, P-256 or P-384"):
        with_key(tmp_path, kind).check()


@pytest.mark.skipif(not socket.has_dualstack_ipv6(), reason="needs IPv6")
def test_the_site_takes_ipv4_too_when_it_listens_on_every_ipv6_address(monkeypatch):
    # The socket is made as for `::`, but is bound to IPv4's loopback, which only a dual-stack socket can be.
    create = socket.create_server
    monkeypatch.setattr(socket, "create_server", lambda _, **options: create(("::ffff:127.0.0.1", 0), **options))
    with bind("::", 0, "--port") as listener:
        socket.create_connection(("127.0.0.1", listener.getsockname()[1])).close()
