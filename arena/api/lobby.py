"""The public Referee service, where remote bots wait to be called to a table."""

import asyncio
import logging
import secrets
import time
from collections.abc import Collection
from contextlib import suppress

import grpc
from sqlalchemy.exc import SQLAlchemyError

from arena.api.calls import Access, Arena, Context, bearer_token
from arena.api.site_link import SiteLink
from arena.games.errors import ArenaError
from arena.league.accounts import Caller
from arena.league.bots import presence, submissions
from arena.league.errors import LimitError, NotFoundError, UnauthenticatedError
from arena.league.ladders import lookup, opening
from arena.processes.daemons import Outage
from arena.protocol.relay.v1.site_pb2 import PractiseRequest
from arena.protocol.v1 import referee_pb2 as pb
from arena.referee.loop_clock import LoopClock
from arena.referee.practice import MOST_PRACTICE_DEALS
from arena.referee.remote import RemoteBot
from arena.referee.streams import BotStream
from arena.store.columns import LARGEST_ID
from arena.store.database import first_line
from arena.store.models import Version

log = logging.getLogger(__name__)

_PRESENCE_CHECK_SECONDS = presence.PRESENCE_SECONDS / 4
_PRACTICE_TABLES = 4  # They share the site's process. Others wait their turn.


class Lobby:
    def __init__(self, arena: Arena, site: SiteLink) -> None:
        self._arena, self._site = arena, site
        self._opened_at = time.monotonic()
        self._clock = LoopClock()
        self._bots: dict[int, RemoteBot] = {}
        self._practising: dict[int, RemoteBot] = {}
        self._practice_tables = asyncio.Semaphore(_PRACTICE_TABLES)
        self._tokens: dict[int, str | None] = {}
        self._outage = Outage("cannot record which remote bots are online")

    def bot(self, version_id: int) -> RemoteBot:
        """Return a version's bot, or a practising one by its number."""
        if version_id > LARGEST_ID:
            if version_id not in self._practising:
                raise NotFoundError("The practice is over.")
            return self._practising[version_id]
        if version_id not in self._bots:
            self._bots[version_id] = self._new_bot()
        return self._bots[version_id]

    def _new_bot(self) -> RemoteBot:
        """After a restart of the server, every bot has its whole grace period to come back in."""
        return RemoteBot(self._arena.settings.grace_seconds, self._clock, away_since=self._opened_at)

    async def play(self, context: Context) -> None:
        caller = await self._arena.caller(context, Access.USER)
        with self._arena.stream_of(caller):
            stream = BotStream(context)
            try:
                hello = await asyncio.wait_for(stream.read_hello(), self._arena.settings.startup_seconds)
            except TimeoutError:
                raise ArenaError("No Hello came. Send one as soon as the stream is open.") from None
            if hello.HasField("practice"):
                await self._practise(stream, hello)
            else:
                await self._wait_for_tables(caller, stream, hello, bearer_token(context))

    async def _practise(self, stream: BotStream, hello: pb.Hello) -> None:
        if hello.practice.deals > MOST_PRACTICE_DEALS:
            raise LimitError(f"Practice is at most {MOST_PRACTICE_DEALS} deals. `arena play` has no such limit.")
        specs = await asyncio.to_thread(self._practice_specs, hello)
        async with self._practice_tables:
            await self._site.ready()
            number = LARGEST_ID + 1 + secrets.randbelow(LARGEST_ID)  # No version has it.
            self._practising[number] = bot = self._new_bot()
            stream.welcome(pb.Welcome())
            bot.attach(stream)
            table = asyncio.create_task(
                self._play_practice(stream, PractiseRequest(bot=number, specs=specs, deals=hello.practice.deals))
            )
            try:
                await stream.run()
            finally:
                table.cancel()
                del self._practising[number]
        stream.raise_any_fault()

    async def _play_practice(self, stream: BotStream, request: PractiseRequest) -> None:
        try:
            stream.finish((await self._site.stub.Practise(request)).summary)
        except grpc.RpcError:
            stream.finish("The server failed. Run the practice again.")

    def _practice_specs(self, hello: pb.Hello) -> list[str]:
        with self._arena.database.read() as session:
            specs = opening.playable_specs(session, hello.variants, False, [])
            return specs or [ladder.spec for ladder in lookup.open_ladders(session)]

    async def _wait_for_tables(self, caller: Caller, stream: BotStream, hello: pb.Hello, token: str | None) -> None:
        version = await asyncio.to_thread(self._register, caller, hello)
        grace = self._arena.settings.grace_seconds
        stream.welcome(pb.Welcome(bot=version.bot.name, version=version.number, grace_seconds=grace))
        bot = self.bot(version.id)
        bot.attach(stream)
        self._tokens[version.id] = token
        log.info("a remote bot connected", extra={"bot": version.bot.name, "version": version.number})
        try:
            await stream.run()
        finally:
            # Not awaited: this call is being cancelled when the bot hangs up.
            asyncio.get_running_loop().run_in_executor(None, self._note_absence, version.id, bot)
        stream.raise_any_fault()

    def _register(self, caller: Caller, hello: pb.Hello) -> Version:
        with self._arena.database.write() as session:
            if hello.resume_version:
                with suppress(NotFoundError):  # A restore may have gone back to before this version.
                    return submissions.resume_remote(session, caller, hello.bot, hello.resume_version)
            return submissions.register_remote(
                session, caller, hello.bot, hello.revision, hello.variants, self._arena.settings
            )

    def _note_absence(self, version_id: int, bot: RemoteBot) -> None:
        with suppress(SQLAlchemyError), self._arena.database.write() as session:  # Its presence lapses anyway.
            presence.mark_online(session, [version_id], bot.online)

    async def keep_presence(self) -> None:
        """Keep telling the database who is here, and show out those whose token has been revoked."""
        while True:
            await asyncio.sleep(_PRESENCE_CHECK_SECONDS)
            present = {version_id: self._tokens[version_id] for version_id, bot in self._bots.items() if bot.online}
            try:
                if time.monotonic() - self._opened_at > self._arena.settings.grace_seconds:
                    await asyncio.to_thread(presence.give_up_on_absent, self._arena.database, present)
                revoked = await asyncio.to_thread(self._note_presence, present) if present else []
            except SQLAlchemyError as error:
                self._outage.goes_on(first_line(error))
                continue
            self._outage.is_over()
            for version_id in revoked:
                self._bots[version_id].dismiss("Your token has been revoked.")

    def _note_presence(self, tokens: dict[int, str | None]) -> Collection[int]:
        revoked = set()
        for version_id, token in tokens.items():
            try:
                self._arena.authenticate(token)
            except UnauthenticatedError:
                revoked.add(version_id)
        with self._arena.database.write() as session:
            presence.mark_online(session, [id_ for id_ in tokens if self._bots[id_].online], True)
        return revoked
