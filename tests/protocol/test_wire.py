import pytest
from google.protobuf.empty_pb2 import Empty
from google.protobuf.unknown_fields import UnknownFieldSet

from arena.protocol.v1 import referee_pb2 as pb
from arena.protocol.wire import header, number_field


@pytest.mark.parametrize("field", [1, 15, 16, 31, 32, 2047, 2048, 2**29 - 1])
def test_the_protobuf_library_reads_a_header_of_any_field_and_length(field):
    for length in (0, 127, 128, 16383, 16384, 2**21):
        (read,) = UnknownFieldSet(Empty.FromString(header(field, length) + bytes(length)))
        assert (read.field_number, read.data) == (field, bytes(length))


@pytest.mark.parametrize(("field", "length"), [(0, 1), (2**29, 1), (1, -1)])
def test_a_header_that_protobuf_cannot_hold_is_refused(field, length):
    with pytest.raises(ValueError):
        header(field, length)


@pytest.mark.parametrize("field", [1, 15, 16, 2048])
def test_the_protobuf_library_reads_a_number_of_any_field_and_size(field):
    for number in (0, 63, 64, 127, 128, 16384, 2**52 - 1, 2**56, 2**64 - 1):
        (read,) = UnknownFieldSet(Empty.FromString(number_field(field, number)))
        assert (read.field_number, read.data) == (field, number)


def test_an_event_has_one_field_number_in_turns_and_results():
    assert pb.Turn.EVENTS_FIELD_NUMBER == pb.Result.EVENTS_FIELD_NUMBER
