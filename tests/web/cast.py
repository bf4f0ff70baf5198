"""What the arena of these tests holds."""

BOT = "Żółć AS 2"
"""With a space, letters beyond ASCII, and a word that reads as a card."""
HOUSE_VARIANT = "shithead-trumps:players=8"
MARKUP = '<img src="/nothing" onerror="alert(1)"></title><b id="injected">&amp;'
SECRET = "printed-in-private"


def first_match(arena, spec):
    return arena.admin.matches(tournament=arena.tournaments[spec].id)[0]


def page_paths(arena):
    """One address of each kind of page."""
    tournament, match = arena.tournaments["sheepshead"].id, first_match(arena, "sheepshead").id
    crowded = first_match(arena, HOUSE_VARIANT).id
    return [
        *("/", "/bots", "/tournaments", "/queue", "/sdk", "/docs"),
        *("/ladders", "/rules", "/login", "/manual", "/manual/protocol", "/manual?q=json+lines"),
        *("/ladders/sheepshead", f"/rules/{HOUSE_VARIANT}", f"/bots/{BOT}", f"/tournaments/{tournament}"),
        *(f"/matches/{match}", f"/matches/{match}/games/0/0", f"/matches/{crowded}", f"/matches/{crowded}/games/1/7"),
    ]


def number(text):
    return float(text.replace("−", "-"))
