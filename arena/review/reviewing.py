"""A review of games that have been played: which decisions to judge, and which to list as the dearest."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import groupby, islice
from math import sqrt
from random import Random
from statistics import fmean, stdev
from typing import Final, NamedTuple

from arena.comparison.seated import SeatedGame
from arena.games.actions import Action
from arena.games.errors import ArenaError
from arena.games.prompts import Topic, prompts_of
from arena.games.replay import steps
from arena.protocol.v1 import league_pb2 as pb
from arena.review.pricing import FinalLook, FirstLook, Job, SecondLook
from arena.review.sizing import has_own_judge
from arena.review.sums import Cost, joint_interval, summed

Runner = Callable[[Sequence[Job]], Iterable[list[float]]]
"""Gives the jobs' results in order."""

MOST_LISTED: Final = 10
_CANDIDATES_FOR_EACH_LISTED: Final = 4
_JUDGED_FOR_A_CANDIDATE: Final = 100
_MOST_OF_A_HAND: Final = 2
_DECISIONS_A_JOB: Final = 20
_BLUNDER: Final = 2.0
"""A cost that is beyond the judge's own slips, in standard errors of one of its looks."""


class Reviewed(NamedTuple):
    """A game, and where it is to be found."""

    game: SeatedGame
    deal: int
    match: int = 0

    @property
    def cards(self) -> Hashable:
        """Games that share this are not independent, even if they are from different matches."""
        deals = self.game.deals
        return deals.key, self.game.deal, None if deals.fresh_attempt is None else self.game.rotation


class _Turn(NamedTuple):
    game: int
    offset: int
    """How many actions the game had seen."""
    hand: int
    action: int
    topic: Topic
    legal: list[Action]


def review_games(
    games: Sequence[Reviewed], seed: str, run: Runner, most_decisions: int | None = None, listed: int = MOST_LISTED
) -> pb.Review:
    """Judge the bot's own decisions in these games or, if there are too many, a random share of them."""
    games = [each for each in games if each.game.own_actions]
    games_by_deal = Counter(each.cards for each in games)
    turns = [turn for number, each in enumerate(games) for turn in _turns(number, each.game)]
    if len(games_by_deal) < 2 or not turns:
        raise ArenaError("There is too little to review: it takes two deals in which the bot made its own decisions.")
    judged = sorted(Random(seed).sample(turns, min(len(turns), most_decisions or len(turns))))
    losses = [loss for result in run(list(_first_looks(games, judged, seed))) for loss in result]
    costs = [Cost(games[turn.game].cards, turn.topic, loss) for turn, loss in zip(judged, losses, strict=True)]
    review = summed(costs, games_by_deal, weight=len(turns) / len(judged))
    variant = games[0].game.variant
    review.variant, review.weak_judge = variant.spec, not has_own_judge(variant)
    most = min(_CANDIDATES_FOR_EACH_LISTED * listed, listed + len(judged) // _JUDGED_FOR_A_CANDIDATE)
    candidates = list(islice(_candidates(judged, losses), most))
    dearest = _dearest(games, candidates, seed, run, listed, review.found)
    review.decisions.extend(sorted(dearest, key=lambda decision: -decision.loss))
    return review


def _turns(number: int, game: SeatedGame) -> Iterator[_Turn]:
    state, seat, prompts = game.start(), game.seat, prompts_of(game.variant)
    in_hand: Counter[int] = Counter()
    for offset, _ in enumerate(steps(state, game.actions[: game.own_actions])):
        in_hand[state.hand] += 1
        if state.to_move == seat and len(legal := state.legal()) > 1:
            yield _Turn(
                number, offset, state.hand + 1, in_hand[state.hand], prompts(game.variant, state).topic(), legal
            )


def _first_looks(games: Sequence[Reviewed], turns: Sequence[_Turn], seed: str) -> Iterator[Job]:
    for number, own in groupby(turns, key=lambda turn: turn.game):
        offsets = [turn.offset for turn in own]
        for first in range(0, len(offsets), _DECISIONS_A_JOB):
            yield FirstLook(games[number].game, offsets[first : first + _DECISIONS_A_JOB], f"{seed}/{number}")


def _candidates(turns: Sequence[_Turn], losses: Sequence[float]) -> Iterator[_Turn]:
    """Yield the dearest first, but few from one hand, where the same mistake may come round again and again."""
    taken: Counter[tuple[int, int]] = Counter()
    for loss, turn in sorted(zip(losses, turns, strict=True), reverse=True):
        taken[turn.game, turn.hand] += 1
        if loss > 0 and taken[turn.game, turn.hand] <= _MOST_OF_A_HAND:
            yield turn


def _dearest(
    games: Sequence[Reviewed], candidates: Sequence[_Turn], seed: str, run: Runner, listed: int, found: bool
) -> Iterator[pb.CostlyDecision]:
    """Yield those that surely cost. The judge slips too, so if no loss was `found`, only blunders are yielded."""

    def about(turn: _Turn) -> tuple[SeatedGame, list[int], str]:
        return games[turn.game].game, [turn.offset], f"{seed}/{turn.game}"

    closer = zip(run([SecondLook(*about(turn)) for turn in candidates]), candidates, strict=True)
    best = sorted(((result, turn) for result, turn in closer if result), reverse=True)[:listed]
    finalists = [(turn, turn.legal[int(better)]) for (_, better), turn in best]
    final = run([FinalLook(*about(turn), better) for turn, better in finalists])
    for looks, (turn, better) in zip(final, finalists, strict=True):
        noise, (game, deal, match) = stdev(looks), games[turn.game]
        loss, low, high = joint_interval(fmean(looks), noise / sqrt(len(looks)), len(looks), len(finalists))
        if low > (0 if found else _BLUNDER * noise):
            yield pb.CostlyDecision(
                match=match,
                deal=deal,
                rotation=game.rotation,
                seat=game.seat,
                hand=turn.hand,
                action=turn.action,
                offset=turn.offset,
                **turn.topic._asdict(),
                chose=game.actions[turn.offset],
                better=better,
                loss=loss,
                low=low,
                high=high,
            )
