import gzip
import hashlib
import io
import random
import struct
import tarfile
import zipfile
import zlib

import pytest

from arena.hosting.bundles.bundle import normalise, open_bundle
from arena.hosting.errors import BundleError, HostError
from arena.hosting.limits import MAX_FILES, MAX_PACKED_BYTES, MAX_UNPACKED_BYTES
from tests.hosting.bots import contents, write_zip

BOT = {"bot.py": b"import lib.cards\n", "lib/cards.py": b"TRUMPS = 14\n", "run.sh": b"#!/bin/sh\necho\n"}


def write_tar(path, files, extra=(), mode="w:gz"):
    with tarfile.open(path, mode) as archive:
        for name, content in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
        for info in extra:
            archive.addfile(info)
    return path


def special(name, kind):
    info = tarfile.TarInfo(name)
    info.type, info.linkname = kind, "bot.py"
    return info


def read(upload, filename=None):
    return normalise(upload, filename or upload.name, upload.parent / "out")


def renamed(change):
    return {change(name): content for name, content in BOT.items()}


AS_PEOPLE_PACK_IT = {
    "in a folder": renamed(lambda name: f"my bot/{name}"),
    "in two folders": renamed(lambda name: f"Desktop/bot/{name}"),
    "from the current folder": renamed(lambda name: f"./{name}"),
    "with backslashes": renamed(lambda name: f"bot/{name}".replace("/", "\\")),
    "in another order": dict(reversed(BOT.items())),
    "by Finder": renamed(lambda name: f"bot/{name}") | {"__MACOSX/bot/._bot.py": b"x", ".DS_Store": b"x"},
    "with clutter": BOT | {".git/HEAD": b"x", "lib/__pycache__/a.pyc": b"x", ".env": b"x", "._bot.py": b"x"},
    "with an environment": BOT | {"env/pyvenv.cfg": b"x", "env/lib/six.py": b"x"},
    "with CRLF": {name: content.replace(b"\n", b"\r\n") for name, content in BOT.items()},
    "with byte order marks": {name: content.decode().encode("utf-8-sig") for name, content in BOT.items()},
    "in UTF-16": {name: content.decode().encode("utf-16") for name, content in BOT.items()},
}


@pytest.mark.parametrize("write", [write_zip, write_tar])
@pytest.mark.parametrize("way", AS_PEOPLE_PACK_IT)
def test_every_way_of_packing_a_bot_gives_the_same_version(tmp_path, write, way):
    plain = read(write_zip(tmp_path / "plain.zip", BOT))
    bundle = read(write(tmp_path / "other", AS_PEOPLE_PACK_IT[way]))
    assert (bundle.digest, contents(bundle.path)) == (plain.digest, BOT)


def test_a_tar_that_a_browser_unzipped_is_still_read(tmp_path):
    assert contents(read(write_tar(tmp_path / "bot.tar.gz", BOT, mode="w")).path) == BOT


def test_links_inside_a_virtual_environment_go_with_it(tmp_path):
    link = special("env/bin/python", tarfile.SYMTYPE)
    assert contents(read(write_tar(tmp_path / "b.tgz", BOT | {"env/pyvenv.cfg": b""}, [link])).path) == BOT


def test_data_files_are_never_altered(tmp_path):
    files = BOT | {"weights.bin": b"\xff\xfe\r\n", "payload.sh": b"#!/bin/sh\r\n\0\r\n"}
    assert contents(read(write_zip(tmp_path / "b.zip", files)).path) == files


def test_a_name_from_macos_reads_like_one_from_linux(tmp_path):
    upload = write_zip(tmp_path / "b.zip", BOT | {"cafXXX": b""})
    upload.write_bytes(upload.read_bytes().replace(b"cafXXX", "cafe\u0301".encode()))
    assert "café" in contents(read(upload).path)


def test_a_change_of_name_or_content_is_a_new_version(tmp_path):
    bots = [BOT, BOT | {"bot.py": b"pass\n"}, BOT | {"a": b""}, BOT | {"b": b""}]
    assert len({read(write_zip(tmp_path / "b.zip", files)).digest for files in bots}) == len(bots)


@pytest.mark.parametrize(
    ("filename", "stored"),
    [("greedy.py", "greedy.py"), ("C:\\bots\\Greedy.PY", "Greedy.py"), ("random.py", "bot.py"), ("-c.py", "bot.py")],
)
def test_a_lone_script_keeps_its_name_unless_that_would_break_it(tmp_path, filename, stored):
    (tmp_path / "upload").write_text("import random\n")
    bundle = read(tmp_path / "upload", filename)
    assert (list(contents(bundle.path)), bundle.manifest.run) == ([stored], ("python", stored))


def test_a_stored_bundle_reopens_as_it_was(tmp_path):
    bundle = read(write_zip(tmp_path / "b.zip", BOT | {"bot.toml": 'name = "b"', "requirements.txt": "six"}))
    assert open_bundle(bundle.path) == bundle
    assert list((tmp_path / "out").iterdir()) == [bundle.path]


def test_a_damaged_stored_bundle_is_the_hosts_fault(tmp_path):
    with pytest.raises(HostError, match="damaged"):
        open_bundle(write_zip(tmp_path / "b.zip", BOT))


@pytest.mark.parametrize("write", [write_zip, write_tar])
@pytest.mark.parametrize(
    ("name", "complaint"),
    [
        *((name, "outside") for name in ("../x", "lib/../../x", "/tmp/x", "..\\x", "C:\\x")),
        ("a\x1b[2Jb", "control characters"),
        ("x" * 300, "too long"),
        ("a/" * 60 + "x", "too long"),
        ("lib", "twice"),
        ("./bot.py", "twice"),
    ],
)
def test_a_bad_path_is_refused_and_nothing_is_written(tmp_path, write, name, complaint):
    upload = write(tmp_path / "upload", BOT | {name: b"x"})
    with pytest.raises(BundleError, match=complaint):
        read(upload)
    assert set(tmp_path.rglob("*")) == {upload, tmp_path / "out"}


@pytest.mark.parametrize("kind", [tarfile.FIFOTYPE, tarfile.CHRTYPE])
def test_pipes_and_devices_in_a_tar_are_refused(tmp_path, kind):
    with pytest.raises(BundleError, match="'odd' is a link"):
        read(write_tar(tmp_path / "b.tar.gz", BOT, [special("odd", kind)]))


@pytest.mark.parametrize(("name", "code_page"), [("веса.txt", "cp866"), ("表.txt", "cp932"), ("权重.txt", "gbk")])
@pytest.mark.parametrize("renamed_since", [False, True])
def test_a_zips_unicode_path_field_gives_the_name_unless_it_is_stale(tmp_path, name, code_page, renamed_since):
    stored = b"new.txt" if renamed_since else name.encode(code_page)
    info = zipfile.ZipInfo("X" * len(stored))
    field = struct.pack("<BI", 1, zlib.crc32(name.encode(code_page))) + name.encode()
    info.extra = struct.pack("<HHB", 0x5455, 1, 0) + struct.pack("<HH", 0x7075, len(field)) + field
    upload = write_zip(tmp_path / "b.zip", BOT | {info: b"x"})
    upload.write_bytes(upload.read_bytes().replace(info.filename.encode(), stored))
    assert contents(read(upload).path) == BOT | {"new.txt" if renamed_since else name: b"x"}


def test_the_digest_is_that_of_the_first_release(tmp_path):
    parts = (name.encode() + b"\0" + hashlib.sha256(BOT[name]).digest() for name in sorted(BOT))
    assert read(write_zip(tmp_path / "b.zip", BOT)).digest == hashlib.sha256(b"".join(parts)).hexdigest()


def test_too_many_files_are_refused(tmp_path):
    files = {f"{number}": b"" for number in range(MAX_FILES + 1)}
    with pytest.raises(BundleError, match="more than 10,000 files"):
        read(write_zip(tmp_path / "b.zip", files, zipfile.ZIP_STORED))


def test_too_large_an_upload_is_refused(tmp_path):
    with (tmp_path / "b.zip").open("wb") as file:
        file.truncate(MAX_PACKED_BYTES + 1)
    with pytest.raises(BundleError, match="larger than 100 MB"):
        read(tmp_path / "b.zip")


def zip_claiming(path, size):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("bot.py", bytes(100_000))
        archive.filelist[0].file_size = size
    return path


def test_a_zip_bomb_is_refused_by_its_index(tmp_path):
    with pytest.raises(BundleError, match="more than 500 MB"):
        read(zip_claiming(tmp_path / "b.zip", MAX_UNPACKED_BYTES + 1))


def test_a_zip_that_understates_its_size_is_refused(tmp_path):
    with pytest.raises(BundleError, match="damaged"):
        read(zip_claiming(tmp_path / "b.zip", 10))


@pytest.mark.parametrize(
    ("kind", "complaint"), [(tarfile.REGTYPE, "more than 500 MB"), (tarfile.GNUTYPE_LONGNAME, "index is too large")]
)
def test_a_tar_bomb_is_refused_by_its_header(tmp_path, kind, complaint):
    header = special("bot.py", kind)
    header.size = MAX_UNPACKED_BYTES + 1
    (tmp_path / "b.tar.gz").write_bytes(gzip.compress(header.tobuf()))
    with pytest.raises(BundleError, match=complaint):
        read(tmp_path / "b.tar.gz")


def test_a_zip_that_cannot_be_unpacked_piece_by_piece_is_refused(tmp_path):
    with pytest.raises(BundleError, match="Deflate"):
        read(write_zip(tmp_path / "b.zip", BOT, zipfile.ZIP_BZIP2))


def test_a_zip_with_a_password_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "b.zip", "w") as archive:
        archive.writestr("bot.py", "pass")
        archive.filelist[0].flag_bits |= 1
    with pytest.raises(BundleError, match="password"):
        read(tmp_path / "b.zip")


@pytest.mark.parametrize(
    ("data", "complaint"),
    [(b"", "is empty"), (b"Rar!\x1a\x07", "not a .py file, a zip"), (b"PK\x05\x06" + bytes(18), "no files")],
)
def test_an_upload_that_is_no_bot_says_so(tmp_path, data, complaint):
    (tmp_path / "b.zip").write_bytes(data)
    with pytest.raises(BundleError, match=complaint):
        read(tmp_path / "b.zip")


@pytest.mark.parametrize("write", [write_zip, write_tar])
def test_random_damage_is_blamed_on_the_upload_and_never_changes_the_code(tmp_path, write):
    upload, rng, refused = write(tmp_path / "upload", BOT), random.Random(1), 0
    whole = upload.read_bytes()
    for _ in range(300):
        at = rng.randrange(len(whole))
        upload.write_bytes(rng.choice([whole[:at], whole[:at] + rng.randbytes(1) + whole[at + 1 :]]))
        try:
            assert contents(read(upload).path).items() <= BOT.items()
        except BundleError:
            refused += 1
    assert refused > 150
