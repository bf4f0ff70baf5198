"""The house bots. Each is a policy: a view and the legal actions in, one of those actions out."""

from collections.abc import Callable, Sequence
from functools import cache
from importlib import import_module
from random import Random

from arena.games.actions import Action
from arena.games.errors import ArenaError, unknown
from arena.games.families import FAMILIES
from arena.games.game import View

Policy = Callable[[View, Sequence[Action], Random], Action]

_PACKAGES = {family.view: family.house_bots for family in FAMILIES}


@cache
def _family_policy(package: str, style: str) -> Policy:
    """Import a family's policy on first use, as a bot process needs one family at most, and often none."""
    policy: Policy = getattr(import_module(f"{package}.{style}"), style)
    return policy


def random_action(view: View, legal: Sequence[Action], rng: Random) -> Action:
    """Choose any legal action, all equally likely."""
    return rng.choice(legal)


def heuristic(view: View, legal: Sequence[Action], rng: Random) -> Action:
    """Choose by rules of thumb, as a decent club player would."""
    return _family_policy(_PACKAGES[type(view)], "heuristic")(view, legal, rng)


def search(view: View, legal: Sequence[Action], rng: Random) -> Action:
    """Choose by playing out deals that agree with what the seat knows."""
    return _family_policy(_PACKAGES[type(view)], "search")(view, legal, rng)


HOUSE_BOTS: dict[str, Policy] = {"house:random": random_action, "house:heuristic": heuristic, "house:search": search}


def house_bot(name: str) -> Policy:
    """Return the policy of a name such as `house:random`."""
    policy = HOUSE_BOTS.get(name.strip().lower())
    if policy is None:
        raise ArenaError(unknown("house bot", name, HOUSE_BOTS))
    return policy
