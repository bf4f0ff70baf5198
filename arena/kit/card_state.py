"""Runs a CardGame: deals it, and works out from its declared piles what each seat sees."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from arena.games.actions import Action
from arena.games.cards import HIDDEN, Card
from arena.games.deals import Deal
from arena.games.game import Pile, Scene, SeatScene, State
from arena.games.portability import attributes_of
from arena.kit.data import copied, to_data
from arena.kit.plain import PlainState
from arena.kit.views import PlainView, in_words

if TYPE_CHECKING:
    from arena.kit.card_game import CardGame, Place
    from arena.kit.card_variant import CardVariant

SHAPES, UNSEEN = "_shapes", "_unseen"
"""A view's keys for what JSON would forget of its values, and for whether some attribute is left out."""
ADDED = ("variant", "seat", "hand", SHAPES, UNSEEN)
"""The keys of a view that are not the game's own attributes."""


class CardState(PlainState):
    variant: "CardVariant"

    def __init__(self, variant: "CardVariant", deal: Deal, attributes: dict[str, Any] | None = None) -> None:
        super().__init__(variant, deal)
        self._hold(attributes or {"totals": list(self.totals)})
        self._before: tuple[Counter[Card], list[Any]] = (Counter(), [])
        """The open cards and the secrets, as they were before the last logged move."""

    def _hold(self, attributes: dict[str, Any]) -> None:
        game: CardGame = self.variant.rules.__new__(self.variant.rules)
        game.__dict__, game._state = attributes, self
        self.game = game

    def unshare(self) -> None:
        self._hold(copied(vars(self.game)))

    def __reduce__(self) -> Any:
        own = {name: value for name, value in attributes_of(self, State).items() if name != "game"}
        return CardState, (self.variant, self.deal, vars(self.game)), own

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        for name, value in attributes.items():
            setattr(self, name, value)

    def deal_hand(self) -> None:
        game, variant = self.game, self.variant
        if not self.hand:
            type(game).__init__(game)
        for name, place in variant.places.items():
            empty: list[Any] = [[] if place.holds_cards else None for _ in range(variant.players * place.by_seat)]
            setattr(game, name, empty)
        game.stock = self.deal.shuffle(self.hand, variant.cards)[::-1]
        game.hand_number, game.to_move = self.hand, self.hand % variant.players
        game.deal()
        self.to_move = game.to_move

    def choices(self) -> Iterable[str]:
        legal = self.game.legal()
        return sorted(legal) if isinstance(legal, set) else legal

    def play(self, action: Action) -> None:
        if self.log is not None:
            self._before = self._open_cards(), self._secrets()
        self.game.play(action)
        self.to_move = self.game.to_move

    def end_hand(self, points: Iterable[float], last: bool = False) -> None:
        points = list(points)
        super().end_hand(points, last)
        self.game.totals = [total + number for total, number in zip(self.totals, points, strict=False)]

    def scores(self) -> list[float]:
        try:
            return [float(score) for score in self.game.scores()]
        except Exception as error:
            raise self.variant.fault(error) from error

    def seen_as(self, action: Action, seat: int) -> str:
        if (stated := self.game.seen_as(action)) is not None:
            return stated
        was_open, secrets = self._before
        if self._secrets() != secrets:
            return HIDDEN
        is_open, deck = self._open_cards(), self.variant.cards

        def shown(word: str) -> bool:
            """With two decks, a card that lies open says nothing of its twin."""
            return is_open[word] != was_open[word] or is_open[word] == deck.count(word)

        return " ".join(word if shown(word) else HIDDEN for word in action.split(" "))

    def piles(self) -> Iterator[tuple[str, "Place", int | None, list[Card]]]:
        """Yield each list of cards, with its attribute's name and declaration, and its seat."""
        for name, place in self.variant.places.items():
            if place.holds_cards:
                value = getattr(self.game, name)
                for seat, cards in enumerate(value) if place.by_seat else [(None, value)]:
                    yield name, place, seat, cards

    def _open_cards(self) -> Counter[Card]:
        return Counter(card for _, place, _, cards in self.piles() if place.seen_by == "all" for card in cards)

    def _secrets(self) -> list[Any]:
        return [copied(getattr(self.game, key)) for key, place in self.variant.places.items() if not place.holds_cards]

    def _seen(self, viewer: int | None) -> dict[str, Any]:
        """Return the attributes that a seat sees, with the piles first and their hidden cards covered."""
        seen: dict[str, Any] = {name: [] for name in self.variant.places}
        count = 0
        for name, place, seat, cards in self.piles():
            visible = viewer is None or place.seen_by == "all" or (place.seen_by == "owner" and seat == viewer)
            shown = [*map(str.__str__, cards)] if visible else [HIDDEN] * len(cards)
            count += len(shown)
            seen[name] += [shown] if place.by_seat else shown
        if count != len(self.variant.cards):
            raise self.variant.fault(
                f"has {count} cards in its piles, and {len(self.variant.cards)} in its deck; keep each card in one "
                "seat_pile or middle_pile, also once it is out of play"
            )
        for name, value in vars(self.game).items():
            if name in ADDED:
                raise self.variant.fault(f"has an attribute `{name}`, which every view has already; rename it")
            if (declared := self.variant.places.get(name)) is None:
                seen.update({} if name.startswith("_") else {name: value})
            elif not declared.holds_cards:
                seen[name] = [each if viewer in (None, seat) else None for seat, each in enumerate(value)]
        seen["to_move"] = self.to_move
        return seen

    def view(self, seat: int) -> PlainView:
        try:
            data, shapes = self._seen(seat), {}
        except Exception as error:
            raise self.variant.fault(error) from error
        for name, value in data.items():
            try:
                data[name], shapes[name] = to_data(value)
            except TypeError as error:
                raise self.variant.fault(
                    f"has a {error} in `{name}`; use None, numbers, text, lists, tuples, sets and dicts"
                ) from None
        if shapes := {name: shape for name, shape in shapes.items() if shape}:
            data[SHAPES] = shapes
        if self._secrets() or any(name.startswith("_") for name in vars(self.game)):
            data[UNSEEN] = True
        return PlainView(self.variant, seat, {"hand": data["hands"][seat].copy(), **data})

    def scene(self, seat: int | None) -> Scene:
        """Piles are drawn, a list with a plain value for each seat goes beside the seats, and the rest are facts."""
        players, order = self.variant.players, self.variant.order
        piles: list[list[Pile]] = [[] for _ in range(players)]
        notes: list[list[str]] = [[] for _ in range(players)]
        middle, facts = [], []
        for name, value in self._seen(seat).items():
            place, label = self.variant.places.get(name), name.replace("_", " ")
            if place and place.holds_cards and place.by_seat:
                for own, cards in zip(piles, value, strict=True):
                    if name == "hands":
                        own.append(Pile("hand", tuple(sorted(cards, key=order.__getitem__))))
                    elif cards:
                        own.append(Pile(name.replace("_", "-"), tuple(cards)))
            elif place and place.holds_cards:
                middle += [Pile(name.replace("_", "-"), tuple(value))] * bool(value)
            elif name in ("to_move", "hand_number", "totals") or value is None:
                continue
            elif isinstance(value, str | int | float):
                facts.append((label.capitalize(), in_words(value)))
            elif isinstance(value, list) and len(value) == players and not any(map(_is_collection, value)):
                for note, each in zip(notes, value, strict=True):
                    note += [f"{label}: {in_words(each)}"] * (each is not None)
        seats = (SeatScene(tuple(piles[n]), (), ", ".join(notes[n]), self.totals[n]) for n in range(players))
        return Scene(self.hand, tuple(seats), tuple(middle), tuple(facts))


def _is_collection(value: object) -> bool:
    return not isinstance(value, str | int | float | None)
