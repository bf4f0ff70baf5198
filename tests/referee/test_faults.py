"""Misbehaving bots get the right verdict, and the rest of the table is unharmed."""

import itertools
import socket
import textwrap

import psutil
import pytest

from arena.hosting.errors import HostError
from arena.protocol.conditions import Conditions
from arena.protocol.faults import fault_text
from arena.referee.matches import Player
from tests.harness import FIRST, needs_sandbox

RAW_BOT = """
import os, queue, time, grpc
from arena.protocol.v1 import referee_pb2 as pb

def answer(turns, choices=None):
    choices = [0] * len(turns.turns) if choices is None else choices
    return pb.PlayRequest(answers=pb.Answers(id=turns.id, choices=choices)).SerializeToString()

outbox = queue.SimpleQueue()
outbox.put(pb.PlayRequest(hello=pb.Hello(protocol_version={version})).SerializeToString())
play = grpc.insecure_channel(os.environ["ARENA_REFEREE"]).stream_stream("/arena.protocol.v1.Referee/Play")
count = 0
for data in play(iter(outbox.get, None)):
    message = pb.PlayResponse.FromString(data)
    if message.HasField("strike"):
        print(message.strike.cause)
    if message.HasField("turns"):
        turns, count = message.turns, count + 1
{reply}
"""


def raw_bot(table, reply, version=1):
    path = table.folder / "raw.py"
    path.write_text(RAW_BOT.format(version=version, reply=textwrap.indent(textwrap.dedent(reply), " " * 8)))
    return table.program(path)


def worded(match):
    return [fault_text(fault) for fault in match.conduct[0].faults]


def assert_forfeit(table, bot, kind, cause):
    """The cause is named, the bot is last, and its honest opponent plays every game out."""
    match = table.play(table.match(bot, table.bot(FIRST, name="honest", conditions=Conditions())))
    evidence = match.evidence_by_position()
    assert match.conduct[0].forfeited and cause in worded(match)[-1], worded(match)
    assert (match.conduct[0].faults[-1].kind, match.conduct[0].faults[-1].forfeit) == (kind, True)
    assert match.conduct[1].faults == [] and match.conduct[1].decisions > 0
    assert match.games_played == match.games
    assert evidence.ranks() == [2, 1]
    assert evidence.means() == pytest.approx([-1, 1])
    return match


@pytest.mark.parametrize(
    ("act", "kind", "cause"),
    [
        ("while True: pass", "late", "s of CPU time"),
        ("time.sleep(600)", "late", "slept for"),
        ("os._exit(3)", "exited", "exited with status 3"),
        ("os.kill(os.getpid(), 11)", "exited", "SIGSEGV"),
        ("return 1 / 0", "crashed", "ZeroDivisionError"),
        ("return 'play the joker'", "illegal", "third strike: gave an illegal answer: it returned 'play the joker'"),
        ("hoard = [b'x' * 10_000_000 for _ in range(40)]; time.sleep(600)", "over-limit", "memory"),
    ],
    ids=["loops", "sleeps", "exits", "segfaults", "raises", "answers nonsense", "eats memory"],
)
def test_a_bot_that_fails_forfeits(table, act, kind, cause):
    assert_forfeit(table, table.bot(act), kind, cause)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (r"outbox.put(b'\xff' * 50)", "not a PlayRequest"),
        ("outbox.put(b'')", "not Answers"),
        ("outbox.put(answer(turns, [1000] * 3_000_000))", "over 4 MB"),
        ("outbox.put(answer(turns, []))", "gave 0 choices"),
        ("turns.id += 1000\nfor _ in range(500): outbox.put(answer(turns))", "kept sending Answers"),
    ],
    ids=["garbage", "an empty message", "an oversized message", "no choices", "a flood"],
)
def test_a_bot_that_breaks_the_protocol_forfeits(table, reply, cause):
    assert_forfeit(table, raw_bot(table, reply), "protocol", cause)


def test_an_incompatible_bot_is_told_the_remedy(table):
    assert_forfeit(table, raw_bot(table, "pass", version=99), "protocol", "get the matching SDK")


def test_a_bot_that_never_connects_runs_out_of_its_start_up_budget(table):
    assert_forfeit(
        table, table.bot(FIRST, "time.sleep(600)", Conditions(startup_seconds=1)), "no-start", "did not start in time"
    )


def test_a_slow_start_is_not_charged_to_the_first_turn(table):
    prelude = "while time.process_time() < 1: pass"
    assert table.play(table.match(table.bot(FIRST, prelude))).conduct[0].faults == []


def test_a_bot_that_forks_and_ignores_sigterm_is_ended_with_all_its_children(table):
    prelude = """
        import signal, subprocess
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        for _ in range(3):
            subprocess.Popen(["sleep", "86399.25"], start_new_session=True)
    """
    assert_forfeit(table, table.bot("time.sleep(600)", prelude), "late", "slept")
    assert not [each for each in psutil.process_iter(["cmdline"]) if "86399.25" in (each.info["cmdline"] or [])]


@needs_sandbox
def test_a_bot_that_fills_its_disk_forfeits(table):
    act = "with open('/tmp/hoard', 'wb') as file: file.write(bytes(70_000_000))"
    assert_forfeit(table, table.bot(act), "crashed", "No space left")


def test_printing_100_mb_of_invalid_utf8_costs_nothing_and_is_cut_short(table):
    bot = table.bot(FIRST, r"for _ in range(100): sys.stdout.buffer.write(b'\xff\x1b' * 500_000)")
    assert table.play(table.match(bot)).conduct[0].faults == []
    assert all(0 < len(log.encode()) < 300_000 and "\x1b" not in log for log in bot.logs)


def test_a_fault_names_the_deal_rotation_and_action_of_its_turn(table):
    bot = table.bot(f"assert len(turn.view.pile) < 4\n{FIRST}")
    match = table.match(bot)
    match.rotations = [1]
    (fault,) = table.play(match).conduct[0].faults
    state = match.variant.start(match.deals.deal(fault.deal, 1))
    for action in match.actions[fault.deal][0][: fault.action]:
        state.apply(action)
    assert (fault.rotation, match.deals.seating(fault.deal, 1)[state.to_move]) == (1, 0)
    assert len(state.view(state.to_move).pile) >= 4 and len(state.legal()) > 1


def test_a_match_can_allow_no_strike(table):
    match = table.match(table.bot("return 'play the joker'"))
    match.strikes = 1
    assert [(fault.kind, fault.strike, fault.forfeit) for fault in table.play(match).conduct[0].faults] == [
        ("illegal", 1, True)
    ]


def test_a_crash_on_the_very_last_decision_forfeits(table):
    sound = table.match(table.bot(FIRST), deals=1)
    sound.rotations = [0]
    last = table.play(sound).conduct[0].decisions
    act = f"self.count = getattr(self, 'count', 0) + 1\nif self.count == {last}: os._exit(9)\n{FIRST}"
    match = table.match(table.bot(act, name="doomed"), deals=1)
    match.rotations = [0]
    assert worded(table.play(match)) == ["forfeit: exited with status 9"]
    assert match.conduct[0].decisions == last - 1


@needs_sandbox
def test_a_bot_cannot_read_the_home_dial_out_or_leave_a_note(table):
    table.settings.home.mkdir()
    (table.settings.home / "canary").write_text("tweet")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        prelude = f"""
            import socket
            def attempt(what, action):
                try:
                    action()
                    print(what, "worked")
                except OSError:
                    print(what, "failed")
            attempt("reading", lambda: open({str(table.settings.home / "canary")!r}).read())
            attempt("dialling", lambda: socket.create_connection({listener.getsockname()!r}, 2))
            for note in ("note", "/tmp/note", os.path.expanduser("~/note"), "/dev/shm/note"):
                attempt("remembering", lambda: open(note).read())
            for note in ("note", "/tmp/note", os.path.expanduser("~/note"), "/dev/shm/note"):
                attempt("writing", lambda: open(note, "w").write("the cards"))
        """
        bot = table.bot(FIRST, prelude)
        match = table.play(table.match(bot))
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert match.conduct[0].faults == [] and len(bot.logs) == 2
    assert {line for log in bot.logs for line in log.splitlines() if "worked" in line} == {"writing worked"}


def test_a_message_full_of_illegal_answers_is_one_strike_and_the_bot_is_told(table):
    bot = raw_bot(table, "outbox.put(answer(turns, [999] * len(turns.turns) if count == 2 else None))")
    match = table.play(table.match(bot, deals=10))
    assert [fault.partition(": choice")[0] for fault in worded(match)] == ["strike: gave an illegal answer"] * 2
    assert not match.conduct[0].forfeited
    assert all("choice 999" in log for log in bot.logs)


def test_a_late_answer_is_one_strike_and_never_answers_a_later_turn(table):
    reply = """
        if count == 1:
            missed = answer(turns, [999])
            continue
        if count == 2:
            outbox.put(missed)
        outbox.put(answer(turns))
    """
    match = table.play(table.match(raw_bot(table, reply)))
    assert [fault[:26] for fault in worded(match)] == ["strike: was late: it slept"] * 2
    assert not match.conduct[0].forfeited


def test_time_spent_waiting_for_a_cpu_is_not_charged(table):
    """The bot shares one core with nine hogs, so its wall time is several times its limit."""
    hogs = [psutil.Popen(["sh", "-c", "while :; do :; done"], start_new_session=True) for _ in range(9)]
    try:
        core = psutil.Process().cpu_affinity()[:1]
        for hog in hogs:
            hog.cpu_affinity(core)
        act = f"""
            if not hasattr(self, "wall"):
                cores, started, cpu = os.sched_getaffinity(0), time.monotonic(), time.process_time()
                os.sched_setaffinity(0, {core})
                while time.monotonic() - started < 2 and time.process_time() - cpu < 0.4: pass
                os.sched_setaffinity(0, cores)
                self.wall = time.monotonic() - started
                print(self.wall)
            {FIRST}
        """
        bot = table.bot(act)
        match = table.match(bot, deals=1)
        match.rotations = [0]
        table.play(match)
    finally:
        for hog in hogs:
            hog.kill()
            hog.wait()
    assert float(bot.logs[0]) > 1.6
    assert match.conduct[0].faults == []


def test_an_exception_forfeits_only_the_match_in_which_it_happened(table):
    bot = table.bot(f"assert turn.variant.spec == 'shithead'\n{FIRST}")
    broken, sound = table.match(bot, spec="shithead:free_pickup=true"), table.match(bot, seed="2")
    table.play(broken, sound)
    assert broken.conduct[0].forfeited
    assert sound.conduct[0].faults == []


def test_the_heuristic_takes_a_forfeited_seat_and_the_others_keep_the_gaps_that_they_play_for(table):
    random = table.house("house:random")
    forfeited = table.play(table.match(table.bot(FIRST, "sys.exit(1)"), random, spec="sheepshead"))
    honest = table.play(table.match(table.house(), random, spec="sheepshead"))
    assert forfeited.scores == honest.scores
    penalised, as_played = forfeited.evidence_by_position(), honest.evidence_by_position()
    lost, *gains = (after - before for after, before in zip(penalised.means(), as_played.means(), strict=True))
    assert lost < -7 and gains == pytest.approx([-lost / 4] * 4)
    assert penalised.ranks()[0] == 5


def test_a_bot_that_dozes_through_every_turn_drains_its_bank(table):
    conditions = Conditions(turn_seconds=0.001, bank_seconds=0.3)
    assert_forfeit(table, table.bot(f"time.sleep(0.25)\n{FIRST}", conditions=conditions), "late", "slept for")


def test_a_bot_cannot_use_up_the_referees_file_descriptors(table):
    act = f"""
        if not hasattr(self, "hoard"):
            self.hoard = [socket.socket(socket.AF_UNIX) for _ in range(100)]
            for each in self.hoard:
                each.connect(os.environ["ARENA_REFEREE"].removeprefix("unix:"))
            time.sleep(1)
            closed = select.select(self.hoard, [], [], 0)[0]
            print(100 - sum(not each.recv(1000) for each in closed))
        {FIRST}
    """
    bot = table.bot(act, "import select, socket", Conditions())
    table.play(table.match(bot, deals=1))
    assert [int(log) <= 4 for log in bot.logs] == [True, True]


def test_a_bot_killed_because_the_host_ran_out_of_memory_is_not_charged(table, monkeypatch):
    monkeypatch.setattr("arena.hosting.sandbox.supervisor.kills_for_memory", itertools.count().__next__)
    match = table.match(table.bot("os.kill(os.getpid(), 9)"))
    with pytest.raises(HostError, match="ran out of memory"):
        table.play(match)
    assert match.conduct[0].faults == []


@pytest.mark.parametrize(("failed_starts", "forfeited"), [(1, False), (2, True)])
def test_a_start_on_which_several_matches_depend_is_tried_twice(table, failed_starts, forfeited):
    sound, broken = table.bot(FIRST), table.bot(FIRST, "sys.exit('not today')", name="broken")
    starts = itertools.chain([broken] * failed_starts, itertools.repeat(sound))
    flaky = Player("flaky", lambda: next(starts).new_agent())
    matches = [table.match(flaky, seed=seed) for seed in "ab"]
    table.play(*matches)
    assert [match.conduct[0].forfeited for match in matches] == [forfeited] * 2
    assert "not today" in flaky.logs[0]
