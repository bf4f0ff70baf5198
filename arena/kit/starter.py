"""The rules. After a change, run `arena game check` on them."""

from arena.kit import RANKS, SUITS, Action, CardGame, middle_pile, option, seat_pile


class Starter(CardGame):
    """Follow suit and take tricks, with a turned card for trump.

    The deal: each player gets the same number of cards. One more is turned up, and its suit is trump.

    Play: the first lead moves on by one seat with each hand. You must follow suit if you can. The highest trump takes
    the trick, or else the highest card of the suit led. Aces are high, and the winner leads next.

    Scoring: each trick is worth a point.
    """

    players = option(3, "the number of players", least=2, most=4)
    cards = option(7, "the cards dealt to each player", least=2, most=7)
    hands_per_game = 3
    deck = tuple(rank + suit for suit in SUITS for rank in "789TJQKA")

    # Every card lies in a pile. `hands` and `stock` are there already. All seats see any other attribute.
    played = seat_pile(seen_by="all")
    turned = middle_pile(seen_by="all")
    taken = middle_pile(seen_by="all")

    def deal(self) -> None:
        for hand in self.hands:
            hand.extend(self.stock.pop() for _ in range(self.cards))
        self.turned.append(self.stock.pop())
        self.trump = self.turned[0][1]
        self.led: str | None = None
        self.tricks = [0] * self.players
        self.voids: list[list[str]] = [[] for _ in range(self.players)]

    def legal(self) -> list[str]:
        hand = self.hands[self.to_move]
        following = [card for card in hand if card[1] == self.led]
        return [f"play {card}" for card in following or hand]

    def play(self, action: Action) -> None:
        seat, card = self.to_move, action.args[0]
        if self.led is None:  # The last trick stays on the table until the next lead.
            for pile in self.played:
                self.taken += pile
                pile.clear()
            self.led = card[1]
        if card[1] != self.led and self.led not in self.voids[seat]:
            self.voids[seat].append(self.led)
        self.hands[seat].remove(card)
        self.played[seat].append(card)
        self.to_move = (seat + 1) % self.players
        if all(self.played):
            self.end_trick()

    def end_trick(self) -> None:
        winner = max(range(self.players), key=lambda seat: self.strength(self.played[seat][0]))
        self.say(f"Seat {winner} takes the trick.")
        self.tricks[winner] += 1
        self.to_move, self.led = winner, None
        if not self.hands[winner]:
            self.end_hand(self.tricks)

    def strength(self, card: str) -> tuple[bool, bool, int]:
        return card[1] == self.trump, card[1] == self.led, RANKS.index(card[0])

    def may_hold(self, seat: int | None, card: str) -> bool:
        """Optional. When a bot samples the hidden cards, a seat gets none of a suit that it could not follow."""
        return seat is None or card[1] not in self.voids[seat]
