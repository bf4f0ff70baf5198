"""A release's database opens whole, however it arrives, and its pending work gets done.

The tests share each arena and run in order: those that only read come first, and the worker starts last.
"""

import io
import platform
import subprocess
from datetime import UTC, datetime

import pytest

from arena_sdk import ArenaError
from tests.compatibility.answers import changed_answers, differences
from tests.compatibility.command_line import CommandLine
from tests.harness import Arena, Shell, eventually, needs, needs_sandbox, stop

WAYS = ("home on SQLite", "backup on SQLite", "backup on PostgreSQL", "PostgreSQL upgraded in place")


@pytest.fixture(scope="module")
def facts(release):
    return release.read("facts")


@pytest.fixture(scope="module", params=WAYS)
def opened(request, release, facts, tmp_path_factory):
    """Today's server on the release's data, with no worker yet."""
    way, home = request.param, tmp_path_factory.mktemp("stored") / "home"
    settings = request.getfixturevalue("scaled").settings() if "PostgreSQL" in way else {}
    shell, backup = Shell(home, **settings), release.folder / "backup.zip"
    if way.startswith("home"):
        release.unpack("home", home)
    elif way.startswith("backup"):
        shell.run("restore", backup)
    else:
        subprocess.run([request.getfixturevalue("old").arena, "restore", backup], env=shell.env, check=True)
        assert postgres_schema(settings["database_url"]) == facts["schema"]
    with Arena(home, workers=0, **settings) as arena:
        yield arena


@pytest.fixture(scope="module")
def cli(opened):
    with CommandLine(opened.env, opened.home.parent) as running:
        yield running


@pytest.fixture(scope="module")
def worker(opened):
    process = opened.spawn("worker")
    yield process
    stop(process)


def postgres_schema(url):
    import psycopg

    with psycopg.connect(url) as connection:
        return connection.execute("SELECT version_num FROM alembic_version").fetchone()[0]


def verify_export(cli, tournament):
    cli.run("tournament", "export", tournament, "-o", "export.json")
    return cli.json("tournament", "verify", "export.json")


def test_every_answer_is_the_one_that_the_release_gave(release, opened, cli):
    assert changed_answers(release.read("answers"), cli, opened.web) == []


def test_a_fresh_export_of_each_old_tournament_verifies_with_the_same_digest(release, cli):
    expected = release.read("verifications")
    assert list(differences(expected, {tournament: verify_export(cli, tournament) for tournament in expected})) == []


def test_bundles_download_as_they_were_stored(release, opened, tmp_path):
    for bundle in sorted((release.unpack("files", tmp_path) / "bundles").iterdir()):
        opened.admin.download(bundle.stem, downloaded := io.BytesIO(), version=1)
        assert downloaded.getvalue() == bundle.read_bytes()


def test_rebuilding_gives_the_same_ladders(release, opened, cli):
    for ladder in opened.admin.ladders():
        opened.admin.rebuild_ladder(ladder.variant)
    ladders = {question: old for question, old in release.read("answers").items() if "/ladders" in question}
    assert changed_answers(ladders, cli, opened.web) == []


def test_tokens_and_the_invite_work_as_they_did(release, opened, facts, tmp_path):
    for name, token in facts["tokens"].items():
        with opened.client(token) as client:
            assert (client.account().name, client.account().admin) == (name, name.startswith("admin"))
    with opened.client((release.unpack("home", tmp_path) / "admin.token").read_text()) as client:
        assert client.account().name == "admin"
    with opened.client(facts["revoked_token"]) as client:
        with pytest.raises(ArenaError, match="revoked"):
            client.account()
        assert client.sign_up("user8", facts["invite"]).name == "user8"
        with pytest.raises(ArenaError, match="used up"):
            client.sign_up("user9", facts["invite"])


@needs_sandbox
def test_the_half_played_tournament_ends_as_the_release_would_have_ended_it(release, opened, facts, cli, worker):
    endings, tournament = release.read("endings"), facts["tournaments"]["Half played"]
    opened.admin.wait_for_tournament(tournament)
    cli.run("tournament", "export", tournament, "-o", "export.json")
    assert changed_answers(endings["answers"], cli, opened.web) == []
    ratings = {entry.bot: [entry.matches, entry.mu, entry.sigma] for entry in opened.admin.ladder("duel")}
    assert list(differences(endings["ratings"], ratings)) == []


@needs_sandbox
def test_the_pending_upload_passes_and_enters_the_tournament_that_waited_for_it(opened, facts, cli, worker):
    verdict = opened.admin.wait_for_submission(facts["submission"])
    assert (verdict.bot, verdict.version, verdict.status) == ("steady", 4, "active")
    waited = opened.admin.wait_for_tournament(facts["tournaments"]["Waiting"])
    rows = {(row.bot, row.version, row.matches, row.faults) for row in waited.standings}
    assert rows == {("steady", 4, 1, 0), ("house:random", 1, 1, 0)}
    assert verify_export(cli, waited.id)["ok"]


def test_the_overdue_schedule_runs_with_its_stored_plan_and_the_distant_one_waits(release, opened, worker):
    stored = {each["name"]: each for each in release.read("answers")["/api/v1/schedules"]["schedules"]}
    if datetime.fromisoformat(stored["Overdue"]["next_runs"][0]) > datetime.now(UTC):
        pytest.skip("this machine's clock is behind the fixtures")

    def schedule(name):
        return next(each for each in opened.admin.schedules() if each.name == name)

    run = opened.admin.wait_for_tournament(eventually(lambda: schedule("Overdue").last_tournament))
    assert (run.status, run.variant, run.rounds, run.deals, run.rated) == ("finished", "shithead", 2, 1, False)
    assert {row.bot for row in run.standings} == {"house:random", "house:heuristic"}
    assert [each.ToJsonString() for each in schedule("Final").next_runs] == stored["Final"]["next_runs"]


@needs_sandbox
@needs("node")
def test_the_stored_builds_play(opened, facts, worker):
    """The home has them unpacked in its cache; elsewhere they come out of the database."""
    bots = ["importer", "scripted", "native"] if platform.machine() == facts["cpu"] else ["importer", "scripted"]
    played = opened.admin.start_tournament("duel", deals=1, bots=bots, rated=False, wait=True)
    rows = {(row.bot, row.version, row.matches, row.faults) for row in played.standings}
    assert rows == {(bot, 1, len(bots) - 1, 0) for bot in bots}
