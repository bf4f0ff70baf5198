"""Each check raises CheckError if a game fails it, and returns the reason if it does not apply."""

import json
import os
import pickle
import subprocess
import sys
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from random import Random
from typing import Final, Literal, NamedTuple

from arena.bots.house import heuristic, search
from arena.conformance import trials
from arena.conformance.secrecy import hidden_cards, piles_of
from arena.conformance.trials import (
    CheckError,
    Trial,
    deal_of,
    fingerprint,
    played_game,
    random_game,
    require,
    sent_to,
    some_states,
)
from arena.games.checking import check_record
from arena.games.errors import CannotSampleError, IllegalActionError, ScoreError
from arena.games.families import game_fault
from arena.games.records import read_records, record_game
from arena.games.replay import frames
from arena.games.variants import parse_spec
from arena.protocol.families import codec_for, variant_message
from arena.protocol.v1 import referee_pb2 as pb

Check = Callable[[Trial], str | None]
_LONGEST_ACTION: Final = 200
_FEW: Final = 3
"""How many games the dearer checks play."""
_DIVERGES: Final = "a copy goes on differently from its original. Let no two attributes share one list"


def legal_play(trial: Trial) -> None:
    variant, rng, met = trial.variant, Random(0), {"", "?", "pass"}
    for seed in trial.seeds:
        with suppress(ScoreError):  # That is the next check's.
            for step, state in enumerate(random_game(variant, seed)):
                legal = state.legal()
                require(not (state.finished and legal), "a game that is over has legal actions")
                require(state.finished or 0 <= state.to_move < variant.players, f"seat {state.to_move} is to move")
                require(len(set(legal)) == len(legal), f"an action is listed twice in {legal!r:.200}")
                for action in set(legal) - met:
                    is_plain = 0 < len(action) <= _LONGEST_ACTION and action.isprintable()
                    require(
                        is_plain and variant.parse_action(action) == action,
                        f"the action {action!r:.60} must be one line of at most {_LONGEST_ACTION} characters, with "
                        "no space at either end",
                    )
                met.update(legal)
                if step < 12 or (step + seed) % 17 == 0 or state.finished:
                    before = state.view(0), state.scene(None), legal
                    for wrong in rng.sample(sorted(met), min(len(met), 8)):
                        with suppress(IllegalActionError):
                            require(wrong in legal or state.apply(wrong), f"{wrong!r} is accepted, though not legal")
                    require(before == (state.view(0), state.scene(None), state.legal()), "looking changes the game")
                    for action in rng.sample(legal, min(len(legal), 8)):
                        state.copy().apply(action)
            require(1 <= len(state.results) <= variant.hands, f"a game has {len(state.results)} hands")


def zero_sum(trial: Trial) -> None:
    for seed in trial.seeds:
        scores, limit = played_game(trial.variant, seed)[0].scores(), trial.variant.score_limit
        require(len(scores) == trial.variant.players, f"the scores {scores} are not one for each seat")
        require(abs(sum(scores)) <= 1e-6 * max(1, *map(abs, scores)), f"the scores {scores} do not sum to zero")
        require(max(map(abs, scores)) <= limit * (1 + 1e-9), f"the scores {scores} are beyond the limit of {limit:g}")


def repeatable_deals(trial: Trial) -> None:
    variant = trial.variant
    require(parse_spec(variant.spec) == variant == pickle.loads(pickle.dumps(variant)), "its spec names other rules")
    for seed in trial.seeds:
        (state, actions), (again, same) = played_game(variant, seed), played_game(variant, seed)
        require(
            (actions, state.scores(), state.log) == (same, again.scores(), again.log),
            "the same deal and choices give different games. Take all chance from the deal, never from `random`, and "
            "keep nothing from one game to the next",
        )
        record = record_game(variant, deal_of(seed), actions, [f"bot {n}" for n in range(variant.players)])
        (read,) = read_records(json.dumps(record.to_json()))
        check = check_record(read)
        require(
            read == record and (check.actions, check.hands, check.scores) == (actions, state.results, state.scores()),
            f"a game's record does not replay as the game went: {check.error or 'its results differ'}",
        )


def other_processes(trial: Trial) -> None:
    """Python orders a set of texts differently in each process."""
    few = trial._replace(seeds=trial.seeds[:_FEW])
    command = [sys.executable, "-P", "-m", trials.__name__, few.variant.spec, *map(str, few.seeds)]
    settings = {"PYTHONHASHSEED": "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"}
    done = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)
    require(not done.returncode, f"another process cannot play it: {done.stderr.strip().rpartition(chr(10))[2]}")
    require(
        done.stdout.split()[-1] == fingerprint(few),
        "another process plays the same deal differently. Sort any set before you go through it",
    )


def copies(trial: Trial) -> None:
    variant, rng, kept = trial.variant, Random(0), []
    for state in some_states(trial._replace(seeds=trial.seeds[:_FEW]), every=29):
        view, before, twin = state.view(0), (sent_to(variant, state, 0), state.scene(None)), state.copy()
        kept.append((deepcopy(view), repr(view), deepcopy(state), before[1]))
        require((twin.view(0), twin.legal()) == (view, state.legal()), "a copy differs from its original")
        again, dice = state.copy(), rng.random()
        twin.playout(Random(dice))
        require(before == (sent_to(variant, state, 0), state.scene(None)), "playing on a copy changes its original")
        again.playout(Random(dice))
        require(
            (twin.scores(), twin.scene(None)) == (again.scores(), again.scene(None)),
            "playing on one copy changes another. Keep all that changes in the game's own attributes",
        )
    for seed in trial.seeds:
        (ended, actions), state = played_game(variant, seed), variant.start(deal_of(seed), logged=False)
        for step, action in enumerate(actions):
            state = state.copy() if step % 5 == seed % 5 else state
            require(action in state.legal(), _DIVERGES)
            state.apply(action)
        require((state.results, state.scene(None)) == (ended.results, ended.scene(None)), _DIVERGES)
    for view, text, copy, scene in kept:
        require(repr(view) == text, "a view changes as its game goes on")
        require((copy.view(0), copy.scene(None)) == (view, scene), "a copy changes as its original goes on")


def conserved_cards(trial: Trial) -> str | None:
    if not (deck := Counter(trial.variant.deck())):
        return "the game has no deck"
    for seed in trial.seeds[:_FEW]:
        hand, played = 0, Counter[str]()
        for state in random_game(trial.variant, seed):
            piles = [pile for _, pile in piles_of(state.scene(None))]
            if state.hand != hand:
                hand, played = state.hand, Counter()
            # A finished trick may leave the table.
            played |= Counter(card for pile in piles if pile.name == "played" for card in pile.cards)
            lying = Counter(card for pile in piles for card in pile.cards)
            require(not lying - deck, f"the piles hold {' '.join(lying - deck)} more often than the deck does")
            require(not deck - lying - played, f"no pile holds {' '.join(deck - lying - played)}")
    return None


def samples(trial: Trial) -> str | None:
    """Samples are made from a view as a bot is sent it."""
    variant, rng, codec = trial.variant, Random(0), codec_for(trial.variant)
    for state in some_states(trial, every=7):
        seat, view = state.to_move, state.view(state.to_move)
        received = codec.decode_view(getattr(pb.Turn(), codec.field).FromString(codec.encode_view(view)), variant)
        sent, arrived = (json.loads(json.dumps(each.to_dict())) for each in (view, received))
        require(sent.items() <= arrived.items(), "a view does not reach a bot as it was")
        try:
            sampled = received.sample_state(rng)
        except CannotSampleError as error:
            return str(error)
        require(
            (sampled.to_move, sampled.hand, sampled.legal()) == (seat, state.hand, state.legal()),
            f"seat {seat} may choose {state.legal()!r:.150}, but in a sample {sampled.legal()!r:.150}",
        )
        require(sampled.view(seat) == view, "a sample does not give back the view that it was made from")
        gaps = (abs(own - real) for own, real in zip(sampled.scores(), state.scores(), strict=True))
        require(max(gaps) < 1e-6, "a sample has other scores than the game")
        played = sampled.playout(rng)
        require(played and (sampled.finished or sampled.hand == state.hand + 1), "a playout does not end the hand")
    return None


def replays(trial: Trial) -> None:
    variant = trial.variant
    require(all(heading and text for heading, text in variant.explain()), "a part of its rules has no text")
    variant_message(variant)
    for seed in trial.seeds[:_FEW]:
        state, actions = played_game(variant, seed)
        names, events = [f"{{{seat}}}" for seat in range(variant.players)], state.events(0)
        for _, event in state.log or ():
            require(variant.narrate(event, names), f"the event {event} has no words")
        marks = [event for event in events if event.kind in ("hand-started", "hand-ended")]
        require(
            [event.kind for event in marks] == ["hand-started", "hand-ended"] * len(state.results)
            and [event.numbers for event in marks[1::2]] == [hand.points for hand in state.results],
            "each hand's events must run from hand-started to hand-ended, which has its points",
        )
        json.dumps([frame.to_json() for frame in frames(variant, deal_of(seed), actions[:60], seed % variant.players)])


def house_bots(trial: Trial) -> None:
    states = some_states(trial._replace(seeds=trial.seeds[:1]), every=50)
    for step, state in zip(range(30), states, strict=False):
        if len(legal := state.legal()) > 1:
            policy = heuristic if step % 10 else search
            chosen = policy(state.view(state.to_move), legal, Random(step))
            require(chosen in legal, f"house:{policy.__name__} chose {chosen!r:.60}, which is not legal")


CHECKS: Final[dict[str, Check]] = {
    "legal play": legal_play,
    "zero sum": zero_sum,
    "repeatable deals": repeatable_deals,
    "other processes": other_processes,
    "copies": copies,
    "hidden cards": hidden_cards,
    "conserved cards": conserved_cards,
    "samples": samples,
    "replays": replays,
    "house bots": house_bots,
}


class Outcome(NamedTuple):
    name: str
    status: Literal["passed", "skipped", "failed"]
    detail: str = ""
    error: BaseException | None = None


def outcome_of(name: str, check: Check, trial: Trial) -> Outcome:
    try:
        reason = check(trial)
    except CheckError as error:
        return Outcome(name, "failed", str(error))
    except Exception as error:
        return Outcome(name, "failed", str(game_fault(error) or f"{type(error).__name__}: {error}"), error)
    return Outcome(name, "skipped", reason) if reason else Outcome(name, "passed")
