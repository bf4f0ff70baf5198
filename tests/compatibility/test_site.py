"""Every address that a release served is still served, with the same kind of content, the same keys and metrics."""

import json
import re
import subprocess
from contextlib import ExitStack
from unittest import mock
from urllib.error import HTTPError

import pytest

from tests.compatibility import site_surface
from tests.compatibility.answers import fetch, keys
from tests.harness import Arena

PATH_VALUES = {"variant": "duel", "name": "steady", "bot": "steady", "id": 1, "deal": 0, "rotation": 1}
QUERY_VALUES = {"variant": "sheepshead", "bot": "steady", "owner": "user1", "offset": 0, "tournament": 0}
DOWNLOADS = re.compile(r'href="(/sdk/[^"]+|/tournaments/1/[^"]+)"')


@pytest.fixture(scope="module")
def sites(release, old, tmp_path_factory):
    """The addresses of the release's server and of today's, each on a copy of the stored home."""
    old_home, home = (release.unpack("home", tmp_path_factory.mktemp("home")) for _ in range(2))
    with ExitStack() as servers:
        with mock.patch("tests.harness.ARENA", str(old.arena)):
            old_server = servers.enter_context(Arena(old_home, workers=0))
        assert old_server.children()[0].cmdline()[0] == str(old.python)
        yield old_server.web, servers.enter_context(Arena(home, workers=0)).web


def read(web, address):
    with fetch(web, address) as reply:
        return reply.read().decode()


def features(web, address):
    """Return what a program may rely on in the answer."""
    try:
        reply = fetch(web, address)
    except HTTPError as refusal:
        reply = refusal
    with reply:
        kind, body = reply.headers.get_content_type(), reply.read()
    found = {f"status {reply.status}", kind}
    if address == "/metrics":
        return found | set(re.findall(r"(?m)^arena_\w+(?:\{\w+)?", body.decode()))
    # The manual says that a replay's frames may change.
    return found | keys(json.loads(body)) if kind == "application/json" and "/frames" not in address else found


def addresses(old, old_web):
    """Yield one address for each route, with all its query parameters, and one for each file that pages offer."""
    for route, queries in json.loads(subprocess.check_output([old.python, "-P", site_surface.__file__])).items():
        if "{filename}" not in route and not route.startswith("/sdk/"):
            query = "&".join(f"{name}={QUERY_VALUES.get(name, 1)}" for name in queries)
            yield route.format(**PATH_VALUES) + (f"?{query}" if query else "")
    for page in ("/sdk", "/tournaments/1"):
        yield from DOWNLOADS.findall(read(old_web, page))


def test_every_route_still_answers_with_all_that_it_did(old, sites):
    old_web, web = sites
    versions = [json.loads(read(each, "/api/v1/server"))["version"] for each in sites]
    was = {address: features(old_web, address) for address in addresses(old, old_web)}
    assert {"/healthz", "/sdk/protos.zip", "/tournaments/1/results.json", "/api/v1/matches/1"} <= set(was)
    assert [address for address, found in was.items() if "status 200" not in found] == []
    was |= {address: features(old_web, address) for address in ("/api/v1/bots/nobody", "/api/v1/bots?limit=x")}
    # The wheel's name has the version in it.
    lost = {address: found - features(web, address.replace(*versions)) for address, found in was.items()}
    assert {address: sorted(found) for address, found in lost.items() if found} == {}
