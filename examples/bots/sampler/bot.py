"""Looks ahead with the forward model: guess the hidden cards, try each action, and play on at random.

Random play is a poor guide to a long future, so this searches only the last cards of a hand, and leaves
the rest to the house heuristic.
"""

from arena_sdk import Bot, SheepsheadView, Turn, heuristic, run

SAMPLES = 16
LAST_SHEEPSHEAD_CARDS = 2
LAST_SHITHEAD_CARDS = 12
CLEAR_GAIN = 0.15
"""The gain a game by which an action must beat the heuristic's choice, since a smaller one may be luck."""


class Sampler(Bot):
    def act(self, turn: Turn) -> str:
        usual = heuristic(turn.view, turn.legal, turn.rng)
        if not is_endgame(turn):
            return usual
        totals = dict.fromkeys(turn.legal, 0.0)
        totals[usual] = CLEAR_GAIN * SAMPLES
        for deal in turn.likely_states(SAMPLES):
            # Every action is tried on the same deals, which cancels much of the luck.
            for action in turn.legal:
                state = deal.copy()
                state.apply(action)
                if state.hand == deal.hand:  # Else the action ended the hand.
                    state.playout(turn.rng)
                totals[action] += state.scores()[turn.seat]
        return max(totals, key=totals.__getitem__)


def is_endgame(turn: Turn) -> bool:
    view = turn.view
    if isinstance(view, SheepsheadView):
        return len(view.hand) <= LAST_SHEEPSHEAD_CARDS
    # The pile counts too: with a big one, random players go on for hundreds of turns.
    return not view.stock and sum(seat.cards_left for seat in view.seats) + len(view.pile) <= LAST_SHITHEAD_CARDS


if __name__ == "__main__":
    run(Sampler)
