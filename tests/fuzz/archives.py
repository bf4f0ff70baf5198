"""Spoilt uploads and backups, and the way that each is read."""

import bz2
import gzip
import io
import json
import struct
import tarfile
import zipfile
from functools import cache

from arena.hosting.bundles.bundle import normalise, open_bundle
from arena.hosting.errors import HostError
from arena.store.backup_files import is_archive, read_archive
from tests.fuzz.mutations import spoil_bytes, spoil_json, spoil_text
from tests.fuzz.texts import MANIFEST, REQUIREMENTS

BOT = {"ace/bot.py": b"print(1)\r\n", "ace/bot.toml": MANIFEST, "ace/requirements.txt": REQUIREMENTS, "ace/é/x": b""}
BACKUP = {"schema": "0001", "made_at": "2030-01-07T09:00:00+00:00", "release": "1.0", "format": 1}
_PAX_KEYS = ("size", "path", "mtime", "hdrcharset", *(f"GNU.sparse.{key}" for key in ("map", "size", "realsize")))
_PAX_VALUES = ("", "-1", "0,1", "0,-5", "5,99999999999", "9" * 30, "1e9", "nan", "BINARY", "400000")


def zipped(files, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name.encode(errors="replace").decode()[:9000]), content, method)
    return packed.getvalue()


def _tarred(rng, files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w", format=rng.choice((tarfile.GNU_FORMAT, tarfile.PAX_FORMAT))) as archive:
        for name, content in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(content)
            if rng.random() < 0.1:
                info.type = rng.choice([bytes([kind]) for kind in b"1257SLKxg"])
            if rng.random() < 0.2:
                info.pax_headers = {key: rng.choice(_PAX_VALUES) for key in rng.sample(_PAX_KEYS, 2)}
            archive.addfile(info, io.BytesIO(content))
    return packed.getvalue()


def _spoil_zip(rng, data):
    """Overwrite a field of a header, which leaves the rest where the index expects it."""
    if rng.random() < 0.4:
        return spoil_bytes(rng, data)
    at = rng.choice([at for at in range(len(data)) if data.startswith(b"PK", at)]) + rng.randrange(4, 46, 2)
    field = rng.choice((b"\0\0", b"\1\0", b"\x08\x08", b"\x0c\0", b"\x0e\0", b"\xff" * 4, rng.randbytes(2)))
    return data[:at] + field + data[at + len(field) :]


def _spoil_tar(rng, data):
    """Overwrite part of a header, and mend its checksum."""
    at = rng.choice([at for at in range(0, len(data), 512) if data.startswith(b"ustar", at + 257)])
    header = bytearray(data[at : at + 512])
    start = rng.choice((0, 100, 124, 136, 156, 345, 386, 482))
    field = rng.choice((b"\xff" * 12, b"\x80" + b"\x7f" * 11, b"7" * 11, b"S", b"\0", rng.randbytes(4)))
    header[start : start + len(field)] = field
    header[148:156] = b" " * 8
    header[148:156] = b"%06o\0 " % sum(header)
    return data[:at] + header + data[at + 512 :]


def make_upload(rng):
    files, name = dict(BOT), rng.choice(sorted(BOT))
    if rng.random() < 0.3:
        files[name] = spoil_text(rng, files[name])
    elif rng.random() < 0.4:
        files[spoil_bytes(rng, name.encode()).decode(errors="surrogateescape")] = b"x"
    spoilt = rng.random() < 0.6
    if rng.random() < 0.5:
        data = zipped(files, rng.choice((zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)))
        return _spoil_zip(rng, data) if spoilt else data
    data = _spoil_tar(rng, _tarred(rng, files)) if spoilt else _tarred(rng, files)
    data = gzip.compress(data, 1, mtime=0) if rng.random() < 0.7 else data
    return spoil_bytes(rng, data) if rng.random() < 0.2 else data


def read_upload(file):
    try:
        bundle = normalise(file, "bot.zip", file.parent / "bundles")
        assert open_bundle(bundle.path) == bundle
    except HostError as error:
        raise AssertionError("the host was blamed for an upload") from error
    bundle.path.unlink()


@cache
def _bzip2_bomb():
    """A backup whose manifest is a few hundred bytes of bzip2, which zipfile would unpack in one piece."""
    packer = bz2.BZ2Compressor(1)
    stream = b"".join(packer.compress(bytes(2**20)) for _ in range(200)) + packer.flush()
    data = bytearray(zipped({"card-arena-backup.json": stream, "arena.db": b""}, zipfile.ZIP_STORED))
    struct.pack_into("<H", data, data.index(b"PK\1\2") + 10, zipfile.ZIP_BZIP2)
    return bytes(data)


def make_backup(rng):
    manifest = json.dumps(BACKUP).encode()
    if rng.random() < 0.02:
        return _bzip2_bomb()
    if rng.random() < 0.4:
        return zipped({"card-arena-backup.json": spoil_json(rng, manifest), "arena.db": b"rows"})
    return _spoil_zip(rng, zipped({"card-arena-backup.json": manifest, "arena.db": b"rows" * 50}))


def read_backup(file):
    recognised = is_archive(file)
    read_archive(file, file.with_name("arena.db"))
    assert recognised
