"""Ways to spoil a good input. Most of the harm that parsers come to is from repetition, so that is favoured."""

import copy
import json

PIECES = [
    *(bytes([byte]) for byte in b"\0\n\r\t \"'\\#,;:|=.[]{}-/\x7f\x80\xff"),
    *(
        b"a.",
        b"[a]\n",
        b"{a=",
        b'{"a":',
        b'{"a":\n',
        b"{\n",
        b"[],",
        b"{},",
        b'"""',
        b"'''",
        b"```\n",
        b"../",
        b"a,\n",
        b"~",
    ),
    *(b"0x", b"f", b"9", b"-1", b"1e999", b"nan", b"NaN", b"true", b"null", b"1979-05-27T07:32:00Z", b"\\ud800"),
    *(b"\\u0000", b"\xff\xff\xff\xff", b"\xff\xff\xff\x7f", b"\0\0\0\0", b"\x0c\0", b"\x0e\0", b"\xff\xfe"),
    *(letter.encode() for letter in "\ufeff\u00a0\u202e\u2028²٣İß\U0001f0a1"),
]
VALUES = [
    None,
    True,
    0,
    1,
    -1,
    2,
    7,
    2**31 - 1,
    2**63,
    10**400,
    0.5,
    1e308,
    "",
    "x",
    "\ud800",
    "\0",
    "~\0/",
    [],
    {},
    [[]],
    [{}],
]
_RAW = "the place of a value that json cannot write"
_REPEATS = (2, 3, 30, 900, 16_000, 100_000)
_MOST_ADDED = 400_000


def spoil_bytes(rng, data):
    data = bytearray(data)
    for _ in range(rng.choice((1, 1, 1, 2, 3, 8))):
        at = rng.randrange(len(data) + 1)
        if rng.random() < 0.3:  # Keys and values begin after these.
            at = data.find(rng.choice(b"\n=:,[ "), at) + 1
        piece = rng.choice(PIECES) if rng.random() < 0.7 else bytes(data[at : at + rng.choice((1, 2, 8, 40))]) or b"a"
        match rng.randrange(7):
            case 0:
                data[at : at + 1] = rng.randbytes(1)
            case 1:
                data[at : at + len(piece)] = piece
            case 2:
                data[at:at] = piece
            case 3:
                del data[at : at + rng.choice((1, 1, 4, 30, len(data)))]
            case 4:
                data[at : at + 1] = rng.choice((b"0x", b"0b", b"", b"1.")) + b"1" * rng.choice(_REPEATS)
            case _:
                data[at:at] = piece * min(rng.choice(_REPEATS), _MOST_ADDED // len(piece))
    return bytes(data)


def spoil_text(rng, data):
    data = spoil_bytes(rng, data)
    if rng.random() < 0.1:
        return data.decode(errors="replace").encode(rng.choice(("utf-16", "utf-16-be", "cp1250", "gbk")), "replace")
    return data


def spoil_toml(rng, data):
    """Now and then, put in a line that is valid TOML of an extreme shape."""
    if rng.random() < 0.8:
        return spoil_text(rng, data)
    count, lines = rng.choice((1, 7, 900, 5000, 16_000)), data.splitlines()
    at = rng.randrange(len(lines))
    key = lines[at].partition(b"=")[0] if b"=" in lines[at] else b"a"
    dotted = rng.choice((b"a.", b"''.", b"options.")) * count + b"a"
    values = (b"0x" + b"f" * count, b"9" * count, b"[" * count + b"]" * count, b"{a=" * count + b"1" + b"}" * count)
    lines[at] = rng.choice((dotted + b" = 1", b"[" + dotted + b"]", *(key + b"= " + value for value in values)))
    return b"\n".join(lines)


def spoil_json(rng, data):
    """Mostly keep it valid JSON, so as to get past the decoder."""
    if rng.random() < 0.3:
        return spoil_text(rng, data)
    root = [json.loads(data)]
    places = _places(root)
    for _ in range(rng.choice((1, 1, 2))):
        # Choosing the key first gives a rare field as much attention as all the cards together.
        parent, key = rng.choice(places[rng.choice(sorted(places))])
        match rng.randrange(6):
            case 0 if isinstance(parent, dict):
                parent[key] = None
                del parent[key]
            case 1:
                other, other_key = rng.choice(places[rng.choice(sorted(places))])
                parent[key] = copy.deepcopy(other.get(other_key) if isinstance(other, dict) else other[other_key])
            case 2:
                parent[key] = _RAW
            case _:
                parent[key] = copy.deepcopy(rng.choice(VALUES))
    depth, count = rng.randrange(900, 1000), rng.choice(_REPEATS)
    many = "[" + ",".join([rng.choice(("{}", "[]", "0", '""'))] * count) + "]"
    raw = rng.choice(("[" * depth + "]" * depth, many, "1e999", "9" * 4000, f'"{"a" * count}"'))
    return json.dumps(root[0]).replace(f'"{_RAW}"', raw).encode()


def _places(root):
    """Return every (container, key) in decoded JSON, grouped by the keys that lead to it."""
    places, waiting = {}, [("", root)]
    for path, parent in waiting:
        for key in parent if isinstance(parent, dict) else range(len(parent)):
            here = f"{path}.{key if isinstance(key, str) else ''}"
            places.setdefault(here, []).append((parent, key))
            if isinstance(parent[key], dict | list):
                waiting.append((here, parent[key]))
    return places
