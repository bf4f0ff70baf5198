"""Fills an arena with one of everything that it can store, through the commands of the release that runs it."""

import subprocess
from datetime import UTC, datetime, timedelta

from tests.harness import eventually, stop, write_bot

DUEL = "shithead:hands=2"
RANDOM = "return turn.rng.choice(turn.legal)"
LAST = "return turn.legal[-1]"
# It passes validation on the default ladders, and goes wrong on two that open later.
CARELESS = """
if turn.variant.spec == "shithead:hands=2":
    raise RuntimeError("a second hand was not foreseen")
if "reverse" in turn.variant.spec and turn.seat == 0 and not turn.memory:
    turn.memory["erred"] = True
    return "no such action"
return turn.rng.choice(turn.legal)
"""
SAMPLING = "turn.sample_state()\nreturn turn.rng.choice(turn.legal)"


def _flags(flag, values):
    return [word for value in values for word in (flag, value)]


def _importable_modules(source):
    """Return the name of every module that a hosted bot may import."""
    packages = {source: ("arena/games", "arena/bots"), source / "sdk/python": ("arena_sdk",)}
    files = [f.relative_to(top) for top, names in packages.items() for n in names for f in (top / n).rglob("*.py")]
    return sorted(".".join(file.with_suffix("").parts).removesuffix(".__init__") for file in files)


class Population:
    """The steps, in the order of the methods. `cli` runs in `folder`, where the bots' sources are written."""

    def __init__(self, cli, folder, source):
        self.cli, self.folder, self.source = cli, folder, source
        self.tokens, self.tournaments = {}, {}

    def add_users(self):
        for name in ("user1", "user2", "user3", "user4", "user5"):
            self.tokens[name] = self.cli.json("user", "add", name)["token"]
        self.tokens["admin2"] = self.cli.json("user", "add", "admin2", "--admin")["token"]
        self.revoked_token = self.cli.json("user", "add", "user6")["token"]
        self.cli.run("user", "revoke", "user6")
        self.invite = self.cli.json("user", "invite", "--uses", 2, "--days", 365)["code"]
        login = ["login", self.cli.json("status")["web"], "--invite", self.invite, "--name", "user7"]
        self.tokens["user7"] = self.cli.json(*login, home=self.folder / "user7")["token"]

    def add_ladders_and_bots(self):
        self._submit("admin2", write_bot(self.folder, "careless", CARELESS))
        self.cli.run("ladders", "open", DUEL, "--name", "duel")
        for name in ("kitchen-table", "tavern"):
            self.cli.run("ladders", "open", self.source / f"examples/variants/{name}.toml")
        self._submit("user1", write_bot(self.folder, "steady", RANDOM), "duel", "sheepshead", "Tavern")
        for owner, name, language in (("user2", "scripted", "javascript"), ("user7", "native", "c")):
            self.cli.run("bot", "new", name, "--language", language)
            self._submit(owner, name, "duel", "sheepshead", "Kitchen table", "Tavern")
        self._submit("user3", write_bot(self.folder, "resigned", LAST), "duel", "Tavern")
        self._submit("user5", write_bot(self.folder, "removed", RANDOM), "duel")
        self._submit("admin2", write_bot(self.folder, "random-play", RANDOM), "duel")
        imports = "\n".join(f"import {name}" for name in _importable_modules(self.source))
        self._submit("admin2", write_bot(self.folder, "importer", SAMPLING, imports), "duel")

    def play_first_versions(self, arena):
        remote = ["bot", "connect", write_bot(self.folder, "remote", RANDOM), "--variant", "sheepshead"]
        arena.env["ARENA_TOKEN"] = self.tokens["user4"]
        connection = arena.spawn(*remote, stdout=subprocess.DEVNULL)
        del arena.env["ARENA_TOKEN"]
        try:
            eventually(lambda: any(bot["bot"] == "remote" for bot in self.cli.json("bot", "list")))
            self._play("With a filler", "sheepshead", "--deals", 2, bots=["steady", "scripted", "native", "remote"])
            bots = ["steady", "scripted", "native", "remote", "careless", "house:random"]
            self._play("With a remote bot", "sheepshead", "--deals", 1, bots=bots)
        finally:
            stop(connection)
        self._play("Forfeits", "duel", "--deals", 2, bots=["steady", "resigned", "removed", "careless", "native"])
        self._play("Strikes", "Kitchen table", "--deals", 1)
        bots = ["steady", "scripted", "native", "resigned", "careless", "house:random"]
        self._play("Before closing", "Tavern", "--deals", 1, bots=bots)
        for name, index in (("With a remote bot", 1), ("Forfeits", -1)):
            match = self.cli.json("tournament", "matches", self.tournaments[name])[index]
            self.cli.run("tournament", "void", "--match", match["id"], "--reason", "played on a faulty worker")

    def change_versions(self):
        """steady gets a second version and a failed third, and is rolled back. Two bots retire, and a ladder closes."""
        self._submit("user1", write_bot(self.folder, "steady", LAST), "duel", "sheepshead", "Tavern")
        self._play("Second version", "duel", "--deals", 2, bots=["steady", "scripted", "importer", "house:heuristic"])
        failed = self._submit("user1", write_bot(self.folder, "steady", "return 1 / 0"), "duel", check=False)
        assert failed["status"] == "failed"
        self.cli.run("bot", "activate", "steady", 1, token=self.tokens["user1"])
        self.cli.run("bot", "retire", "resigned", token=self.tokens["user3"])
        self.cli.run("bot", "retire", "removed")
        self._play("After the rollback", "duel", "--deals", 2, "--rounds", 2, bots=["steady", "house:random"])
        self._play("Unrated", "dogfight", "--deals", 1, "--seed", 1, "--unrated", bots=["house:random"])
        self.cli.run("schedule", "add", "Tavern", "--at", "2999-06-01", "--name", "On a closed ladder")
        self.cli.run("ladders", "close", "Tavern")

    def place_a_newcomer(self):
        """The server must have placement matches on."""
        self._submit("user3", write_bot(self.folder, "newcomer", RANDOM), "duel")
        self._await_all()

    def run_a_schedule(self):
        soon = (datetime.now(UTC) + timedelta(seconds=3)).isoformat(timespec="seconds")
        self._schedule("Once", "shithead", "--at", soon)
        eventually(lambda: any(each["last_tournament"] for each in self.cli.json("schedule", "list")))
        self._await_all()

    def leave_work_undone(self, arena):
        """The server must have no worker, and batches of one match."""
        cancelled = self._start("Cancelled", "duel", "--deals", 2, "--rounds", 12, bots=["steady", "scripted"])
        self._play_some(arena, cancelled, 2)
        self.cli.run("tournament", "cancel", cancelled)
        # Admins' bots alone, so that it is rated although it is seeded.
        bots = ["careless", "random-play", "house:random"]
        half = self._start("Half played", "duel", "--deals", 3, "--rounds", 4, "--seed", "half", bots=bots)
        self._play_some(arena, half, 5)
        newer = [write_bot(self.folder, "steady", SAMPLING), "--variant", "shithead", "--no-placement"]
        self.submission = self.cli.json("bot", "submit", *newer, token=self.tokens["user1"])["id"]
        self._start("Waiting", "shithead", "--deals", 1, bots=["steady", "house:random"])
        self._schedule("Final", "sheepshead", "--at", "2999-06-01 18:00", "--timezone", "Europe/Berlin", "--rounds", 3)
        self._schedule("Nightly", "shithead", "--cron", "0 3 * * *", "--timezone", "Europe/Berlin", "--unrated")
        self._schedule("Overdue", "shithead", "--cron", "* * * * *", "--rounds", 2, "--unrated")

    def _submit(self, owner, bot, *variants, check=True):
        command = ["bot", "submit", bot, "--wait", *_flags("--variant", variants)]
        return self.cli.json(*command, check=check, token=self.tokens[owner])

    def _start(self, name, variant, *options, bots=()):
        started = self.cli.json("tournament", "run", variant, "--name", name, *options, *_flags("--bot", bots))
        self.tournaments[name] = started["id"]
        return started["id"]

    def _play(self, *plan, bots=()):
        self.cli.run("tournament", "show", self._start(*plan, bots=bots), "--wait")

    def _play_some(self, arena, tournament, matches):
        worker = arena.spawn("worker", stderr=subprocess.DEVNULL)
        try:
            eventually(lambda: self.cli.json("tournament", "show", tournament)["matches_done"] >= matches, every=0.02)
        finally:
            stop(worker)
        assert self.cli.json("tournament", "show", tournament)["status"] == "running"

    def _schedule(self, name, variant, *options):
        bots = _flags("--bot", ["house:random", "house:heuristic"])
        self.cli.run("schedule", "add", variant, "--name", name, "--deals", 1, *bots, *options)

    def _await_all(self):
        for tournament in self.cli.json("tournament", "list", "--placements"):
            self.cli.run("tournament", "show", tournament["id"], "--wait")
