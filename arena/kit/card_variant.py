"""A CardGame as a family of variants."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from random import Random
from typing import Any, TypeVar

from arena.games.cards import HIDDEN, Card
from arena.games.deals import Deal
from arena.games.errors import GameError
from arena.games.families import Family
from arena.games.game import Option, Options, Preset, ScoreUnits, State, canonical_spec
from arena.kit.card_game import CardGame, Place
from arena.kit.card_state import CardState
from arena.kit.plain import PlainVariant
from arena.kit.sampling import Sampler
from arena.kit.views import PlainView, in_words, shown_data

Kind = TypeVar("Kind")


def family_of_class(rules: type[CardGame], name: str) -> Family:
    if missing := [each for each in ("deal", "legal", "play") if getattr(rules, each) is getattr(CardGame, each)]:
        raise GameError(name, f"the game {name} has no method {' or '.join(missing)}")
    options = tuple(each._replace(name=key) for key, each in _declared(rules, Option).items())
    if wrong := [each.name for each in options if each.name != each.name.lower()]:
        raise GameError(name, f"the game {name} has the option {wrong[0]}, whose name must be in lower case")
    summary = (_paragraphs(rules) or [name])[0].removesuffix(".")
    bots = {"heuristic": rules.heuristic} if hasattr(rules, "heuristic") else {}
    return Family(name, (Preset(name, summary, options, partial(CardVariant, rules, name, options)),), house_bots=bots)


def _declared(rules: type, kind: type[Kind]) -> dict[str, Kind]:
    attributes = {name: value for base in reversed(rules.__mro__) for name, value in vars(base).items()}
    return {name: value for name, value in attributes.items() if isinstance(value, kind)}


def _paragraphs(rules: type) -> list[str]:
    return [" ".join(text.split()) for text in re.split(r"\n\s*\n", rules.__doc__ or "") if text.strip()]


class CardVariant(PlainVariant):
    def __init__(self, rules: type[CardGame], name: str, options: Sequence[Option], given: Options) -> None:
        defaults = {each.name: each.default for each in options}
        self._options, self._values = options, {**defaults, **given}
        self.rules: type[CardGame] = type(rules.__name__, (rules,), {"__doc__": rules.__doc__, **self._values})
        """The author's class, with each option's value in its place."""
        blank = self.rules.__new__(self.rules)
        super().__init__(
            canonical_spec(name, self._values, defaults),
            blank.players,
            hands=blank.hands_per_game,
            score_limit=blank.score_limit,
            rules_version=blank.rules_version,
        )
        self.places = _declared(rules, Place)
        self.cards = list(blank.deck)
        if wrong := [card for card in self.cards if not isinstance(card, str) or not re.fullmatch(r"[^\s,?]+", card)]:
            raise self.fault(f'has the card {wrong[0]!r}; a card is one word of text, such as "QC" or "7"')
        self.order = {card: place for place, card in enumerate(self.cards)} | {HIDDEN: len(self.cards)}
        if rules.scores is CardGame.scores:
            self.score_units = ScoreUnits("Points", "A score is a seat's points, less the mean of the table's.")

    def start(self, deal: Deal, logged: bool = True) -> State:
        return CardState(self, deal).begin(logged)

    def deck(self) -> list[Card]:
        return self.cards.copy()

    def all_actions(self) -> Iterable[str]:
        return self.rules.__new__(self.rules).all_actions()

    def explain(self) -> list[tuple[str, str]]:
        """A paragraph that starts with a few words and a colon has those as its heading."""
        sections = []
        for number, text in enumerate(_paragraphs(self.rules)):
            headed = re.fullmatch(r"(\w+(?: \w+){0,2}): (.+)", text) if number else None
            heading, text = headed.groups() if headed else ("Rules" if number else "The game", text)
            sections.append((heading, text[:1].upper() + text[1:]))
        settings = [f"{each.name} is {in_words(self._values[each.name])} ({each.help})" for each in self._options]
        return (sections or super().explain()) + [("Options", f"Here, {'; '.join(settings)}.")] * bool(settings)

    def describe(self, view: PlainView, names: Sequence[str]) -> str:
        data: dict[str, Any] = shown_data(view)
        lines = [f"This is hand {data.pop('hand_number') + 1} of at most {self.hands}."]
        del data["hand"], data["to_move"]
        for key, value in data.items():
            label, place = key.replace("_", " ").capitalize(), self.places.get(key)
            words = _cards_in_words if place and place.holds_cards else in_words
            if (place and place.by_seat) or key == "totals":
                lines.append(f"{label}: {'; '.join(f'{n}: {words(v)}' for n, v in zip(names, value, strict=True))}.")
            else:
                lines.append(f"{label}: {words(value)}.")
        return "\n".join(lines)

    def sampler(self, view: PlainView) -> Callable[[Random], State]:
        return Sampler(self, view).sample


def _cards_in_words(cards: Any) -> str:
    return f"{len(cards)} hidden" if HIDDEN in cards else in_words(cards)
