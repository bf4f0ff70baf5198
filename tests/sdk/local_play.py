"""Bots at a real referee's table, with no server."""

import asyncio
import random
from functools import cache

from arena.cli.local.bots import local_player
from arena.games.actions import GAME_CHARACTERS
from arena.games.deals import MatchDeals, new_key
from arena.games.variants import default_specs, parse_spec
from arena.protocol.conditions import Conditions
from arena.protocol.v1 import referee_pb2 as pb
from arena.referee.agents import Wishes
from arena.referee.dispatcher import play_matches
from arena.referee.linked import Exchange, Link, LinkedAgent
from arena.referee.matches import Match, Player
from arena.settings import Settings


def write_folder(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text)
    return folder


def play(bot, specs=("sheepshead",), deals=2, **settings):
    """Play one seeded rotation of each spec against house:random. The bot, a folder or a Player, is position 0."""
    if not isinstance(bot, Player):
        bot = local_player(str(bot), Settings(home=bot.parent / "home", **settings))
    opponent = local_player("house:random", Settings())
    matches = []
    for number, variant in enumerate(map(parse_spec, specs)):
        players = [bot] + [opponent] * (variant.players - 1)
        cards = MatchDeals(new_key(str(number)), variant.players)
        matches.append(Match(variant, players, cards, deals, rotations=[0], note_room=GAME_CHARACTERS))
    asyncio.run(play_matches(matches))
    return matches


class Recorder(Link):
    def __init__(self, text):
        self.messages, self._rng, self._text = [], random.Random(1), text

    async def open(self):
        return Wishes(text=self._text)

    async def exchange(self, message_id, message, seconds):
        self.send(message)
        turns = pb.PlayResponse.FromString(message).turns.turns
        return Exchange(pb.Answers(id=message_id, choices=[self._rng.randrange(len(t.legal)) for t in turns]), 0.0)

    def send(self, message):
        self.messages.append(message)

    async def close(self):
        return ""


@cache
def real_messages(text=False):
    """Return the bytes that the referee sends to a random player in a few games of every variant."""
    recorder = Recorder(text)
    play(Player("recorder", lambda: LinkedAgent(recorder, Conditions())), default_specs(), deals=2)
    return recorder.messages


def as_data(message, key):
    """Read a message with the protobuf library, spelling enums as the docs say. `key` names a field."""

    def value(field, item):
        if field.enum_type:
            names = field.enum_type.values_by_number
            prefix = names[0].name.removesuffix("UNSPECIFIED")
            return names[item].name.removeprefix(prefix).lower().replace("_", "-")
        return as_data(item, key) if field.message_type else item

    def read(field):
        if field.is_repeated:
            return [value(field, item) for item in getattr(message, field.name)]
        absent = field.has_presence and not message.HasField(field.name)
        return None if absent else value(field, getattr(message, field.name))

    return {getattr(field, key): read(field) for field in message.DESCRIPTOR.fields}
