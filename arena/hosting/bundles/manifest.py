"""bot.toml, and what is assumed where it says nothing."""

import re
import shlex
import unicodedata
import zipfile
from collections.abc import Callable, Collection
from dataclasses import dataclass, fields, replace
from functools import partial
from pathlib import PurePosixPath

from arena.games.errors import ArenaError, MalformedError, unknown
from arena.games.text import decode_settings, decode_text, parse_toml, unpasted
from arena.hosting.bundles.archives import file_names
from arena.hosting.bundles.parameters import Parameters, checked_parameters
from arena.hosting.bundles.requirements import MAX_REQUIREMENTS_BYTES, RequirementList
from arena.hosting.bundles.scripts import MAX_SCRIPT_BYTES, start_command
from arena.hosting.errors import BundleError
from arena.hosting.logs import harmless

MANIFEST = "bot.toml"
MAX_MANIFEST_BYTES = 64 * 1024
MAX_READ_BYTES = max(MAX_REQUIREMENTS_BYTES, MAX_SCRIPT_BYTES) + 1
PROTOCOLS = ("grpc", "json-lines")

_REQUIREMENTS = "requirements.txt"
_MAX_DESCRIPTION = 500
_VARIABLE = re.compile(r"[A-Za-z_]\w{0,63}", re.ASCII)
_RESERVED_VARIABLE = re.compile(r"ARENA_.*|PATH|PYTHONPATH|TMPDIR")
_NEEDS_A_SHELL = re.compile(r"[|&;<>()$`*?~#\n]|^\w+=|^exec ")

Command = tuple[str, ...]
Decoder = Callable[[bytes, str], str]


@dataclass(frozen=True)
class Manifest:
    """A bot's settings. Commands are argument lists, and an empty one means none."""

    name: str | None = None
    description: str = ""
    variants: tuple[str, ...] = ()
    build: Command = ()
    run: Command = ()
    requirements: tuple[str, ...] = ()
    protocol: str = "grpc"
    text: bool = False
    env: tuple[str, ...] = ()
    params: Parameters = ()
    notes: tuple[str, ...] = ()
    """What was read and not followed. It is not a key of the file."""


def read_manifest(names: Collection[str], read: Callable[[str], bytes], decode: Decoder = decode_settings) -> Manifest:
    """Return the complete settings of a bot that holds the files `names`. `read` may stop at MAX_READ_BYTES."""
    top = {name.lower(): name for name in sorted(names) if "/" not in name}
    if f"{MANIFEST}.txt" in top and MANIFEST not in top:
        raise BundleError(f"found {top[f'{MANIFEST}.txt']}; rename it to {MANIFEST}")
    listed = RequirementList(
        lambda name: _decoded(read(name), name, decode, MAX_REQUIREMENTS_BYTES) if name in names else None
    )
    manifest = parse_manifest(read(top[MANIFEST]), listed, decode) if MANIFEST in top else Manifest()
    if _REQUIREMENTS in top:
        listed.add_file(top[_REQUIREMENTS])
    run = manifest.run or start_command(names, read)
    return replace(manifest, run=run, requirements=listed.requirements, notes=listed.notes)


def stored_manifest(archive: zipfile.ZipFile) -> Manifest:
    """Return the complete settings of the bot in one of our own archives."""

    def read(name: str) -> bytes:
        with archive.open(name) as file:
            return file.read(MAX_READ_BYTES)

    # It has been accepted, so it must open whatever its encoding.
    return read_manifest(file_names(archive), read, partial(decode_text, errors="replace"))


def parse_manifest(data: bytes, listed: RequirementList | None = None, decode: Decoder = decode_settings) -> Manifest:
    """Return what a bot.toml itself says. Its requirements are added to `listed`."""
    table = _table(_decoded(data, MANIFEST, decode))
    protocol = _text(table, "protocol").lower() or PROTOCOLS[0]
    if protocol not in PROTOCOLS:
        raise BundleError(f"{MANIFEST}: {unknown('protocol', protocol, PROTOCOLS)}")
    description = " ".join(harmless(_text(table, "description")).split())
    if len(description) > _MAX_DESCRIPTION:
        raise BundleError(f"{MANIFEST}: shorten the description to {_MAX_DESCRIPTION} characters")
    listed = listed or RequirementList()
    listed.add_lines(_texts(table, "requirements"), MANIFEST)
    return Manifest(
        name=_text(table, "name") or None,
        description=description,
        variants=tuple(dict.fromkeys(spec.strip() for spec in _texts(table, "variants") if spec.strip())),
        build=_command(table, "build"),
        run=_command(table, "run"),
        requirements=listed.requirements,
        protocol=protocol,
        text=_wants_text(table, protocol),
        env=_variables(table),
        params=_parameters(table.get("params", {})),
        notes=listed.notes,
    )


def _wants_text(table: dict[str, object], protocol: str) -> bool:
    wanted = table.get("text", False)
    if not isinstance(wanted, bool):
        raise BundleError(f"{MANIFEST}: write text = true or text = false, without quotes")
    if wanted and protocol != "json-lines":
        raise BundleError(
            f'{MANIFEST}: text goes with protocol = "json-lines". A Python bot always has turn.text, '
            "a JavaScript bot sets wantsText, and a client of your own sets Hello.text"
        )
    return wanted


def _variables(table: dict[str, object]) -> tuple[str, ...]:
    names = tuple(dict.fromkeys(name.strip() for name in _texts(table, "env")))
    for name in names:
        if not _VARIABLE.fullmatch(name):  # It is not quoted, as it may hold a secret.
            raise BundleError(
                f'{MANIFEST}: env lists names alone, as in env = ["OPENAI_API_KEY", "HF_HOME"]. '
                "Set their values in your shell, since this file is uploaded with the bot"
            )
        if _RESERVED_VARIABLE.fullmatch(name):
            raise BundleError(f"{MANIFEST}: {name} is the arena's own to set; take it out of env")
    return names


def _parameters(table: object) -> Parameters:
    if not isinstance(table, dict):
        raise BundleError(f"{MANIFEST}: write [params] on a line of its own, last, with a line such as k = 3 below it")
    keys = ("run", "build", "requirements", "protocol", "variants")
    if misplaced := [k for k, v in table.items() if k.lower() in keys or (k.lower() == "env" and isinstance(v, list))]:
        raise BundleError(f"{MANIFEST}: {misplaced[0]} stands below [params], which makes it a parameter; move it up")
    try:
        return checked_parameters(table)
    except BundleError as error:
        raise BundleError(f"{MANIFEST}: {error}") from None


def suggested_name(filename: str) -> str:
    """Return a name for a bot that gave none: 'My Bot (2).tar.gz' suggests 'my-bot'."""
    base = PurePosixPath(filename.replace("\\", "/")).name.lower()
    stem = re.sub(r"( \(\d+\))?\.(py|zip|tar( \(\d+\))?\.gz|tgz|tar)$", "", base)
    plain = unicodedata.normalize("NFKD", stem).encode("ascii", "ignore").decode()
    return re.sub(r"[^a-z0-9_]+", "-", plain).strip("-_")[:32].rstrip("-_") or "bot"


def _decoded(data: bytes, what: str, decode: Decoder, most_bytes: int = MAX_MANIFEST_BYTES) -> str:
    if len(data) > most_bytes:
        raise BundleError(f"{what} is larger than {most_bytes // 1024:,} KB; shorten it")
    try:
        return decode(data, what)
    except ArenaError as error:
        raise BundleError(str(error)) from error


def _table(text: str) -> dict[str, object]:
    if text.lstrip().startswith("```"):  # Further down, a fence may be part of a value.
        text = unpasted(text)
    try:
        parsed = parse_toml(text.replace("\u00a0", " "))  # Text copied from a web page has hard spaces.
    except MalformedError as error:
        raise BundleError(
            f'{MANIFEST} is not valid TOML: {error}; write each setting as key = "value", '
            "with straight quotes and forward slashes"
        ) from error
    keys = [field.name for field in fields(Manifest) if field.name != "notes"]
    table: dict[str, object] = {}
    for key, value in parsed.items():
        if isinstance(value, dict) and key.lower() != "params":
            raise BundleError(
                f"{MANIFEST} has no sections but [params]; remove {key[:60]!r} and put its keys at the top"
            )
        if key.lower() not in keys:
            raise BundleError(f"{MANIFEST}: {unknown('key', key, keys)}")
        if key.lower() in table:
            raise BundleError(f"{MANIFEST} sets {key.lower()} twice; keep one")
        table[key.lower()] = value
    return table


def _text(table: dict[str, object], key: str) -> str:
    value = table.get(key, "")
    if not isinstance(value, str):
        raise BundleError(f'{MANIFEST}: {key} must be text in quotes, as in {key} = "..."')
    return value.strip()


def _texts(table: dict[str, object], key: str) -> list[str]:
    value = table.get(key, [])
    values = value if isinstance(value, list) else [value]
    if not all(isinstance(item, str) and "\0" not in item for item in values):
        raise BundleError(f'{MANIFEST}: {key} must be text or a list of texts, as in {key} = ["...", "..."]')
    return [str(item) for item in values]


def _command(table: dict[str, object], key: str) -> Command:
    words = _texts(table, key)
    if not isinstance(table.get(key), str):
        if words and (not words[0] or " " in words[0]):
            raise BundleError(
                f"{MANIFEST}: as a list, {key} is one program and its arguments, a word each; "
                "to run several commands, join them with && in one string"
            )
        return tuple(words)
    line = words[0].strip()
    if _NEEDS_A_SHELL.search(line):
        return ("sh", "-ec", line)
    try:
        return tuple(shlex.split(line))
    except ValueError as error:
        raise BundleError(f"{MANIFEST}: {key} has an open quote or ends in a backslash; close it") from error
