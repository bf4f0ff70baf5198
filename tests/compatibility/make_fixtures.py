"""Has a released commit make its fixtures: python -m tests.compatibility.make_fixtures COMMIT

Everything in the new folder is written or reported by that commit's own code. It needs the sandbox, Node and gcc.
"""

import json
import platform
import shutil
import sqlite3
import sys
import tarfile
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path
from unittest import mock
from urllib.parse import quote

from tests.compatibility.answers import ask, without
from tests.compatibility.command_line import CommandLine
from tests.compatibility.leaks import leaks
from tests.compatibility.population import DUEL, Population
from tests.compatibility.releases import OldCode, Release
from tests.harness import Arena, Shell

BUNDLES = ("steady", "importer", "scripted", "native")
EXPORTS = ("With a remote bot", "Forfeits", "Strikes", "Cancelled")
RECORDS = ("With a filler",)
VARIANTS = ("shithead", "shithead-trumps", "dogfight", "sheepshead", "sheepshead-bid")
# These depend on when the question is asked, or on the machine's speed.
TIMES = ("seconds", "seconds_left")


class Maker:
    def __init__(self, old, scratch, folder):
        self.old, self.scratch, self.folder, self.home = old, scratch, folder, scratch / "home"
        self.files = scratch / "files"
        for kind in ("bundles", "exports", "records"):
            (self.files / kind).mkdir(parents=True)

    @contextmanager
    def command_line(self, folder):
        with CommandLine(Shell(self.home).env, folder, self.old.python) as cli:
            yield cli

    def make(self):
        with self.command_line(self.scratch) as cli, self.command_line(self.files) as files:
            people = Population(cli, self.scratch, self.old.source)
            with Arena(self.home) as arena:
                people.add_users()
                people.add_ladders_and_bots()
                people.play_first_versions(arena)
                people.change_versions()
            with Arena(self.home, placement_matches=1):
                people.place_a_newcomer()
                people.run_a_schedule()
            with Arena(self.home, workers=0, batch_seconds=0.001) as arena:
                people.leave_work_undone(arena)
                self.extend_invite()
                self.write("answers", {each: without(ask(each, cli, arena.web), *TIMES) for each in questions(cli)})
                self.write("verifications", verifications(cli))
                self.save_files(files, people.tournaments)
                schema = cli.json("backup", self.folder / "backup.zip")["schema"]
            self.save_home()
            with Arena(self.home) as arena:
                self.write("endings", endings(cli, arena.web, people.tournaments["Half played"]))
        facts = {name: getattr(people, name) for name in ("tokens", "revoked_token", "invite", "submission")}
        self.write("facts", {**facts, "tournaments": people.tournaments, "schema": schema, "cpu": platform.machine()})

    def extend_invite(self):
        """Move the invite's expiry, as it lasts a year at most. This is the one edit to the release's data."""
        with closing(sqlite3.connect(self.home / "arena.db")) as database, database:
            database.execute("UPDATE invites SET expires_at = '2999' || substr(expires_at, 5)")

    def save_files(self, cli, tournaments):
        asked = []
        for bot in BUNDLES:
            cli.run("bot", "download", bot, f"bundles/{bot}.zip", "--version", 1)
            asked.append(f"play {DUEL} bundles/{bot}.zip house:random --deals 3 --seed 1 --sandbox")
        for name in EXPORTS:
            file = f"exports/{name.lower().replace(' ', '-')}.json"
            cli.run("tournament", "export", tournaments[name], "-o", file)
            key_hash = cli.json("tournament", "show", tournaments[name])["key_hash"]
            asked.append(f"tournament verify {file} --key-hash {key_hash}")
        for name in RECORDS:
            file = f"records/{name.lower().replace(' ', '-')}.jsonl"
            cli.run("tournament", "export", tournaments[name], "-o", file)
        for variant in VARIANTS:
            cli.run("play", variant, "house:random", "--deals", 1, "--seed", 1, "--record", f"records/{variant}.jsonl")
        asked += [f"replay check records/{path.name}" for path in sorted((self.files / "records").iterdir())]
        self.write("files", {each: without(ask(each, cli), *TIMES, "milliseconds_a_decision") for each in asked})
        self.pack("files", self.files)

    def save_home(self):
        shutil.rmtree(self.home / "logs")  # They name this machine's folders, and nothing reads them.
        for file in self.home.glob("*.db"):
            with closing(sqlite3.connect(file)) as database:
                database.execute("VACUUM")  # So that no deleted row is left in the file.
        self.pack("home", self.home)

    def pack(self, name, folder):
        with tarfile.open(self.folder / f"{name}.tar.gz", "w:gz") as archive:
            archive.add(folder, ".", filter=_anonymous)

    def write(self, name, entries):
        """One entry a line, which is small and can still be searched."""
        lines = (f"{json.dumps(key)}: {json.dumps(value, separators=(',', ':'))}" for key, value in entries.items())
        (self.folder / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


def _anonymous(member):
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    return member


def questions(cli):
    """Yield questions that between them cover everything stored."""
    yield from ("user list", "/api/v1/bots", "/api/v1/schedules", "/api/v1/queue", "/api/v1/ladders?leaders=3")
    yield from ("/api/v1/tournaments?with_placements=true", "bot review steady --save review.jsonl")
    for ladder in cli.json("ladders", "list"):
        yield from (f"/api/v1/ladders/{quote(ladder['name'])}", f"/ladders/{quote(ladder['name'])}/ladder.csv")
    for bot in cli.json("bot", "list"):
        for version in (each["version"] for each in bot["versions"]):
            yield f"/api/v1/bots/{bot['bot']}?version={version}"
            yield f"bot logs {bot['bot']} --version {version}"
    for tournament in (each["id"] for each in cli.json("tournament", "list", "--placements")):
        yield from (f"/api/v1/tournaments/{tournament}", f"/api/v1/matches?tournament={tournament}")
        yield f"/tournaments/{tournament}/standings.csv"
        finished = [each for each in cli.json("tournament", "matches", tournament) if each["status"] == "finished"]
        yield from (f"/api/v1/matches/{match['id']}/games/0/1" for match in finished[:1])


def verifications(cli):
    """Return what `verify` says of each tournament that has ended. Its digest covers every action."""
    found = {}
    for tournament in cli.json("tournament", "list", "--placements"):
        if tournament["key"]:
            cli.run("tournament", "export", tournament["id"], "-o", "export.json")
            found[str(tournament["id"])] = cli.json("tournament", "verify", "export.json")
    return found


def endings(cli, web, half_played):
    """Return how the release itself ends the tournament that was left half played."""
    cli.run("tournament", "show", half_played, "--wait")
    asked = (f"/api/v1/tournaments/{half_played}", f"/api/v1/matches?tournament={half_played}")
    answers = {each: without(ask(each, cli, web), *TIMES, "finished_at") for each in asked}
    cli.run("tournament", "export", half_played, "-o", "export.json")
    answers["tournament verify export.json"] = cli.json("tournament", "verify", "export.json")
    # The pending upload takes a bot off this ladder, so the ranks depend on which job ends first.
    rated = {each["bot"]: [each["matches"], each["mu"], each["sigma"]] for each in cli.json("ladder", "duel")}
    return {"answers": answers, "ratings": {bot: rated[bot] for bot in ("careless", "random-play", "house:random")}}


def main(commit):
    target = Release(commit).folder
    if target.exists():
        sys.exit(f"{target} exists. A release's fixtures are made once, and never changed.")
    with tempfile.TemporaryDirectory() as temporary:
        scratch, folder = Path(temporary), Path(temporary, "fixtures")
        folder.mkdir()
        old = OldCode(commit, scratch)
        with mock.patch("tests.harness.ARENA", str(old.arena)):
            Maker(old, scratch, folder).make()
        shutil.copytree(folder, target, copy_function=shutil.copyfile)
    if found := leaks(target):
        sys.exit("\n".join([*found, f"Do not commit {target}. Delete it, and mend this script."]))
    print(f"Wrote {target}.")


if __name__ == "__main__":
    main(sys.argv[1]) if len(sys.argv) == 2 else sys.exit(__doc__)
