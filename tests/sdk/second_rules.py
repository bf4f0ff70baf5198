"""Some of the rules, written again from the rules pages as an author would. It reads only lines of `arena positions`.

Each `check_` function raises AssertionError where it disagrees with a line. A `flaw` plants a mistake.
"""

POINTS = {"A": 11, "T": 10, "K": 4, "Q": 3, "J": 2}
RANKS = "23456789TJQKA"
PENALTIES = dict.fromkeys("45678", 5) | dict.fromkeys("JQK", 10) | {"A": 15}


def points_of(cards):
    return sum(POINTS.get(card[0], 0) for card in cards)


class Sheepshead:
    """The play and the scoring of a hand with a called card or a lone picker."""

    def __init__(self, line, flaw):
        view, piles = line["view"], line["piles"]
        self.flaw, self.contract, self.seat = flaw, view["contract"], line["seat"]
        self.picker, self.called = self.contract["picker"], self.contract["called_card"]
        self.under = line["views"][self.picker]["under_card"]
        self.hands = [own["hand"] + own.get("under", []) for own in piles]
        self.partner = next((seat for seat, own in enumerate(line["views"]) if own["partner"] == seat), None)
        self.leaders = list(view["leaders"])
        self.played = [self.under if card == "??" else card for card in view["played"] + view["trick"]]
        self.buried, self.doubled = piles[self.picker]["buried"], view["doublers"] > 0

    def suit(self, card):
        if card == self.under and self.flaw != "the under card keeps its suit":
            return self.called[1]
        return "trump" if card[0] in "QJ" or card[1] == self.contract["trump"] else card[1]

    def is_unled(self):
        finished = self.played[: 5 * (len(self.leaders) - 1)]
        return self.called and self.called[1] not in map(self.suit, finished[::5])

    def legal(self):
        hand, trick = self.hands[self.seat], self.played[5 * (len(self.leaders) - 1) :]
        following = [card for card in hand if trick and self.suit(card) == self.suit(trick[0])]
        if not self.is_unled() or len(hand) == 1:
            return following or hand
        in_suit = [card for card in hand if self.suit(card) == self.called[1]]
        bound = [card for card in in_suit if card in (self.called, "A" + self.called[1])]
        if self.flaw == "the picker's ace is free":
            bound = [card for card in bound if card == self.called]
        if following:
            return [card for card in bound if card in following] or following
        if not trick:
            return [card for card in hand if not bound or card in bound or card not in in_suit]
        if self.seat == self.picker and len(in_suit) == 1 and self.flaw != "the picker need not keep a card":
            bound = in_suit
        return [card for card in hand if card not in bound]

    def strength(self, card, led):
        if self.suit(card) == "trump":
            return 100 - (
                ("QJ".index(card[0]) * 4 + "CSHD".index(card[1])) if card[0] in "QJ" else 8 + "ATK987".index(card[0])
            )
        if self.suit(card) != led or card == self.under:
            return 0
        is_highest = card == self.called and self.is_unled() and self.flaw != "the ace beats a called ten"
        return 20 if is_highest else 10 - "ATK987".index(card[0])

    def play(self, card):
        self.hands[self.seat].remove(card)
        self.played.append(card)
        self.seat = (self.seat + 1) % 5
        if len(self.played) % 5 == 0:
            trick = self.played[-5:]
            best = max(trick, key=lambda each: self.strength(each, self.suit(trick[0])))
            self.seat = (self.leaders[-1] + trick.index(best)) % 5
            self.leaders.append(self.seat)

    def game_points(self):
        won = [n for n, winner in enumerate(self.leaders[1:]) if winner in (self.picker, self.partner)]
        taken = points_of(self.buried) + sum(points_of(self.played[5 * n : 5 * n + 5]) for n in won)
        needed, schneider = 60 if self.flaw == "60 wins" else 61, 29 if self.flaw == "30 saves schneider" else 30
        stake = 3 if len(won) in (0, 6) else 2 if taken > 90 or taken <= schneider else 1
        doublings = self.doubled + sum(self.contract[key] is not None for key in ("blitzer", "rapper", "re_rapper"))
        stake *= 2**doublings * (1 if taken >= needed else -1)
        shares = {self.partner: 1, self.picker: 4 if self.partner is None else 2}
        return [stake * shares.get(seat, -1) for seat in range(5)]


def check_sheepshead(line, flaw=None):
    if line["view"]["phase"] != "play":
        return False
    game, after = Sheepshead(line, flaw), line["after"]
    assert sorted(f"play {card}" for card in game.legal()) == sorted(line["legal"])
    game.play(line["action"][5:])
    assert game.leaders == after["views"][0]["leaders"]
    assert after["seat"] == (game.seat if any(game.hands) else None)
    assert [*map(sorted, game.hands)] == [sorted(own["hand"] + own.get("under", [])) for own in after["piles"]]
    for action in line["record"]["hands"][-1]["actions"][line["played"] + 1 :]:
        assert action[5:] in game.legal()
        game.play(action[5:])
    assert game.game_points() == line["points"]
    assert [total + won for total, won in zip(line["view"]["totals"], line["points"], strict=True)] == line["scores"]
    return True


class ShitheadTrumps:
    """The play and the scoring of `shithead-trumps`: 2 resets, 3 attacks, 9 is a ceiling and 10 burns."""

    def __init__(self, line, flaw):
        self.flaw, self.seat, self.attacked = flaw, line["seat"], line["view"]["attacked"]
        self.seats = [{name: [card[0] for card in cards] for name, cards in own.items()} for own in line["piles"]]
        self.pile, self.stock = ([card[0] for card in line["middle"][name]] for name in ("pile", "stock"))

    def goes(self, rank):
        if self.attacked:
            return rank == "3"
        if self.pile[-1:] == ["9"]:
            return rank <= "9" or (rank == "T" and self.flaw == "a ten burns a nine")
        return not self.pile or rank in "239T" or RANKS.index(rank) >= RANKS.index(self.pile[-1])

    def legal(self):
        own = self.seats[self.seat]
        if not (cards := own["hand"] or own["face-up"]):
            return ["flip"]
        most = {rank: 1 if rank == "3" else cards.count(rank) for rank in cards if self.goes(rank)}
        return ["play" + f" {rank}" * (n + 1) for rank in most for n in range(most[rank])] or ["pickup"]

    def play(self, action):
        own, (kind, *cards) = self.seats[self.seat], action.split()
        source = own["hand"] or own["face-up"]
        for card in cards:
            source.remove(card)
        if kind == "flip":
            cards = [own["face-down"].pop(0)]
        while cards and self.stock and len(own["hand"]) < 3:
            own["hand"].append(self.stock.pop())
        if not cards or not self.goes(cards[0]):
            own["hand"] += self.pile + cards
            self.pile, self.attacked = [], False
        elif cards == ["3"]:
            self.attacked = True
        else:
            self.pile += cards
            may_burn = kind != "flip" or self.flaw != "a flip never makes four"
            if cards[0] == "T" or (may_burn and self.pile[-4:] == cards[:1] * 4):
                self.pile = []
                return
        self.seat = (self.seat + 1) % len(self.seats)


def check_shithead_trumps(line, flaw=None):
    if line["view"]["phase"] != "play":
        return False
    game, after = ShitheadTrumps(line, flaw), line["after"]
    assert sorted(game.legal()) == sorted(line["legal"])
    game.play(line["action"])
    assert after["seat"] in (game.seat, None)
    assert [sorted(own["hand"]) for own in game.seats] == [sorted(view["hand"]) for view in after["views"]]
    assert game.pile == after["views"][0]["pile"]
    for action in line["record"]["hands"][-1]["actions"][line["played"] + 1 :]:
        assert action in game.legal()
        game.play(action)
    penalties = [sum(PENALTIES.get(card, 0) for cards in own.values() for card in cards) for own in game.seats]
    assert penalties == line["points"]
    order = [(penalty, any(own.values())) for penalty, own in zip(penalties, game.seats, strict=True)]
    assert [sum((other > own) - (other < own) for other in order) / 3 for own in order] == line["scores"]
    return line["finished"]
