"""Every command that prints JSON, used as a script would use it, with its results checked."""

from tests.harness import write_bot

RANDOM = "return turn.rng.choice(turn.legal)"


class Tour:
    """`cli` runs in `folder`, which has a release's files. `tag` keeps the names of two tours on one server apart."""

    def __init__(self, cli, folder, tag):
        self.cli, self.folder, self.tag = cli, folder, tag
        self.bot = write_bot(folder, f"{tag}-bot", RANDOM).name
        self.printed = {}

    def take(self, web, backup):
        """Return what each command printed, by the command's name."""
        self._accounts(web)
        self._bots_and_tournaments()
        self._ladders_and_schedules()
        self._without_a_server()
        self._upkeep(backup)
        return self.printed

    def _json(self, command, *arguments, **options):
        answer = self.cli.json(*command.split(), *arguments, **options)
        self.printed.setdefault(command, []).append(answer)
        return answer

    def _accounts(self, web):
        assert self._json("status")["web"] == web
        first, second, third = (f"{self.tag}-user{number}" for number in (1, 2, 3))
        token = self._json("user add", first)["token"]
        assert self._json("user revoke", first, "--reissue")["token"] not in (token, None)
        (self.folder / "roster.csv").write_text(f"username\n{second}\n")
        assert [user["name"] for user in self._json("user import", "roster.csv")] == [second]
        code, elsewhere = self._json("user invite")["code"], {"home": self.folder / "user"}
        assert self._json("login", web, "--invite", code, "--name", third, **elsewhere)["name"] == third
        assert "Only an admin" in self.cli.run("user", "list", check=False, **elsewhere).stderr
        self.cli.run("logout", **elsewhere)
        assert {first, second, third} <= {user["name"] for user in self._json("user list")}

    def _bots_and_tournaments(self):
        sent = self._json("bot submit", self.bot, "--variant", "shithead", "--wait")
        name = sent["bot"]
        assert (sent["version"], sent["status"]) == (1, "active")
        plan = ["shithead", "--bot", name, "--bot", "house:heuristic", "--deals", 10, "--seed", 1]
        played = self._json("tournament run", *plan, "--wait")
        assert [(row["bot"], row["matches"]) for row in played["standings"]] == [("house:heuristic", 1), (name, 1)]
        assert self._json("tournament show", played["id"])["standings"] == played["standings"]
        assert self._json("tournament list")[0]["id"] == played["id"]
        assert len(self._json("tournament export", played["id"])["matches"][0]["games"]) == 20
        assert name in [entry["bot"] for entry in self._json("ladder", "shithead")]
        assert name in [entry["bot"] for entry in self._json("ladders rebuild", "shithead")["entries"]]
        assert name in [bot["bot"] for bot in self._json("bot list")]
        assert self._json("bot show", name)["records"][0]["entry"]["matches"] == 1
        assert self._json("bot logs", name)["logs"][-1]["title"] == "Validation passed"
        assert self._json("bot review", name, "--save", "losses.jsonl")["losses"]
        self.cli.run("bot", "download", name, "download.zip")
        assert self._json("bot check", "download.zip", "--variant", "shithead")["status"] == "passed"
        (match,) = self._json("tournament matches", played["id"])
        assert self._json("tournament void", "--match", match["id"])["voided"] == 1
        started = self._json("tournament run", *plan, "--rounds", 1000)
        assert self._json("tournament cancel", started["id"])["status"] == "cancelled"
        assert self._json("bot retire", name)["status"] == "inactive"
        assert self._json("bot activate", name, "--version", 1)["status"] == "active"
        practice = ["--variant", "shithead", "--practice", "--deals", 1]
        assert "shithead" in self._json("bot connect", self.bot, *practice)["goodbye"]

    def _ladders_and_schedules(self):
        assert self._json("ladders open", "shithead:players=3", "--name", self.tag)["players"] == 3
        added = self._json("schedule add", self.tag, "--at", "2999-06-01 18:00", "--timezone", "Europe/Berlin")
        assert added["next_runs"] == ["2999-06-01T16:00:00Z"]
        assert self._json("schedule list") == [added]
        assert self._json("schedule remove", added["id"])["id"] == added["id"]
        assert self._json("ladders close", self.tag)["open"] is False
        assert self.tag in [ladder["name"] for ladder in self._json("ladders list")]

    def _without_a_server(self):
        assert "dogfight" in [variant["spec"] for variant in self._json("variants")]
        assert self._json("variants", "sheepshead")["players"] == 5
        assert self._json("bot new", "starter")["language"] == "python"
        assert self._json("play", "shithead", "house:random", "--deals", 2, "--seed", 1)["games"] == 4
        rivals = ["house:random", "house:heuristic", "--seed", 1, "--jobs", 1, "--max-deals", 20]
        assert self._json("compare", "shithead", *rivals, "--save", "losses.jsonl")["losses"]
        assert self._json("tournament verify", "exports/strikes.json")["ok"]
        for file in ("records/shithead.jsonl", "records/sheepshead.jsonl"):
            assert all(game["ok"] for game in self._json("replay check", file))
            assert self._json("replay show", file, "--game", 1)[0]["finished"]
        asked = self._json("replay turn", "records/sheepshead.jsonl", "house:heuristic", "--action", 1)
        assert asked["legal"] == ["pass", "pick"]

    def _upkeep(self, backup):
        """These open the database itself, which an old release can do only at its own schema."""
        own = {"home": self.folder / "restored"}
        restored = self._json("restore", backup, **own)
        assert self._json("backup", "backup.zip", **own)["matches"] == restored["matches"] > 0
        assert self._json("restore", "backup.zip", **own)["safety_copy"]
        assert self._json("doctor", **own)["ok"]
