"""Bytes that are no message, and uploads that break off."""

import queue

import grpc
import pytest
from grpc_health.v1 import health_pb2
from grpc_reflection.v1alpha import reflection_pb2

from arena.protocol.relay.v1 import relay_pb2, site_pb2
from arena.protocol.v1 import league_pb2, referee_pb2
from arena.protocol.v1.league_pb2_grpc import LeagueStub
from tests.faults import log_of
from tests.harness import eventually, write_bot

RUBBISH = b"\xff" * 11


def paths(*modules):
    services = [service for module in modules for service in module.DESCRIPTOR.services_by_name.values()]
    return [f"/{service.full_name}/{method.name}" for service in services for method in service.methods]


def refusal(arena, path, *requests):
    with grpc.insecure_channel(arena.local) as channel, pytest.raises(grpc.RpcError) as raised:
        metadata = [("authorization", f"Bearer {arena.admin_token}")]
        list(channel.stream_stream(path)(iter(requests), metadata=metadata, timeout=60))
    return raised.value


def test_every_call_refuses_bytes_that_are_no_message_and_says_so(arena):
    for path in paths(league_pb2, referee_pb2, relay_pb2, health_pb2, reflection_pb2):
        error = refusal(arena, path, RUBBISH)
        assert (error.code(), "11 bytes" in error.details()) == (grpc.StatusCode.INVALID_ARGUMENT, True), path
    assert not [entry for entry in log_of(arena.home) if entry["level"] == "error"]


def test_so_does_a_stream_that_began_well(arena):
    header = league_pb2.SubmitBotRequest(header=league_pb2.SubmissionHeader(filename="bot.py"))
    hello = referee_pb2.PlayRequest(hello=referee_pb2.Hello(protocol_version=1, bot="garbled"))
    for path, first in {"League/SubmitBot": header, "Referee/Play": hello}.items():
        error = refusal(arena, f"/arena.protocol.v1.{path}", first.SerializeToString(), RUBBISH)
        assert error.code() == grpc.StatusCode.INVALID_ARGUMENT


def test_a_call_with_no_request_is_refused_and_not_left_waiting(arena):
    assert refusal(arena, "/arena.protocol.v1.League/GetServer").code() == grpc.StatusCode.INVALID_ARGUMENT


def test_the_sites_private_service_is_not_on_the_public_port(arena):
    assert {refusal(arena, path, b"").code() for path in paths(site_pb2)} == {grpc.StatusCode.UNIMPLEMENTED}


def test_an_upload_that_is_cancelled_halfway_is_not_submitted(arena, tmp_path):
    header = league_pb2.SubmitBotRequest(header=league_pb2.SubmissionHeader(filename="half.py"))
    data = league_pb2.SubmitBotRequest(data=write_bot(tmp_path, "half").read_bytes())
    with grpc.insecure_channel(arena.local) as channel:
        for _ in range(20):
            parts = queue.SimpleQueue()
            parts.put(header)
            parts.put(data)
            metadata = [("authorization", f"Bearer {arena.admin_token}")]
            call = LeagueStub(channel).SubmitBot.future(iter(parts.get, None), metadata=metadata)
            eventually(parts.empty, every=0.01)
            arena.admin.bots()  # By now the server has most likely read both parts.
            call.cancel()
            parts.put(None)
    arena.admin.submit(write_bot(tmp_path, "whole"))
    assert {"half", "whole"} & {each.bot for each in arena.admin.bots()} == {"whole"}
    assert not [entry for entry in log_of(arena.home) if entry["level"] == "error"]
