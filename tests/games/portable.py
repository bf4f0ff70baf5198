"""Prints what a bot can do with the engine's objects. Run it under both engines: the output must be the same."""

import copy
import json
import pickle
import sys
from random import Random

from arena.games.deals import RandomDeal
from arena.games.variants import default_specs, parse_spec


def midgame(spec, moves):
    rng = Random(1)
    state = parse_spec(spec).start(RandomDeal(rng))
    for _ in range(moves):
        state.apply(rng.choice(state.legal()))
    return state


def played_out(state):
    rng = Random(2)
    while not state.finished:
        state.apply(rng.choice(state.legal()))
    return state.scores(), len(state.log or ())


def objects():
    for spec in default_specs():
        for moves in (0, 12, 45):
            state = midgame(spec, moves)
            view = state.view(state.to_move)
            state.scene(None)
            yield state, view, view.sample_state(Random(3))


def described(state, view, sample):
    names = [sorted(vars(each)) for each in (view, view.variant.rules)]
    scores = [played_out(each) for each in (view.sample_state(Random(4)), copy.deepcopy(state), state, sample)]
    return [names, view.to_dict(), copy.copy(view) == view, scores]


if __name__ == "__main__":
    if sys.argv[1:] == ["pickle"]:
        sys.stdout.buffer.write(pickle.dumps(list(objects())))
    else:
        print(json.dumps([described(*each) for each in pickle.load(sys.stdin.buffer)]))
