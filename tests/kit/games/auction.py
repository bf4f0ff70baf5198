"""A game with cards of its own, sealed bids, a hidden discard, a second shuffle, and attributes that JSON lacks."""

from arena.kit import CardGame, middle_pile, option, seat_pile, seat_secret


class Auction(CardGame):
    """Bid in secret for a prize."""

    deck = (*map(str, range(1, 10)), "Joker", "<i>", "Skip")
    ties = option("split", "what a tie does", choices=("split", "lose"))
    prize = middle_pile(seen_by="all")
    discards = seat_pile(seen_by="owner")
    bids = seat_secret()

    def deal(self):
        for hand in self.hands:
            hand.extend(self.stock.pop() for _ in range(3))
        self.moves, self.bidders = {}, set()

    def legal(self):
        if not self.discards[self.to_move]:
            return {f"discard {card}" for card in self.hands[self.to_move]}
        return [f"bid {coins}" for coins in range(3)]

    def play(self, action):
        seat, self.to_move = self.to_move, 1 - self.to_move
        self.moves[len(self.moves)] = (seat, action.kind)
        if action.kind == "discard":
            self.hands[seat].remove(action.args[0])
            self.discards[seat].append(action.args[0])
            self.shuffle(self.stock)
            self.prize.append(self.stock.pop())
            return
        self.bids[seat] = int(action.args[0])
        self.bidders.add(seat)
        if len(self.bidders) == 2:
            self.reveal(f"The bids are {self.bids}.")
            self.end_hand([len(self.prize) * (bid > min(self.bids)) - bid / 2 for bid in self.bids])

    def guess(self, rng):
        self.bids = [rng.randrange(3) if n in self.bidders and bid is None else bid for n, bid in enumerate(self.bids)]

    @staticmethod
    def heuristic(view, legal, rng):
        return legal[-1]


GAME = Auction
