"""Bots whose methods are async, wherever a bot is run."""

import asyncio
import multiprocessing
import subprocess
import sys
import threading

import pytest

from arena.protocol.v1 import referee_pb2 as pb
from arena_sdk import ArenaError, Bot, evaluate, play_games
from arena_sdk.rl import gym_env
from arena_sdk.session import Session
from tests.sdk.local_play import play, real_messages, write_folder


class Plain(Bot):
    def act(self, turn):
        return turn.rng.choice(turn.legal)


class Waiting(Bot):
    """Plays as Plain does, with answers that come out of order."""

    concurrency = 5

    def __init__(self):
        self.loops, self.threads = {asyncio.get_running_loop()}, set()
        self.under_way = self.most = self.ended = 0

    async def act(self, turn):
        self.loops.add(asyncio.get_running_loop())
        self.threads.add(threading.current_thread())
        self.under_way += 1
        self.most = max(self.most, self.under_way)
        for _ in range(1 + turn.seed % 3):
            await asyncio.sleep(0)
        self.under_way -= 1
        return turn.rng.choice(turn.legal)

    async def game_over(self, result):
        await asyncio.sleep(0)
        self.loops.add(asyncio.get_running_loop())
        self.ended += 1


class Together(Bot):
    async def act_many(self, turns):
        await asyncio.sleep(0)
        return [turn.rng.choice(turn.legal) for turn in turns]


def scores(bot):
    return play_games("sheepshead:hands=1", [bot], 12, seed=1)


def messages():
    return [pb.PlayResponse.FromString(data) for data in real_messages()]


@pytest.mark.parametrize("bot", [Waiting, Together])
def test_an_async_bot_plays_as_the_plain_one_does(bot):
    assert scores(bot) == scores(Plain)
    assert evaluate("shithead", bot, deals=2, seed=1) == evaluate("shithead", Plain, deals=2, seed=1)
    assert list(map(Session(bot).handle, messages())) == list(map(Session(Plain).handle, messages()))


def test_turns_are_under_way_together_up_to_the_limit_on_one_loop_in_the_callers_thread():
    bot = Session(Waiting).bot
    scores(bot)
    scores(bot)
    assert (bot.most, bot.ended, len(bot.loops), bot.threads) == (5, 24, 1, {threading.current_thread()})


def test_it_plays_from_within_a_notebooks_loop():
    async def cell():
        bot = Session(Waiting).bot
        return scores(bot), len(bot.loops)

    assert asyncio.run(cell()) == (scores(Plain), 1)


def test_it_plays_in_a_forked_process_and_then_in_the_parent():
    expected = scores(Waiting)
    child = multiprocessing.get_context("fork").Process(target=lambda: sys.exit(scores(Waiting) != expected))
    child.start()
    child.join()
    assert (child.exitcode, scores(Waiting)) == (0, expected)


def test_it_can_be_a_learners_opponent():
    def rewards(opponent):
        env, done, found = gym_env("sheepshead", opponents=opponent), False, []
        env.reset(seed=1)
        while not done:
            _, reward, done, _, _ = env.step(env.unwrapped.action_masks().argmax())
            found.append(reward)
        return found

    assert rewards(Waiting) == rewards(Plain)


@pytest.mark.parametrize("error", [KeyError("lost"), asyncio.CancelledError()])
def test_an_exception_costs_only_its_own_turn(error):
    message = next(each for each in messages() if len(each.turns.turns) > 1)
    doomed = message.turns.turns[1]

    class Failing(Bot):
        async def act(self, turn):
            if turn.game == doomed.game:
                raise error
            return turn.legal[1]

    answers = Session(Failing).handle(message)
    assert (answers.crashed_turns, answers.choices[0]) == ([doomed.id], 1)
    assert answers.note.startswith(type(error).__name__)


@pytest.mark.parametrize("method", ["act", "act_many", "game_over"])
def test_exceptions_pass_through_in_the_authors_own_process(method):
    async def fail(self, given):
        raise KeyError(method)

    with pytest.raises(KeyError, match=method):
        scores(type("Failing", (Plain,), {method: fail}))


@pytest.mark.filterwarnings("ignore:coroutine .* was never awaited")
def test_a_limit_under_which_nothing_could_run_is_refused():
    with pytest.raises(ArenaError, match=r"Stuck\.concurrency must be a whole number from 1, not 0"):
        scores(type("Stuck", (Waiting,), {"concurrency": 0}))


HOSTED = """
import asyncio
from arena_sdk import Bot, run

class Queued(Bot):
    def __init__(self):
        self.queue = asyncio.Queue()
        self.worker = asyncio.create_task(self.serve())

    async def serve(self):
        while True:
            turn, answer = await self.queue.get()
            answer.set_result(turn.text.splitlines()[-1])

    async def act(self, turn):
        answer = asyncio.get_running_loop().create_future()
        await self.queue.put((turn, answer))
        return await answer

run(Queued)
"""


def test_a_hosted_bots_task_lives_from_its_start_to_a_quiet_end(tmp_path):
    (match,) = play(write_folder(tmp_path / "queued", {"bot.py": HOSTED}))
    assert (match.conduct[0].faults, match.players[0].logs) == ([], [])
    assert match.conduct[0].decisions > 20


def test_an_exit_ends_a_hosted_bot_with_its_own_words_alone(tmp_path):
    program = HOSTED.replace("return await answer", "raise SystemExit('No credit left.')")
    (match,) = play(write_folder(tmp_path / "broke", {"bot.py": program}), deals=1)
    assert match.players[0].logs == ["No credit left.\n"]


def test_other_bots_load_neither_asyncio_nor_the_texts():
    program = (
        "import sys, arena_sdk.session as s; s.Session(s.Bot);"
        "print([m for m in sys.modules if m == 'asyncio' or m.endswith(('awaiting', 'turn_text', '.position'))])"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "[]\n"
