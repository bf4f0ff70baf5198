import random

from arena.hosting.logs import Log


def logged(limit, *chunks):
    log = Log(limit)
    for chunk in chunks:
        log.write(chunk)
    return log.text()


def test_a_short_log_is_whole_however_it_arrived():
    data = ("♠" * 300).encode()
    assert logged(1000, *(data[at : at + 7] for at in range(0, len(data), 7))) == "♠" * 300


def test_a_long_log_keeps_its_start_and_its_end():
    text = logged(200, b"first", b"x" * 5000, b"last")
    assert text.startswith("firstx") and text.endswith("xlast") and "5,009 bytes in all" in text


def test_nothing_that_a_terminal_obeys_survives():
    text = logged(1000, b"\x1b[31mred\x1b[0m\r\n\x1b]0;title\x07\xc2\x9b2J\0\xe2\x80\xae")
    assert text == "red\n\ufffd]0;title\ufffd\ufffd2J\ufffd\ufffd"


def test_noise_becomes_text_within_the_limit():
    rng = random.Random(1)
    for size in range(0, 1500, 37):
        assert len(logged(1000, rng.randbytes(size)).encode()) <= 1000
