import io
import zipfile

import pytest

from arena.hosting.bundles.manifest import Manifest, parse_manifest, read_manifest, stored_manifest, suggested_name
from arena.hosting.errors import BundleError

FULL = """\
name = "Schnäpper"
description = "Counts trumps"
variants = ["sheepshead", "shithead"]
build = "gcc -O2 -o bot bot.c"
run = ["./bot", "--depth", "3"]
requirements = ["scipy >= 1.11, <2"]
protocol = "json-lines"
"""


def manifest_of(files):
    return read_manifest(files, lambda name: files[name])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_every_key_is_read_however_the_file_was_saved(encoding, line_end):
    assert parse_manifest(FULL.replace("\n", line_end).encode(encoding)) == Manifest(
        name="Schnäpper",
        description="Counts trumps",
        variants=("sheepshead", "shithead"),
        build=("gcc", "-O2", "-o", "bot", "bot.c"),
        run=("./bot", "--depth", "3"),
        requirements=("scipy>=1.11,<2",),
        protocol="json-lines",
    )


def test_letter_case_hard_spaces_and_a_lone_variant_are_forgiven():
    manifest = manifest_of({"Bot.TOML": b'Variants =\xc2\xa0"shithead"\nPROTOCOL = "gRPC"', "Bot.py": b""})
    assert manifest == Manifest(variants=("shithead",), run=("python", "Bot.py"))


def test_a_file_pasted_with_its_code_fence_is_read():
    assert parse_manifest(b"```toml\n[params]\nk = 3\nstyle = '3'\n```\n").params == (("k", 3), ("style", "3"))


def test_a_command_gets_a_shell_only_when_it_needs_one():
    manifest = parse_manifest(b'build = "make && strip bot"\nrun = "python \'my bot.py\'"')
    assert (manifest.build, manifest.run) == (("sh", "-ec", "make && strip bot"), ("python", "my bot.py"))


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('varients = ["a"]', "did you mean 'variants'"),
        ('protocol = "jsonlines"', "did you mean 'json-lines'"),
        ("name = 3", "name must be text"),
        ("variants = [1]", "list of texts"),
        ('run = "a\\u0000b"', "run must be text"),
        ('[bot]\nname = "a"', "no sections"),
        ("text = true", 'text goes with protocol = "json-lines"'),
        ('protocol = "json-lines"\ntext = "yes"', "write text = true"),
        ('env = ["KEY=sk-secret"]', "^(?!.*sk-secret).*names alone"),
        ('env = ["ARENA_TOKEN"]', "the arena's own"),
        ('[params]\nenv = ["KEY"]', "move it up"),
        ('name = "a"\nName = "b"', "name twice"),
        ("\nname = a", "line 2"),
        ('run = "python \'bot.py"', "open quote"),
        ('build = ["make all", "strip bot"]', "join them with &&"),
        (f'description = "{"x" * 501}"', "shorten"),
        ("#" * 70_000, "larger than 64 KB"),
        ("run = " + "[" * 5000, "not valid TOML"),
        ("a." * 15_999 + "a = 1", "more than 8 dotted parts"),
        ("name\0\0", "not a text file"),
    ],
    ids=lambda value: value[:20].replace("\0", ""),
)
def test_a_mistake_is_named(text, complaint):
    with pytest.raises(BundleError, match=complaint):
        parse_manifest(text.encode())


@pytest.mark.parametrize(
    ("names", "run"),
    [
        (["main.py", "bot.py"], ("python", "bot.py")),
        (["main.py", "cards.py"], ("python", "main.py")),
        (["greedy.py", "lib/cards.py"], ("python", "greedy.py")),
        (["bot.mjs", "train.py"], ("node", "bot.mjs")),
    ],
)
def test_the_entry_point_is_found_without_a_manifest(names, run):
    assert manifest_of(dict.fromkeys(names, b"")).run == run


@pytest.mark.parametrize(
    ("names", "complaint"), [(["a.py", "b.py"], r"holds a\.py, b\.py"), (["bot.py", "bot.toml.txt"], "rename it")]
)
def test_nothing_is_guessed(names, complaint):
    with pytest.raises(BundleError, match=complaint):
        manifest_of(dict.fromkeys(names, b""))


def test_a_requirements_file_adds_to_the_manifest():
    frozen = "# pinned\r\nsix==1.16.0  # old\r\n\r\nrich[jupyter]\r\n".encode("utf-16")
    manifest = manifest_of({"bot.py": b"", "bot.toml": b'requirements = ["scipy"]', "requirements.txt": frozen})
    assert manifest.requirements == ("scipy", "six==1.16.0", "rich[jupyter]")


@pytest.mark.parametrize(
    ("filename", "name"),
    [("My Bot (2).tar.gz", "my-bot"), ("C:\\x\\card_shark.PY", "card_shark"), ("Bär.zip", "bar"), ("♠.zip", "bot")],
)
def test_a_name_is_suggested_from_the_file(filename, name):
    assert suggested_name(filename) == name


def test_a_manifest_in_a_code_page_is_refused_but_one_that_is_stored_still_opens():
    with pytest.raises(BundleError, match=r"line 1 of bot\.toml is not in UTF-8"):
        parse_manifest(FULL.encode("cp1252"))
    with zipfile.ZipFile(io.BytesIO(), "w") as archive:
        archive.writestr("bot.toml", FULL.encode("cp1252"))
        assert stored_manifest(archive).run == ("./bot", "--depth", "3")
