"""Lists every command: its name, its function and its line in the help.

The help is made from this table alone, so it is quick, and a command imports only what its own module does.
"""

from arena.cli.lazy_loading import Command, Group

_REPLAY = (
    Command("check", "replay.records:check", "Check every record in a file against the rules."),
    Command("show", "replay.records:show", "Tell the games in a file, with all cards open or from one seat's view."),
    Command(
        "turn",
        "replay.turn:turn",
        "Put a recorded turn to a Python bot again, in this process, so that breakpoint() and debuggers work.",
    ),
)

_BOT = (
    Command("new", "bot.new:new", "Write a starter that plays every game at once."),
    Command(
        "check", "bot.check:check", "Run the server's validation on this machine, under the conditions of its ladders."
    ),
    Command("submit", "bot.manage:submit", "Upload a bot."),
    Command(
        "connect",
        "bot.connect:connect",
        "Run a bot on this machine and play the server's matches with it, until Ctrl-C.",
    ),
    Command("list", "bot.manage:list_bots", "List the bots on the server."),
    Command("show", "bot.manage:show", "Show a bot's versions, and its record on each ladder."),
    Command("logs", "bot.manage:logs", "Show a bot's faults and what it printed, oldest first."),
    Command(
        "review",
        "bot.review:review",
        "List the recent deals on which your bot lost most against the others who held the same cards.",
    ),
    Command("activate", "bot.manage:activate", "Put an earlier version, or a retired bot, back in play."),
    Command("retire", "bot.manage:retire", "Take a bot off the ladders and out of future tournaments."),
    Command("download", "bot.manage:download", "Save the code of a version as a zip."),
)

_LADDERS = (
    Command("list", "ladders:list_ladders", "List the server's ladders."),
    Command("open", "ladders:open_ladder", "Open a ladder on any variant (admins)."),
    Command(
        "set",
        "ladders:set_conditions",
        "Change a ladder's clocks, limits or matchmaking, from now on (admins).",
    ),
    Command("close", "ladders:close", "Freeze a ladder's ranking."),
    Command("rebuild", "ladders:rebuild", "Compute a ladder again from the stored results (admins)."),
)

_TOURNAMENT = (
    Command("run", "tournament.manage:run", "Start a round robin of the active bots (admins)."),
    Command("show", "tournament.manage:show", "Show a tournament's progress, standings and cross table."),
    Command("list", "tournament.manage:list_tournaments", "List tournaments, newest first."),
    Command("matches", "tournament.manage:matches", "List a tournament's matches, in planned order."),
    Command(
        "export", "tournament.export:export", "Save a tournament's standings, its games, or all that an audit needs."
    ),
    Command(
        "verify", "tournament.verify:verify", "Deal, replay and score an exported tournament again, with no server."
    ),
    Command("pause", "tournament.manage:pause", "Free the workers from a tournament."),
    Command("resume", "tournament.manage:resume", "Go on with a paused tournament (admins)."),
    Command("cancel", "tournament.manage:cancel", "Stop a tournament."),
    Command(
        "void",
        "tournament.manage:void",
        "Strike out results, and rebuild the standings and ratings without them (admins).",
    ),
)

_SCHEDULE = (
    Command("add", "schedules:add", "Schedule a round robin, once or again and again (admins)."),
    Command("list", "schedules:list_schedules", "List the schedules and their next runs."),
    Command("remove", "schedules:remove", "Remove a schedule."),
)

_USER = (
    Command("add", "user.manage:add", "Add a user, and print their token."),
    Command(
        "import",
        "user.import_roster:import_roster",
        "Add everyone on a roster who has no account yet, and print their tokens as CSV.",
    ),
    Command("list", "user.manage:list_users", "List the users."),
    Command("revoke", "user.manage:revoke", "End a user's tokens."),
    Command("invite", "user.manage:invite", "Make a code with which people sign themselves up."),
)

COMMANDS: tuple[Command | Group, ...] = (
    Command(
        "demo",
        "demo:demo",
        "Start an arena, submit the example bots, play a round robin of each game and print the ladders.",
    ),
    Command("up", "up:up", "Run the server, the site, the scheduler and the workers."),
    Command("worker", "worker:worker", "Run one more worker."),
    Command("status", "status:status", "Show the server."),
    Command(
        "variants",
        "variants:variants",
        "List the variants, or explain one with its options and its rules as configured.",
    ),
    Command("play", "play:play", "Play one match on this machine."),
    Command("compare", "compare:compare", "Find out whether NEW is better than OLD."),
    Command("challenge", "challenge:challenge", "Play your bot against chosen bots on the server, now and unrated."),
    Command("ladder", "ladders:ladder", "Show a variant's ranking."),
    Command("login", "login:login", "Use this server from now on."),
    Command("logout", "login:logout", "Forget the login, so that commands use this machine's own server again."),
    Command(
        "doctor",
        "doctor:doctor",
        "Check the database, the broker, the sandbox and the server, and say how to mend each.",
    ),
    Command("backup", "backups:backup", "Save users, bots, results and ratings in one file."),
    Command(
        "restore", "backups:restore", "Replace all the arena's data with a backup's, keeping a copy of what was there."
    ),
    Group("replay", "Check or show recorded games.", _REPLAY),
    Group("bot", "Write, check, submit and manage bots.", _BOT),
    Group("ladders", "List, open, set, close and rebuild ladders.", _LADDERS),
    Group("tournament", "Run, follow, export and audit round robins.", _TOURNAMENT),
    Group("schedule", "Run tournaments by the clock.", _SCHEDULE),
    Group("user", "Manage accounts (admins).", _USER),
)
