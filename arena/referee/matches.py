"""A match as the referee is given it, and as it fills it in."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from arena.games.deals import MatchDeals
from arena.games.game import State, Variant
from arena.protocol.faults import Fault, FaultKind
from arena.ratings.evidence import Evidence
from arena.ratings.forfeits import Penalty, current_penalty

if TYPE_CHECKING:
    from arena.referee.agents import Agent, Reply
    from arena.referee.pace import Pace

STRIKES_TO_FORFEIT = 3


class Offence(NamedTuple):
    """What a bot did wrong, before it is charged to a match."""

    kind: FaultKind
    detail: str = ""


class Place(NamedTuple):
    """Where in a match a fault happened, as in Fault."""

    rotation: int
    deal: int | None = None
    action: int | None = None


class Note(NamedTuple):
    """What a bot attached to one of its decisions."""

    position: int
    action: int
    """The index of the decision among the game's actions."""
    text: str


class SavedGame(NamedTuple):
    """A game that was stopped in flight."""

    actions: Sequence[str]
    notes: Sequence[Note]


@dataclass
class Footprint:
    """What a player has cost the host so far, over all its processes. Batches are planned by it."""

    start_seconds: float = 0.0
    """The CPU time that its latest process took to say Hello."""
    memory_mb: float = 0.0
    """The most that one process was seen to use."""
    messages: int = 0
    decisions: int = 0
    seconds: float = 0.0
    """Spent on those decisions, computing or asleep."""
    pace: "Pace | None" = None
    """That of its latest agent."""

    def add(self, reply: "Reply", agent: "Agent") -> None:
        self.pace = agent.pace
        self.messages += agent.pace is not None
        self.decisions += len(reply.seats)
        self.seconds += reply.seconds


@dataclass(eq=False)
class Player:
    """A bot in a batch. It gets a new agent, and so a new process, for every rotation."""

    name: str
    new_agent: Callable[[], "Agent"]
    logs: list[str] = field(default_factory=list)
    footprint: Footprint = field(default_factory=Footprint)


@dataclass
class Conduct:
    """How one player got through one match."""

    decisions: int = 0
    seconds: float = 0.0
    faults: list[Fault] = field(default_factory=list)
    forfeited: bool = False
    counts: Counter[str] = field(default_factory=Counter)
    departures: int = 0
    """How often it went away with turns of this match unanswered."""


class Match:
    """Players at one table for some deals. Only a house player may hold more than one position."""

    def __init__(
        self,
        variant: Variant,
        players: Sequence[Player],
        deals: MatchDeals,
        deal_count: int,
        rotations: Sequence[int] | None = None,
        strikes: int = STRIKES_TO_FORFEIT,
        note_room: int = 0,
    ) -> None:
        self.variant = variant
        self.players = players
        self.deals = deals
        self.deal_count = deal_count
        self.rotations = range(variant.players) if rotations is None else rotations
        """The rotations to play, in order."""
        self.strikes = strikes
        """The strike at which a bot forfeits."""
        self.note_room = note_room
        """How many characters of notes are kept for each seat of each game."""
        self.notes: dict[tuple[int, int], list[Note]] = {}
        """By deal and rotation, for the finished games that have any."""
        self.conduct = [Conduct() for _ in players]
        self.scores: list[list[list[float]]] = [[] for _ in range(deal_count)]
        """By deal, rotation as played, and position."""
        self.actions: list[list[Sequence[str]]] = [[] for _ in range(deal_count)]
        """By deal and rotation as played: every action of the game, forced ones too."""
        self.games_played = 0
        self.in_flight: dict[tuple[int, int], SavedGame] = {}
        """By deal and rotation: the games that were stopped when it was suspended, until they go on."""

    def charge(self, position: int, offence: Offence, place: Place, fatal: bool) -> None:
        """Record a fault of a player who is still in the match. One that is not `fatal` is a strike."""
        conduct = self.conduct[position]
        # A game that was lost with its worker is played again, and its strike must not count twice.
        again = not fatal and any((fault.rotation, fault.deal, fault.action) == place for fault in conduct.faults)
        if not conduct.forfeited and not again:
            strike = 0 if fatal else len(conduct.faults) + 1
            conduct.forfeited = fatal or strike >= self.strikes
            conduct.faults.append(Fault(offence.kind, offence.detail, conduct.forfeited, strike, *place))

    @property
    def games(self) -> int:
        return self.deal_count * len(self.rotations)

    @property
    def finished(self) -> bool:
        return self.games_played == self.games

    def next_games(self) -> tuple[int, list[int]]:
        """Return the first rotation that is not complete, and the deals that it lacks."""
        complete = min(map(len, self.scores))
        return self.rotations[complete], [deal for deal, played in enumerate(self.scores) if len(played) == complete]

    def evidence(self, ids: Sequence[int], penalty: Penalty | None) -> Evidence:
        """Sum the played match up, with these ids for its positions."""
        forfeited, fresh = [conduct.forfeited for conduct in self.conduct], self.deals.fresh_attempt is not None
        return Evidence.from_games(ids, self.scores, forfeited, fresh, self.variant.match_deals, penalty)

    def evidence_by_position(self) -> Evidence:
        """Sum up a match that belongs to no tournament, under today's forfeit rule."""
        needs_penalty = any(conduct.forfeited for conduct in self.conduct)  # Finding it may take a thousand hands.
        return self.evidence(range(len(self.players)), current_penalty(self.variant) if needs_penalty else None)

    def notes_by_action(self, deal: int, rotation: int) -> dict[int, str]:
        return {note.action: note.text for note in self.notes.get((deal, rotation), ())}

    def add_game(self, deal: int, seating: Sequence[int], state: State, actions: Sequence[str]) -> None:
        by_position = [0.0] * len(seating)
        for seat, (position, score) in enumerate(zip(seating, state.scores(), strict=True)):
            by_position[position] = score
            if not self.conduct[position].forfeited:
                self.conduct[position].counts.update(state.counts(seat))
        self.scores[deal].append(by_position)
        self.actions[deal].append(actions)
        self.games_played += 1
