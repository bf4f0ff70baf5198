"""Random games, as the viewer takes them."""

import json

from arena.conformance.trials import deal_of, played_game
from arena.games.game import WINNING
from arena.games.records import record_game
from arena.games.variants import parse_spec
from arena.viewer.views import ViewedGame, view_of


def viewed(spec, seed=0, **extras):
    variant = parse_spec(spec)
    seats = range(variant.players)
    names = [f"bot {'abcdefghi'[seat]}" for seat in seats]
    return ViewedGame(variant, deal_of(seed), played_game(variant, seed)[1], names, list(seats), **extras)


def as_sent(game, seat=None):
    return json.loads(json.dumps(view_of(game, seat)))


def recorded(spec, seed=0, bots=None):
    game = viewed(spec, seed)
    return record_game(game.variant, game.deal, game.actions, bots or game.names)


def winning_seat(scene):
    (seat,) = (number for number, shown in enumerate(scene.seats) if WINNING in shown.roles)
    return seat


def log_of(game):
    state = game.variant.start(game.deal)
    for action in game.actions:
        state.apply(action)
    return state.log
