"""Generate the Python and JavaScript code for protos/, or with --check fail if it is not current."""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from google.protobuf.descriptor_pb2 import (
    DescriptorProto,
    EnumDescriptorProto,
    FieldDescriptorProto,
    FileDescriptorProto,
    FileDescriptorSet,
)

ROOT = Path(__file__).resolve().parent.parent
SDK = ROOT / "sdk" / "javascript"
HEADER = "// Generated from the .proto files by scripts/generate_protos.py. Do not edit."
PROTOC = [sys.executable, "-m", "grpc_tools.protoc", f"-I{ROOT / 'protos'}"]
# The scalars that codec.js reads and writes.
SCALARS = {
    "bytes": "Uint8Array",
    "uint32": "number",
    "uint64": "number",
    "sint32": "number",
    "double": "number",
    "bool": "boolean",
    "string": "string",
}


def python_files(scratch: Path) -> dict[Path, str]:
    sources = sorted((ROOT / "protos").rglob("*.proto"))
    services = [source for source in sources if "\nservice " in source.read_text()]
    # protoc finds the mypy plugins on PATH.
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for code, types, files in (("python", "mypy", sources), ("grpc_python", "mypy_grpc", services)):
        outputs = [f"--{code}_out={scratch}", f"--{types}_out=quiet:{scratch}"]
        subprocess.run([*PROTOC, *outputs, *files], env=env, check=True)
    return {ROOT / file.relative_to(scratch): file.read_text("utf-8") for file in scratch.rglob("*.py*")}


def javascript_files(scratch: Path) -> dict[Path, str]:
    flags = [f"--descriptor_set_out={scratch / 'descriptors'}", "--include_imports", "--include_source_info"]
    subprocess.run([*PROTOC, *flags, "arena/protocol/v1/referee.proto"], check=True)
    files = FileDescriptorSet.FromString((scratch / "descriptors").read_bytes()).file
    types = [HEADER, *(line for file in files for line in Declarations(file).lines())]
    return {SDK / "schema.js": "\n".join([*schema(files), ""]), SDK / "messages.d.ts": "\n".join([*types, ""])}


def type_name(field: FieldDescriptorProto) -> str:
    if field.type_name:
        return field.type_name.rpartition(".")[2]
    scalar = FieldDescriptorProto.Type.Name(field.type).removeprefix("TYPE_").lower()
    if scalar not in SCALARS:
        sys.exit(f"{field.name} is a {scalar}. Teach codec.js that type, and add it to SCALARS in this script.")
    return scalar


def label(field: FieldDescriptorProto) -> str:
    if field.label == field.LABEL_REPEATED:
        return "repeated"
    # protoc puts each `optional` field in a oneof of its own.
    return "optional" if field.HasField("oneof_index") or field.type == field.TYPE_MESSAGE else "single"


def spellings(enum: EnumDescriptorProto) -> dict[int, str]:
    """Spell GAME_PHASE_RE_DEAL, of the enum GamePhase, as "re-deal"."""
    prefix = re.sub(r"(?<!^)(?=[A-Z])", "_", enum.name).upper() + "_"
    return {value.number: value.name.removeprefix(prefix).lower().replace("_", "-") for value in enum.value}


def schema(files: Sequence[FileDescriptorProto]) -> Iterator[str]:
    yield from (HEADER, "", "export const ENUMS = {")
    for enum in (enum for file in files for enum in file.enum_type):
        yield f"  {enum.name}: {{"
        yield from (f'    {number}: "{name}",' for number, name in spellings(enum).items())
        yield "  },"
    yield from ("};", "", "// Each field is [number, name, type, label].", "export const MESSAGES = {")
    for message in (message for file in files for message in file.message_type):
        yield f"  {message.name}: ["
        for field in message.field:
            yield f"    {json.dumps([field.number, field.json_name, type_name(field), label(field)])},"
        yield "  ],"
    yield "};"


class Declarations:
    """The TypeScript for one .proto file, with its comments."""

    def __init__(self, file: FileDescriptorProto) -> None:
        self._file = file
        self._comments = {tuple(place.path): place.leading_comments for place in file.source_code_info.location}

    def lines(self) -> Iterator[str]:
        for index, enum in enumerate(self._file.enum_type):
            yield from self._enum(enum, (FileDescriptorProto.ENUM_TYPE_FIELD_NUMBER, index))
        for index, message in enumerate(self._file.message_type):
            yield from self._message(message, (FileDescriptorProto.MESSAGE_TYPE_FIELD_NUMBER, index))

    def _enum(self, enum: EnumDescriptorProto, path: tuple[int, ...]) -> Iterator[str]:
        yield from ("", *self._comment(path), f"export type {enum.name} =")
        for index, name in enumerate(spellings(enum).values()):
            yield from self._comment((*path, EnumDescriptorProto.VALUE_FIELD_NUMBER, index), "  ")
            yield f'  | "{name}"{";" if index == len(enum.value) - 1 else ""}'

    def _message(self, message: DescriptorProto, path: tuple[int, ...]) -> Iterator[str]:
        yield from ("", *self._comment(path), f"export interface {message.name} {{")
        for index, field in enumerate(message.field):
            yield from self._comment((*path, DescriptorProto.FIELD_FIELD_NUMBER, index), "  ")
            suffix = {"repeated": "[]", "optional": " | null", "single": ""}[label(field)]
            yield f"  {field.json_name}: {SCALARS.get(type_name(field), type_name(field))}{suffix};"
        yield "}"

    def _comment(self, path: tuple[int, ...], indent: str = "") -> list[str]:
        lines = self._comments.get(path, "").splitlines()
        if len(lines) > 1:
            return [f"{indent}/**", *(f"{indent} *{line}" for line in lines), f"{indent} */"]
        return [f"{indent}/**{line} */" for line in lines]


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        fresh = python_files(Path(scratch)) | javascript_files(Path(scratch))
    stale = [file for file, text in fresh.items() if not file.exists() or file.read_text("utf-8") != text]
    if stale and "--check" in sys.argv:
        sys.exit(f"Not current: {', '.join(file.name for file in stale)}. Run `make protos`.")
    for file in stale:
        file.write_text(fresh[file], "utf-8")


if __name__ == "__main__":
    main()
