import asyncio

from arena.games.variants import parse_spec
from arena.protocol.conditions import Conditions
from arena.referee import validation
from tests.harness import FIRST, needs_sandbox


def test_a_hosted_python_bot_loads_neither_grpc_nor_pure_python_protobuf(table):
    unwanted = "{'grpc', 'google.protobuf.text_format', 'hashlib'}"
    match = table.play(table.match(table.bot(f"assert not {unwanted} & set(sys.modules)\n{FIRST}")))
    assert (match.conduct[0].faults, match.conduct[0].decisions > 0) == ([], True)


def test_a_bot_may_still_use_all_of_protobuf(table):
    prelude = "from google.protobuf import text_format\nfrom google.protobuf.internal import python_message"
    bot = table.bot(f"assert python_message.GeneratedProtocolMessageType\n{FIRST}", prelude)
    assert table.play(table.match(bot)).conduct[0].faults == []


def test_short_naps_are_charged_a_quarter(table):
    bot = table.bot(f"time.sleep(0.035)\n{FIRST}", "Bot.max_turns = 1", Conditions())
    conduct = table.play(table.match(bot, deals=2)).conduct[0]
    # It is sampled, and a busy machine sees less of it.
    assert conduct.seconds > 0.4 * 0.25 * 0.035 * conduct.decisions


@needs_sandbox
def test_a_lock_on_a_shared_file_cannot_be_seen(table):
    prelude = """
        import fcntl
        for file in [open(os.__file__), open(os.__file__)]:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            fcntl.lockf(file, fcntl.LOCK_SH)
        assert str(os.stat(os.__file__).st_ino) not in open("/proc/locks").read()
    """
    assert table.play(table.match(table.bot(FIRST, prelude))).conduct[0].faults == []


def validate_with_no_time(table, monkeypatch, act):
    """Time is up once the bot has given its first answer."""
    monkeypatch.setattr(validation, "_MOST_SECONDS", 0.0)
    bot = table.bot(act, "Bot.max_turns = 1", Conditions())
    return asyncio.run(validation.validate(lambda _: bot, {parse_spec("shithead"): Conditions()}))


def test_a_validation_that_runs_out_of_time_still_finishes_one_game(table, monkeypatch):
    report = validate_with_no_time(table, monkeypatch, FIRST)
    assert (report.error, report.notes[0]) == ("", "The check of shithead was cut short after 1 of 8 games.")


def test_a_bot_that_can_finish_no_game_does_not_pass_for_want_of_time(table, monkeypatch):
    act = f"self.turns = getattr(self, 'turns', 0) + 1\nassert self.turns < 3, 'lost the plot'\n{FIRST}"
    assert "lost the plot" in validate_with_no_time(table, monkeypatch, act).error
