"""What a newcomer downloads, packed on first request from the files that this server runs on."""

import hashlib
import io
import re
import threading
import zipfile
from base64 import urlsafe_b64encode
from collections.abc import Callable, Mapping
from functools import cache
from importlib.metadata import distribution
from importlib.util import find_spec
from pathlib import Path

from arena import __version__
from arena.install import authors_package
from arena.install.resources import BUNDLED, resource, shipped_files
from arena.install.starters import folders_of, starter_files

WHEEL = f"card_arena-{__version__}-py3-none-any.whl"
"""All of Card Arena, as plain Python. The pages offer the authors' package instead."""
PACKAGE = authors_package.FILENAME

_PACKAGES = ("arena", "arena_sdk", "arena_workers")
_PACKAGE_SUFFIXES = (".py", ".pyi", ".typed", ".html", ".css", ".js", ".svg", ".atom", ".mako")
_WHEEL_FILE = "Wheel-Version: 1.0\nGenerator: card-arena\nRoot-Is-Purelib: true\nTag: py3-none-any\n"

Files = Mapping[str, Path | bytes]


def _content(source: Path | bytes) -> bytes:
    return source if isinstance(source, bytes) else source.read_bytes()


def _zipped(files: Files) -> bytes:
    """Return a zip of the files. Dates are left out, so that the same files always make the same archive."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, source in files.items():
            entry = zipfile.ZipInfo(name)
            runs = isinstance(source, Path) and source.stat().st_mode & 0o100
            entry.external_attr = (0o100755 if runs else 0o100644) << 16
            archive.writestr(entry, _content(source), zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _package_files() -> dict[str, Path]:
    files: dict[str, Path] = {}
    for package in _PACKAGES:
        spec = find_spec(package)
        assert spec and spec.origin, f"{package} is part of this distribution"
        found = shipped_files(Path(spec.origin).parent)
        files |= {f"{package}/{name}": path for name, path in found if path.suffix in _PACKAGE_SUFFIXES}
    for folder in BUNDLED:
        if resource(folder).is_file():
            files[f"arena/_bundled/{folder}"] = resource(folder)
        files |= {f"arena/_bundled/{folder}/{name}": path for name, path in shipped_files(resource(folder))}
    return dict(sorted(files.items()))


def _record_line(name: str, content: bytes) -> str:
    digest = urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
    return f'"{name}",sha256={digest},{len(content)}\n'


@cache
def _wheel() -> bytes:
    installed, info = distribution("card-arena"), f"card_arena-{__version__}.dist-info"
    described = {name: installed.read_text(name) or "" for name in ("METADATA", "entry_points.txt", "licenses/LICENSE")}
    # An editable install keeps the version that it had when it was installed.
    described["METADATA"] = re.sub(r"(?m)^Version: .*", f"Version: {__version__}", described["METADATA"], count=1)
    described["WHEEL"] = _WHEEL_FILE
    files: Files = {**_package_files(), **{f"{info}/{name}": text.encode() for name, text in described.items()}}
    record = "".join(_record_line(name, _content(source)) for name, source in files.items()) + f"{info}/RECORD,,\n"
    return _zipped({**files, f"{info}/RECORD": record.encode()})


def public_protos() -> dict[str, Path]:
    """Return the public .proto files, by import name. The relay's are no part of the contract."""
    return {
        name: path for name, path in sorted(shipped_files(resource("protos"))) if name.startswith("arena/protocol/v1/")
    }


@cache
def _protos() -> bytes:
    return _zipped({f"protos/{name}": path for name, path in public_protos().items()})


@cache
def _javascript() -> bytes:
    return _zipped({f"javascript/{name}": path for name, path in sorted(shipped_files(resource("sdk/javascript")))})


def _in_folder(folder: str, files: Mapping[str, Path]) -> bytes:
    return _zipped({f"{folder}/{name}": path for name, path in sorted(files.items())})


@cache
def starter(language: str) -> bytes:
    return _in_folder("mybot", starter_files(language))


@cache
def examples() -> dict[str, str]:
    """Return the example bots' folders, by name."""
    kinds = folders_of("examples")
    return {name: f"examples/{kind}/{name}" for kind in kinds for name in folders_of(f"examples/{kind}")}


@cache
def example(name: str) -> bytes:
    return _in_folder(name, dict(shipped_files(resource(examples()[name]))))


_packed, _packing = cache(authors_package.build_package), threading.Lock()


def _package() -> bytes:
    with _packing:  # A class asks for it all at once.
        return _packed()


DOWNLOADS: dict[str, Callable[[], bytes]] = {
    PACKAGE: _package,
    WHEEL: _wheel,
    "javascript.zip": _javascript,
    "protos.zip": _protos,
}
