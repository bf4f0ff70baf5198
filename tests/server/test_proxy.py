"""An arena behind a real nginx that ends TLS, configured as the manual says."""

import json
import ssl
import subprocess
import zipfile

import httpx
import pytest

from tests.faults import SPEC
from tests.harness import Arena, Shell, eventually, needs, stop, write_bot
from tests.stacks import Nginx, free_port

pytestmark = needs("nginx", "openssl")


@pytest.fixture(scope="module")
def arena(tmp_path_factory, certificate):
    """Its worker has a home of its own, so it too must go through the proxy."""
    nginx, port = Nginx(tmp_path_factory.mktemp("nginx")), free_port()
    with Arena(tmp_path_factory.mktemp("home"), workers=0, flags=nginx.flags(port)) as running:
        nginx.configure_as_documented(certificate, port, running.local)
        running.public, running.private_site = f"localhost:{nginx.port}", f"http://127.0.0.1:{port}"
        settings = {"database_url": f"sqlite:///{running.home}/arena.db", "ca_file": certificate}
        elsewhere = tmp_path_factory.mktemp("worker")
        (elsewhere / "broker.db").symlink_to(running.home / "broker.db")
        worker = Shell(elsewhere, **settings).spawn("worker", stderr=subprocess.DEVNULL)
        try:
            nginx.start()
            running.admin.open_ladder(SPEC)
            yield running
        finally:
            stop(worker)
            nginx.stop()


@pytest.fixture(scope="module")
def author(arena, tmp_path_factory, certificate):
    shell = Shell(tmp_path_factory.mktemp("author"))
    shell.run("login", f"https://{arena.public}", "--token", arena.admin_token, "--ca-file", certificate)
    return shell


def test_the_site_gives_out_only_the_public_addresses(arena, certificate):
    public = arena.public
    with httpx.Client(verify=ssl.create_default_context(cafile=certificate), trust_env=False, timeout=60) as web:
        server = web.get(f"https://{public}/api/v1/server").json()
        assert (server["web"], server["grpc_url"]) == (f"https://{public}", f"grpcs://{public}")
        assert (server["grpc"], server["tls"]) == (public, True)
        assert f"<code>{public}</code>" in web.get(f"https://{public}/sdk").text
        assert web.get(f"https://{public}/bots/").headers["location"] == f"https://{public}/bots"
        for site in (f"https://{public}", arena.private_site):
            home = web.get(site).text
            assert f"arena login https://{public}" in home and "127.0.0.1" not in home


def test_a_bot_larger_than_nginx_allows_by_default_is_submitted_and_downloaded(author, tmp_path):
    folder = write_bot(tmp_path / "heavy", "bot").parent
    (folder / "weights").write_bytes(weights := ssl.RAND_bytes(3_000_000))
    assert json.loads(author.run("bot", "submit", folder, "--variant", SPEC, "--json").stdout)["bot"] == "heavy"
    author.run("bot", "download", "heavy", tmp_path / "back.zip")
    assert zipfile.ZipFile(tmp_path / "back.zip").read("weights") == weights


def test_a_remote_bot_plays_a_rated_match(arena, author):
    bot = author.spawn("bot", "connect", "house:heuristic", "--name", "far", stderr=subprocess.DEVNULL)
    try:
        eventually(lambda: "far" in [each.bot for each in arena.admin.bots()])
        ended = arena.admin.start_tournament(SPEC, deals=3, bots=["far", "house:random"], wait=True)
    finally:
        stop(bot)
    assert [(each.matches, each.faults) for each in ended.standings] == [(1, 0), (1, 0)]
