"""A family with no cards and no list of presets: `dice-6:Players=9` has nine players with six-sided dice."""

from arena.kit import Family, PlainState, PlainVariant, PlainView, Preset, VariantError

ACTIONS = ["Keep it!", 'Roll "again" # twice', "2", "é {0} <b>"]


class DiceState(PlainState):
    def deal_hand(self):
        self.dice = [self.roll() for _ in range(self.variant.players)]
        self.to_move = 0

    def roll(self):
        return 1 + int(self.draw() * self.variant.sides)

    def choices(self):
        return ACTIONS

    def play(self, action):
        if action != ACTIONS[0]:
            self.dice[self.to_move] = self.roll()
        self.to_move += 1
        if self.to_move == self.variant.players:
            self.end_hand(100 * die for die in self.dice)

    def seen_as(self, action, seat):
        return action

    def view(self, seat):
        return PlainView(self.variant, seat, {"die": self.dice[seat]}, f"You have rolled a {self.dice[seat]}.")

    def unshare(self):
        self.dice = self.dice.copy()


class DiceVariant(PlainVariant):
    def __init__(self, sides, given):
        if set(given) - {"Players"}:
            raise VariantError("the only option is Players")
        players = int(given.get("Players", 2))
        super().__init__(f"dice-{sides}" + f":Players={players}" * (players != 2), players, score_limit=100 * sides)
        self.sides = sides

    def start(self, deal, logged=True):
        return DiceState(self, deal).begin(logged)


def find_preset(name):
    if not (sides := name.removeprefix("dice-")).isdecimal():
        raise VariantError(f"{name} does not say how many sides a die has")
    return Preset(name, "Roll, or keep", (), lambda given: DiceVariant(int(sides), given), any_options=True)


GAME = Family("dice", find_preset=find_preset)
