from queue import Empty

import pytest
from kombu import Connection

from arena.settings import Settings
from arena_workers.broker import broker_config, broker_file
from arena_workers.embedded_broker import MOST_WAITING


@pytest.fixture
def settings(tmp_path):
    return Settings(home=tmp_path / "a home?with#odd%20marks")


@pytest.fixture
def queue(settings):
    config = broker_config(settings)
    with Connection(config["broker_url"], transport_options=config["broker_transport_options"]) as connection:
        yield connection.SimpleQueue("arena", no_ack=True)


def test_messages_come_once_and_in_order(queue):
    for number in range(3):
        queue.put(number)
    assert [queue.get_nowait().payload for _ in range(3)] == [0, 1, 2]
    with pytest.raises(Empty):
        queue.get_nowait()


def test_delivered_messages_take_no_room(queue, settings):
    for number in range(300):
        queue.put(number)
        queue.get_nowait()
    assert broker_file(settings).stat().st_size <= 16 * 1024


def test_with_nobody_listening_only_the_newest_messages_are_kept(queue):
    for number in range(MOST_WAITING + 50):
        queue.put(number)
    assert (queue.qsize(), queue.get_nowait().payload) == (MOST_WAITING, 50)


@pytest.mark.parametrize(
    "harm",
    [
        lambda file: file.unlink(),
        lambda file: file.write_bytes(b""),
        lambda file: file.write_bytes(b"rubbish" * 2000),
        lambda file: file.write_bytes(file.read_bytes()[:4096] + b"\xff" * 4096),
        lambda file: file.write_bytes(file.read_bytes().replace(b'"body"', b"'body'")),
    ],
    ids=["deleted", "emptied", "overwritten", "a page damaged", "a message damaged"],
)
def test_a_harmed_file_loses_its_messages_and_nothing_else(queue, settings, harm):
    queue.put("before")
    harm(broker_file(settings))
    with pytest.raises(Empty):
        queue.get_nowait()
    queue.put("after")
    assert queue.get_nowait().payload == "after"
