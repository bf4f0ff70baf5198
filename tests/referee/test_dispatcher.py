"""Duplicate play, batches, and what a seat is sent."""

import asyncio
from collections import Counter
from itertools import pairwise

import pytest

from arena.games.checking import check_record
from arena.games.deals import MatchDeals, new_key
from arena.games.records import record_game
from arena.games.variants import default_specs, parse_spec
from arena.protocol.conditions import Conditions
from arena.protocol.v1 import referee_pb2 as pb
from arena.ratings.designs import plan_round
from arena.referee import dispatcher
from arena.referee.agents import Wishes
from arena.referee.game_pool import Brake
from arena.referee.linked import Exchange, Link, LinkedAgent
from arena.referee.matches import Match, Player
from tests.harness import needs_sandbox


class Eavesdropper(Link):
    """Always chooses the first action, and keeps what it was sent."""

    def __init__(self, max_turns):
        self.max_turns, self.batches, self.results = max_turns, [], []

    async def open(self):
        return Wishes(self.max_turns)

    async def exchange(self, message_id, message, seconds):
        await asyncio.sleep(0)
        self.batches.append(pb.PlayResponse.FromString(message).turns)
        return Exchange(pb.Answers(id=message_id, choices=[0] * len(self.batches[-1].turns)), 0.0)

    def send(self, message):
        self.results += pb.PlayResponse.FromString(message).results.results

    async def close(self):
        return ""

    @property
    def turns(self):
        return [turn for batch in self.batches for turn in batch.turns]


def eavesdropping(max_turns=256):
    links = []

    def new_agent():
        links.append(Eavesdropper(max_turns))
        return LinkedAgent(links[-1], Conditions())

    return Player("spy", new_agent), links


@pytest.mark.parametrize("spec", default_specs())
def test_identical_bots_tie_on_every_deal_and_their_games_replay(table, spec):
    match = table.play(table.match(spec=spec, deals=2))
    assert all(abs(score) < 1e-9 for deal in match.evidence_by_position().scores for score in deal)
    for rotation, actions in enumerate(match.actions[1]):
        check = check_record(record_game(match.variant, match.deals.deal(1, rotation), actions, None)).to_json()
        seating = match.deals.seating(1, rotation)
        assert check["scores"] == pytest.approx([match.scores[1][rotation][position] for position in seating])


def test_every_bot_holds_every_seat_of_a_deal_once_and_neighbours_vary():
    deals = MatchDeals(new_key("1"), 5)
    for deal in range(20):
        for seat in range(5):
            assert sorted(deals.seating(deal, rotation)[seat] for rotation in range(5)) == [0, 1, 2, 3, 4]
    seatings = [deals.seating(deal, 0) for deal in range(20)]
    assert {seating[seating.index(0) - 1] for seating in seatings} == {1, 2, 3, 4}


def test_one_process_plays_one_rotation_of_a_whole_batch_and_meets_no_deal_twice(table):
    spy, links = eavesdropping()
    matches = [table.match(spy, spec="sheepshead:hands=1", deals=6, seed=seed) for seed in "abc"]
    table.play(*matches)
    assert len(links) == 5
    for link in links:
        assert len({result.game for result in link.results}) == len(link.results) == 18
    dealt = Counter((result.game, result.seat) for link in links for result in link.results)
    assert set(dealt.values()) == {1}, "a game's id would link its rotations"


def test_fresh_deals_differ_in_every_rotation_and_attempt():
    deck = parse_spec("sheepshead").deck()
    orders = {
        tuple(MatchDeals(new_key("1"), 5, attempt).deal(0, rotation).shuffle(0, deck))
        for attempt in (1, 2)
        for rotation in range(5)
    }
    assert len(orders) == 10


def test_a_bot_is_sent_the_same_turns_however_they_are_batched(table):
    heard = []
    for max_turns, in_flight in ((1, 1), (7, 20), (256, 1024)):
        spy, links = eavesdropping(max_turns)
        match = table.play(
            table.match(spy, table.house("house:random"), spec="sheepshead:hands=1", deals=30), in_flight=in_flight
        )
        sizes = [len(batch.turns) for link in links for batch in link.batches]
        assert min(max_turns, 8) - 1 <= max(sizes) <= max_turns
        heard.append((sorted(turn.SerializeToString() for link in links for turn in link.turns), match.actions))
    assert heard[0] == heard[1] == heard[2]


def a_field(table, players):
    tables = enumerate(plan_round(len(players), 5, 0))
    return [
        table.match(*(players[each] for each in seated), spec="sheepshead:hands=1", seed=str(number))
        for number, seated in tables
    ]


def test_a_large_fields_messages_are_about_as_full_as_an_even_share_of_its_games(table, monkeypatch):
    monkeypatch.setattr(dispatcher, "_SLOTS", 4)
    monkeypatch.setattr(dispatcher, "_SLOT_SECONDS", 60)
    players = [eavesdropping()[0] for _ in range(40)]
    matches = a_field(table, players)
    asyncio.run(dispatcher.play_rotation(matches, 10_000, Brake(), None))
    games = sum(match.games_played for match in matches)
    turns, messages = (sum(getattr(each.footprint, count) for each in players) for count in ("decisions", "messages"))
    assert turns / messages > 0.8 * games / len(players)


def test_bots_that_are_slow_to_answer_keep_no_other_from_being_asked(table, monkeypatch):
    monkeypatch.setattr(dispatcher, "_SLOTS", 1)
    asked, all_asked, exchange = set(), asyncio.Event(), Eavesdropper.exchange

    async def wait_for_the_others(link, *message):
        asked.add(link)
        if len(asked) == 5:
            all_asked.set()
        await asyncio.wait_for(all_asked.wait(), 60)
        return await exchange(link, *message)

    monkeypatch.setattr(Eavesdropper, "exchange", wait_for_the_others)
    match = table.match(*(eavesdropping()[0] for _ in range(5)), spec="sheepshead:hands=1", deals=30)
    assert table.play(match).finished


def test_forced_moves_are_played_by_the_referee_and_not_counted(table):
    spy, links = eavesdropping()
    match = table.play(table.match(spy, spec="sheepshead"))
    turns = [turn for link in links for turn in link.turns]
    assert min(len(turn.legal) for turn in turns) == 2
    assert match.conduct[0].decisions == len(turns) == len({turn.id for turn in turns})
    assert sum(conduct.decisions for conduct in match.conduct) < sum(
        len(game) for deal in match.actions for game in deal
    )


def test_turns_and_the_result_together_tell_a_seat_every_event_once(table):
    spy, links = eavesdropping()
    match = table.play(table.match(spy, spec="dogfight:jump_in=true", deals=1))
    state = match.variant.start(match.deals.deal(0, 0))
    for action in match.actions[0][0]:
        state.apply(action)
    (result,) = links[0].results
    told = [event for message in (*links[0].turns, result) for event in message.events]
    assert [(event.kind, tuple(event.cards)) for event in told] == [
        (event.kind, event.cards) for event in state.events(result.seat)
    ]
    assert list(result.scores) == state.scores()


def test_ids_and_seeds_count_only_the_seats_own_turns(table):
    spy, links = eavesdropping()
    table.play(table.match(spy, spec="sheepshead:rap=true,blitz=true", deals=10))
    for link in links:
        for game in {turn.game for turn in link.turns}:
            own = [turn for turn in link.turns if turn.game == game]
            assert [turn.id - game for turn in own] == list(range(1, len(own) + 1))
            assert len({(later.seed - turn.seed) % 2**52 for turn, later in pairwise(own)}) <= 1


def test_a_message_stays_within_its_size_limit(table, monkeypatch):
    monkeypatch.setattr("arena.referee.linked._FULL_MESSAGE_BYTES", 2000)
    spy, links = eavesdropping()
    match = table.play(table.match(spy, spec="sheepshead:hands=1", deals=40))
    assert 2000 < max(batch.ByteSize() for link in links for batch in link.batches) < 4000
    assert match.games_played == 200


@needs_sandbox
def test_nothing_in_a_hosted_bots_surroundings_differs_between_deals_or_rotations(table):
    prelude = "import json; print(json.dumps([sys.argv, dict(os.environ)], sort_keys=True))"
    bot = table.bot("return turn.legal[0]", prelude)
    table.play(table.match(bot, seed="a"))
    table.play(table.match(bot, seed="b"))
    assert len(bot.logs) == 4 and len(set(bot.logs)) == 1


def test_a_failure_of_the_host_is_raised_and_charged_to_nobody(table):
    class BrokenLink(Eavesdropper):
        async def exchange(self, message_id, message, seconds):
            raise OSError("no space left on the host")

    variant = parse_spec("shithead")
    players = [Player("bot", lambda: LinkedAgent(BrokenLink(1), Conditions())), table.house()]
    match = Match(variant, players, MatchDeals(new_key(), 2), 2)
    with pytest.raises(OSError, match="no space"):
        table.play(match)
    assert [conduct.faults for conduct in match.conduct] == [[], []]
    assert table.play(table.match(eavesdropping()[0])).games_played == 6, "the failure must not outlive its batch"
