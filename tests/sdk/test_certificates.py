"""The site and the gRPC port are judged alike, by both SDKs."""

import asyncio
import ssl
import subprocess
import urllib.request

import grpc
import pytest

from arena.protocol.certificates import trusted_certificates
from arena.protocol.channels import channel_credentials
from arena.protocol.v1 import league_pb2, league_pb2_grpc
from tests.certificates import Issuer, make_python_strict
from tests.harness import needs
from tests.sdk.small_server import FAREWELL, both_ports

pytestmark = needs("openssl")


@pytest.fixture(scope="module")
def issuer(tmp_path_factory):
    return Issuer(tmp_path_factory.mktemp("issuer"))


@pytest.fixture(scope="module")
def stranger(tmp_path_factory):
    return Issuer(tmp_path_factory.mktemp("stranger"), "Stranger")


@pytest.fixture(scope="module")
def ports(issuer):
    with both_ports(issuer.issue()) as running:
        yield running


def urls(ports):
    return f"https://127.0.0.1:{ports[0]}", f"grpcs://127.0.0.1:{ports[1]}"


@pytest.mark.parametrize("variable", ["ARENA_CA_FILE", "SSL_CERT_FILE", "SSL_CERT_DIR"])
def test_one_variable_is_enough_for_both_ports(dial, issuer, stranger, ports, variable, monkeypatch):
    folders = f"{stranger.hashed_folder()}:{issuer.hashed_folder()}"
    monkeypatch.setenv(variable, folders if variable == "SSL_CERT_DIR" else str(issuer.file))
    assert dial(urls(ports)[0]) == FAREWELL


def test_a_ca_file_replaces_the_systems_certificates(dial, issuer, stranger, ports, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(issuer.file))
    monkeypatch.setenv("ARENA_CA_FILE", str(stranger.file))
    for url in urls(ports):
        assert "Its certificate has an unknown issuer. For a private one, set ARENA_CA_FILE" in dial(url)


@pytest.mark.parametrize("form", [[], ["-addtrust", "serverAuth"]], ids=["plain", "with trust settings"])
def test_a_ca_file_may_hold_the_servers_own_certificate(dial, issuer, form, monkeypatch, tmp_path):
    pair = issuer.issue()
    subprocess.run(["openssl", "x509", "-in", pair[0], "-out", tmp_path / "own.pem", *form], check=True)
    monkeypatch.setenv("ARENA_CA_FILE", str(tmp_path / "own.pem"))
    with both_ports(pair) as ports:
        assert dial(urls(ports)[0]) == FAREWELL


def test_a_damaged_certificate_of_the_systems_hides_no_other(dial, issuer, ports, monkeypatch, tmp_path):
    damaged = "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n"
    (tmp_path / "bundle.pem").write_text(f"# Főtanúsítvány\n{damaged}{issuer.file.read_text()}")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "bundle.pem"))
    assert dial(urls(ports)[0]) == FAREWELL


@pytest.mark.parametrize(
    ("flaw", "cause"),
    [
        ({"days": -1}, "Its certificate has expired."),
        ({"names": "DNS:other.test"}, "Its certificate is for another name."),
    ],
)
def test_a_refused_certificate_is_given_its_real_cause(dial, issuer, flaw, cause, monkeypatch):
    monkeypatch.setenv("ARENA_CA_FILE", str(issuer.file))
    with both_ports(issuer.issue(**flaw)) as ports:
        for said in map(dial, urls(ports)):
            assert (cause in said, "ARENA_CA_FILE" in said) == (True, False), said


def test_a_ca_file_that_is_of_no_use_is_named(dial, issuer, ports, monkeypatch):
    for name, cause in (("none.pem", "Cannot read the certificate {}"), ("ca.key", "{} is not a PEM certificate.")):
        monkeypatch.setenv("ARENA_CA_FILE", str(issuer.file.with_name(name)))
        for url in urls(ports):
            assert dial(url).startswith(cause.format(issuer.file.with_name(name)))


@pytest.mark.parametrize("dial", ["python"], indirect=True)
def test_an_issuer_made_by_plain_openssl_serves_on_a_strict_python(dial, issuer, ports, monkeypatch):
    make_python_strict(monkeypatch)
    with pytest.raises(OSError, match="CERTIFICATE_VERIFY_FAILED"):
        urllib.request.urlopen(urls(ports)[0], context=ssl.create_default_context(cafile=issuer.file))
    monkeypatch.setenv("ARENA_CA_FILE", str(issuer.file))
    assert dial(urls(ports)[0]) == FAREWELL


def test_the_relays_channel_trusts_the_systems_certificates(clean_environment, issuer, ports, monkeypatch):
    async def call():
        async with grpc.aio.secure_channel(f"127.0.0.1:{ports[1]}", channel_credentials(None)) as channel:
            return await league_pb2_grpc.LeagueStub(channel).ListLadders(league_pb2.ListLaddersRequest())

    monkeypatch.setenv("SSL_CERT_FILE", str(issuer.file))
    assert asyncio.run(call()) == league_pb2.Ladders()


def test_a_system_with_no_certificates_gets_the_public_ones(monkeypatch, tmp_path):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "none.pem"))
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path))
    roots = ssl.create_default_context(cadata=trusted_certificates(None)).get_ca_certs()
    assert "ISRG Root X1" in [root["subject"][-1][0][1] for root in roots]
