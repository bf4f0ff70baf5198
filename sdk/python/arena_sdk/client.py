"""The league from Python: submit bots, run tournaments, read ladders.

Replies are the messages of league.proto, which documents their fields. A refusal raises ArenaError.
"""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO, Self, TypedDict, TypeVar, Unpack

import grpc

from arena.games.errors import ArenaError
from arena.games.variant_files import load_variant
from arena.protocol.specs import spec_to_send
from arena.protocol.v1 import league_pb2 as pb
from arena.protocol.v1.league_pb2_grpc import LeagueStub
from arena_sdk.commits import commit_of
from arena_sdk.endpoint import UnreachableError, call_error, find_endpoint
from arena_sdk.packing import pack

Request = TypeVar("Request")
Reply = TypeVar("Reply")

_CALL_SECONDS = 60.0
_LONG_CALL_SECONDS = 3600.0
_CHUNK_BYTES = 512 * 1024
_PAGE = 1000
_POLL_SECONDS = 0.2
_OUTAGE_SECONDS = 90.0


class _Conditions(TypedDict, total=False):
    turn_seconds: float | None
    bank_seconds: float | None
    startup_seconds: float | None
    memory_mb: int | None


def _plan(variant: str, name: str, rounds: int, deals: int, bots: Sequence[str], rated: bool) -> pb.TournamentPlan:
    return pb.TournamentPlan(
        variant=spec_to_send(variant), name=name, rounds=rounds, deals=deals, bots=bots, unrated=not rated
    )


class Client:
    """A connection to a server's league.

    With no arguments it uses ARENA_URL and ARENA_TOKEN, else `arena login`, else the local server.
    """

    def __init__(self, url: str | None = None, token: str | None = None, *, ca_file: str | None = None) -> None:
        self._found_by = url, token, ca_file
        self._connect()

    def _connect(self) -> None:
        self._endpoint = find_endpoint(*self._found_by)
        self._channel = self._endpoint.channel()
        self._league = LeagueStub(self._channel)

    def close(self) -> None:
        self._channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _call(
        self, method: "grpc.UnaryUnaryMultiCallable[Request, Reply]", request: Request, seconds: float = _CALL_SECONDS
    ) -> Reply:
        try:
            return method(request, metadata=self._endpoint.metadata, timeout=seconds)
        except grpc.RpcError as error:
            raise call_error(error, self._endpoint) from None

    def _download(
        self, method: "grpc.UnaryStreamMultiCallable[Request, pb.Chunk]", request: Request, into: IO[bytes]
    ) -> None:
        try:
            for chunk in method(request, metadata=self._endpoint.metadata, timeout=_LONG_CALL_SECONDS):
                into.write(chunk.data)
        except grpc.RpcError as error:
            raise call_error(error, self._endpoint) from None

    def _poll(self, read: Callable[[], Reply]) -> Iterator[Reply]:
        """Yield one reading after another. An outage as short as a restart of the server is waited out."""
        answered_at = time.monotonic()
        while True:
            try:
                yield read()
                answered_at = time.monotonic()
            except UnreachableError:
                if time.monotonic() - answered_at > _OUTAGE_SECONDS:
                    raise
                self._reconnect()
            time.sleep(_POLL_SECONDS)

    def _reconnect(self) -> None:
        """Look the server up and connect again, since a restarted one may have another port."""
        stale = self._channel
        try:
            self._connect()
        except UnreachableError:
            return
        stale.close()

    def server(self) -> pb.Server:
        return self._call(self._league.GetServer, pb.GetServerRequest(), seconds=10)

    def site_address(self) -> str:
        """Return the address of the server's site: the one that you gave, or else the one that it gives."""
        return self._endpoint.site or self.server().web.rstrip("/")

    def queue(self) -> pb.Queue:
        return self._call(self._league.GetQueue, pb.GetQueueRequest())

    # Accounts

    def sign_up(self, name: str, invite: str) -> pb.User:
        return self._call(self._league.SignUp, pb.SignUpRequest(name=name, invite=invite))

    def account(self) -> pb.User:
        return self._call(self._league.GetAccount, pb.GetAccountRequest())

    def add_users(self, names: Iterable[str], *, admin: bool = False) -> list[pb.User]:
        return list(self._call(self._league.AddUsers, pb.AddUsersRequest(names=names, admin=admin)).users)

    def users(self) -> list[pb.User]:
        return list(self._call(self._league.ListUsers, pb.ListUsersRequest()).users)

    def revoke_user(self, name: str, *, reissue: bool = False) -> pb.User:
        return self._call(self._league.RevokeUser, pb.RevokeUserRequest(name=name, reissue=reissue))

    def create_invite(self, *, uses: int = 1, days: int = 7) -> pb.Invite:
        return self._call(self._league.CreateInvite, pb.CreateInviteRequest(uses=uses, days=days))

    # Bots

    def submit(
        self,
        bot: str | Path,
        *,
        name: str = "",
        variants: Sequence[str] = (),
        placement: bool = True,
        message: str = "",
        wait: bool = False,
    ) -> pb.Submission:
        """Upload a folder, a .py file or an archive. With `wait`, return once it has been validated."""
        specs = [spec_to_send(variant) for variant in variants]
        with pack(Path(bot)) as upload, upload.path.open("rb") as file:
            header = pb.SubmissionHeader(
                filename=upload.filename,
                name=name,
                variants=specs,
                skip_placement=not placement,
                message=message,
                commit=commit_of(Path(bot)),
            )

            def parts() -> Iterator[pb.SubmitBotRequest]:
                yield pb.SubmitBotRequest(header=header)
                while data := file.read(_CHUNK_BYTES):
                    yield pb.SubmitBotRequest(data=data)

            try:
                sent = self._league.SubmitBot(parts(), metadata=self._endpoint.metadata, timeout=_LONG_CALL_SECONDS)
            except grpc.RpcError as error:
                raise call_error(error, self._endpoint) from None
        if not wait:
            return sent
        verdict = self.wait_for_submission(sent.id)
        verdict.notes.extend(sent.notes)
        return verdict

    def submission(self, submission_id: int) -> pb.Submission:
        return self._call(self._league.GetSubmission, pb.GetSubmissionRequest(id=submission_id))

    def wait_for_submission(self, submission_id: int) -> pb.Submission:
        return next(seen for seen in self._poll(lambda: self.submission(submission_id)) if seen.status != "pending")

    def bots(self, *, owner: str = "") -> list[pb.Bot]:
        bots: list[pb.Bot] = []
        while True:
            page = self._call(self._league.ListBots, pb.ListBotsRequest(owner=owner, offset=len(bots), limit=_PAGE))
            bots += page.bots
            if len(page.bots) < _PAGE:
                return bots

    def bot(self, name: str, *, version: int = 0, variant: str = "") -> pb.BotProfile:
        return self._call(
            self._league.GetBot, pb.GetBotRequest(bot=name, version=version, variant=spec_to_send(variant))
        )

    def activate(self, bot: str, version: int = 0) -> pb.Bot:
        return self._call(self._league.ActivateBot, pb.VersionRequest(bot=bot, version=version))

    def retire(self, bot: str) -> pb.Bot:
        return self._call(self._league.RetireBot, pb.RetireBotRequest(bot=bot))

    def logs(self, bot: str, version: int = 0) -> pb.BotLogs:
        return self._call(self._league.GetBotLogs, pb.VersionRequest(bot=bot, version=version))

    def download(self, bot: str, into: IO[bytes], version: int = 0) -> None:
        self._download(self._league.DownloadBot, pb.VersionRequest(bot=bot, version=version), into)

    def review(self, bot: str, *, version: int = 0, variant: str = "") -> pb.Review:
        """Return the recent deals on which your bot lost most against the others who held the same cards."""
        request = pb.ReviewBotRequest(bot=bot, version=version, variant=spec_to_send(variant))
        return self._call(self._league.ReviewBot, request)

    # Ladders

    def ladders(self) -> list[pb.Ladder]:
        return list(self._call(self._league.ListLadders, pb.ListLaddersRequest()).ladders)

    def ladder(self, variant: str) -> list[pb.LadderEntry]:
        entries: list[pb.LadderEntry] = []
        while True:
            request = pb.GetLadderRequest(variant=spec_to_send(variant), offset=len(entries), limit=_PAGE)
            page = self._call(self._league.GetLadder, request).entries
            entries += page
            if len(page) < _PAGE:
                return entries

    def ladder_summary(self, variant: str) -> pb.Ladder:
        """Return a ladder's verdict, conditions and state of matchmaking, with only its first entry."""
        return self._call(self._league.GetLadder, pb.GetLadderRequest(variant=spec_to_send(variant), limit=1))

    def open_ladder(self, variant: str, *, name: str = "", **conditions: Unpack[_Conditions]) -> pb.Ladder:
        """Open a ladder. Conditions are given as to `set_conditions`."""
        if not name and variant.lower().endswith(".toml"):
            name = load_variant(variant).name or ""
        request = pb.OpenLadderRequest(
            variant=spec_to_send(variant), name=name, conditions=pb.ConditionChanges(**conditions)
        )
        opened = self._call(self._league.OpenLadder, request)
        if request.conditions.ListFields() and not opened.HasField("conditions"):
            raise ArenaError("The ladder is open, but this server is too old to give a ladder conditions of its own.")
        return opened

    def set_conditions(self, variant: str, *, reset: bool = False, **conditions: Unpack[_Conditions]) -> pb.Ladder:
        """Change a ladder's turn_seconds, bank_seconds, startup_seconds or memory_mb; `reset` first clears them all."""
        changes = pb.ConditionChanges(**conditions)
        request = pb.SetConditionsRequest(variant=spec_to_send(variant), conditions=changes, reset=reset)
        return self._call(self._league.SetConditions, request)

    def set_matchmaking(self, variant: str, on: bool) -> pb.Ladder:
        return self._call(self._league.SetMatchmaking, pb.SetMatchmakingRequest(variant=spec_to_send(variant), on=on))

    def close_ladder(self, variant: str) -> pb.Ladder:
        return self._call(self._league.CloseLadder, pb.LadderRequest(variant=spec_to_send(variant)))

    def rebuild_ladder(self, variant: str) -> pb.Ladder:
        return self._call(
            self._league.RebuildLadder, pb.LadderRequest(variant=spec_to_send(variant)), _LONG_CALL_SECONDS
        )

    # Tournaments

    def start_tournament(
        self,
        variant: str,
        *,
        name: str = "",
        rounds: int = 1,
        deals: int = 0,
        seed: str | int | None = None,
        bots: Sequence[str] = (),
        rated: bool = True,
        wait: bool = False,
    ) -> pb.Tournament:
        """Start a round robin. `deals=0` is the variant's default, and no `bots` means all active ones."""
        plan = _plan(variant, name, rounds, deals, bots, rated)
        if seed is not None:
            plan.seed = str(seed)
        started = self._call(self._league.StartTournament, plan, _LONG_CALL_SECONDS)
        return self.wait_for_tournament(started.id) if wait else started

    def challenge(
        self, variant: str, bot: str, rivals: Sequence[str], *, deals: int = 0, wait: bool = False
    ) -> pb.Tournament:
        """Play your bot, as NAME or NAME@VERSION, against rivals. It is unrated, and its `gaps` are the result."""
        named = [rivals] if isinstance(rivals, str) else rivals
        request = pb.ChallengeRequest(variant=spec_to_send(variant), bot=bot, rivals=named, deals=deals)
        started = self._call(self._league.StartChallenge, request)
        return self.wait_for_tournament(started.id) if wait else started

    def estimate_tournament(
        self,
        variant: str,
        *,
        rounds: int = 0,
        deals: int = 0,
        bots: Sequence[str] = (),
        budget_seconds: float | None = None,
    ) -> pb.Estimate:
        """Say what a round robin would cost. A budget chooses the rounds or deals that are left at 0."""
        request = pb.EstimateRequest(plan=_plan(variant, "", rounds, deals, bots, True), budget_seconds=budget_seconds)
        return self._call(self._league.EstimateTournament, request, _LONG_CALL_SECONDS)

    def tournament(self, tournament_id: int) -> pb.Tournament:
        return self._call(self._league.GetTournament, pb.TournamentRequest(id=tournament_id))

    def wait_for_tournament(
        self, tournament_id: int, on_progress: Callable[[pb.Tournament], object] = lambda _: None
    ) -> pb.Tournament:
        for tournament in self._poll(lambda: self.tournament(tournament_id)):
            on_progress(tournament)
            if tournament.status in ("finished", "cancelled"):
                break
        return tournament

    def tournaments(
        self, *, variant: str = "", placements: bool = False, kind: str = "", offset: int = 0, limit: int = 100
    ) -> list[pb.Tournament]:
        request = pb.ListTournamentsRequest(
            variant=spec_to_send(variant), with_placements=placements, kind=kind, offset=offset, limit=limit
        )
        return list(self._call(self._league.ListTournaments, request).tournaments)

    def pause_tournament(self, tournament_id: int) -> pb.Tournament:
        return self._call(self._league.PauseTournament, pb.TournamentRequest(id=tournament_id))

    def resume_tournament(self, tournament_id: int) -> pb.Tournament:
        return self._call(self._league.ResumeTournament, pb.TournamentRequest(id=tournament_id))

    def cancel_tournament(self, tournament_id: int) -> pb.Tournament:
        return self._call(self._league.CancelTournament, pb.TournamentRequest(id=tournament_id))

    def export(self, tournament_id: int, into: IO[bytes], format: str = "json") -> None:
        """Write the tournament to a binary file, as "csv" (the standings), "json" or "records"."""
        request = pb.ExportTournamentRequest(id=tournament_id, format=format)
        self._download(self._league.ExportTournament, request, into)

    def matches(self, *, tournament: int = 0, bot: str = "", offset: int = 0, limit: int = 100) -> list[pb.Match]:
        request = pb.ListMatchesRequest(tournament=tournament, bot=bot, offset=offset, limit=limit)
        return list(self._call(self._league.ListMatches, request).matches)

    def match(self, match_id: int) -> pb.Match:
        return self._call(self._league.GetMatch, pb.GetMatchRequest(id=match_id))

    def void(self, *, match: int = 0, bot: str = "", reason: str = "") -> int:
        """Strike out a match, or all of a bot's, and return how many were."""
        request = pb.VoidMatchesRequest(match=match, bot=bot, reason=reason)
        return self._call(self._league.VoidMatches, request, _LONG_CALL_SECONDS).voided

    # Schedules

    def add_schedule(
        self,
        variant: str,
        *,
        cron: str = "",
        at: str = "",
        timezone: str = "UTC",
        name: str = "",
        rounds: int = 1,
        deals: int = 0,
        bots: Sequence[str] = (),
        rated: bool = True,
    ) -> pb.Schedule:
        plan = _plan(variant, name, rounds, deals, bots, rated)
        return self._call(
            self._league.AddSchedule, pb.AddScheduleRequest(plan=plan, cron=cron, at=at, timezone=timezone)
        )

    def schedules(self) -> list[pb.Schedule]:
        return list(self._call(self._league.ListSchedules, pb.ListSchedulesRequest()).schedules)

    def remove_schedule(self, schedule_id: int) -> pb.Schedule:
        return self._call(self._league.RemoveSchedule, pb.RemoveScheduleRequest(id=schedule_id))
