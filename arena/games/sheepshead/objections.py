"""Why an action is illegal, in a card player's words."""

from arena.games.actions import Action
from arena.games.cards import SUIT_NAMES, SUITS
from arena.games.errors import MalformedError
from arena.games.sheepshead.choices import CALL, CHOICES, OVER, PHASES, PLAY, parse_action
from arena.games.sheepshead.deck import ACES, NAMES, NUMBERS, TENS, UNDER, highest, names_of, plain_suit
from arena.games.sheepshead.rules import blitz_cards, fail_aces
from arena.games.sheepshead.table import Table


def objection(table: Table, text: str) -> str:
    if table.phase == OVER:
        return "the game is over"
    try:
        action = parse_action(text)
    except MalformedError as error:
        return str(error)
    if action != text:
        return f"{text!r} must be written '{action}'"
    seat = table.to_move
    if action not in CHOICES[table.phase]:
        return f"seat {seat} must {_duty(table)}, not '{action}'{_why_not(table, action)}"
    card = NUMBERS[action.args[0]]
    if table.phase == CALL:
        return f"seat {seat} cannot call {NAMES[card]}: {_call_objection(table, card)}"
    if not table.held(seat) >> card & 1:
        return f"seat {seat} does not hold {NAMES[card]}; the hand is {_listed(table.held(seat))}"
    return f"seat {seat} {_play_objection(table, UNDER if card == table.under_card else card)}"


def suit_name(table: Table, suit: int) -> str:
    return "trump" if suit == table.trumps else SUIT_NAMES[SUITS[plain_suit(highest(suit))]]


def _listed(cards: int) -> str:
    return " ".join(names_of(cards))


def _duty(table: Table) -> str:
    phase = PHASES[table.phase]
    return {
        "trump": "name trump",
        "bury": "bury a second card" if table.buried else "bury two cards",
        "call": "call a partner or go alone",
        "under": "lay a card under",
        "blind": "name the tricks that take the blind",
        "play": "play a card",
    }.get(phase, f"{phase} or pass")


def _why_not(table: Table, action: Action) -> str:
    """Name the rule that keeps this kind of action from the seat, where it is more than timing."""
    rules, kind = table.rules, action.kind
    if kind == "trump" and not rules.target:
        return ": trump is fixed in this game"
    if kind in ("call", "alone", "under") and rules.partner != "ace":
        return ": there is no call in this game"
    if kind == "bury" and not rules.blind_size:
        return ": there is no blind with four players"
    if (kind == "blitz" and not rules.blitz) or (kind in ("rap", "re-rap") and not rules.rap):
        return f": this game is played without the {kind}"
    if kind == "under" and table.phase > CALL and not table.contract.under:
        return ": a card goes under only when the picker's eight cards allow no other call"
    if kind == "blitz" and not blitz_cards(table.held(table.to_move)):
        return ": a blitz shows both black queens, both red queens or all four jacks"
    if kind == "blitz":
        return ": a blitz comes between the call and the rap, once a hand"
    if kind == "rap":
        return ": only a defender seated after the picker may rap, before play and once a hand"
    if kind == "re-rap":
        return ": only the picker or the partner may re-rap, once, in answer to a rap"
    if kind == "blind" and table.phase == PLAY:
        return ": the dealer names those tricks once, before a leaster or moster"
    return ""


def _call_objection(table: Table, card: int) -> str:
    bit, eight = 1 << card, table.hands[table.to_move] | table.buried
    if bit & fail_aces(table.contract.trump) == 0 and bit & fail_aces(table.contract.trump) << 1 == 0:
        return "only a fail ace or a fail ten can be called"
    if bit & eight:
        return "it was among the picker's eight cards"
    if bit & ACES:
        suit = SUIT_NAMES[NAMES[card][1]]
        return f"the picker holds no fail {suit}, and the eight cards allowed another call"
    if fail_aces(table.contract.trump) & ~eight:
        return "a ten can be called only by a picker who had all three fail aces"
    return f"the picker has buried {NAMES[card - 1]}"


def _play_objection(table: Table, card: int) -> str:
    hand, bit = table.hands[table.to_move], 1 << card
    following = hand & table.led
    if following >> UNDER:
        return f"must play the under card, {NAMES[table.under_card]}, when the called suit is led"
    if following and not bit & following:
        aside = "; the under card belongs to the called suit alone" if card == UNDER else ""
        return f"must follow {suit_name(table, table.led)} and holds {_listed(following)}{aside}"
    suit, bound = suit_name(table, table.unled), table.bound_card()
    if card == UNDER:
        return f"may not discard the under card, {NAMES[table.under_card]}, before the last trick"
    if not bound:
        return f"is the picker, and must keep {NAMES[card]}, the last of the called suit, until it is led"
    is_ace_to_ten = bool(table.partner_card & TENS and bound & ACES)
    name = _listed(bound) + (", the ace of the called ten," if is_ace_to_ten else ", the called card,")
    if following:
        return f"must play {name} when {suit} are first led"
    if table.trick_size == 0:
        return f"holds {name} and may lead {suit} only with it"
    return f"may not discard {name} until {suit} have been led"
