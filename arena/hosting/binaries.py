"""Tells from its first bytes which system and processor a compiled file is for."""

import platform
import sys
from pathlib import Path
from typing import NamedTuple

_HEADER_BYTES = 4096
_ELF_PROCESSORS = {
    3: "x86",
    8: "mips",
    21: "ppc64le",
    22: "s390x",
    40: "arm",
    62: "x86_64",
    183: "aarch64",
    243: "riscv64",
}
_MACH_O = (b"\xcf\xfa\xed\xfe", b"\xce\xfa\xed\xfe")
# A Java class starts in the same way, but has its version where this has a small count of processors.
_UNIVERSAL = b"\xca\xfe\xba\xbe\0\0\0"
_SYSTEMS = {"linux": "Linux", "darwin": "macOS", "win32": "Windows"}


class Platform(NamedTuple):
    system: str
    processor: str = ""
    """Known only for Linux."""

    def __str__(self) -> str:
        return f"{self.system} on {self.processor}" if self.processor else self.system


def this_platform() -> Platform:
    return Platform(_SYSTEMS.get(sys.platform, sys.platform), platform.machine() if sys.platform == "linux" else "")


def platform_of(file: Path) -> Platform | None:
    """Return what a program or library was built for, or None for any other file."""
    try:
        with file.open("rb") as opened:
            start = opened.read(_HEADER_BYTES)
    except OSError:
        return None
    if start.startswith(b"\x7fELF"):
        machine = int.from_bytes(start[18:20], "big" if start[5:6] == b"\2" else "little")
        return Platform("Linux", _ELF_PROCESSORS.get(machine, "another processor"))
    if start.startswith(_MACH_O) or (start.startswith(_UNIVERSAL) and start[7:8] < b"\x14"):
        return Platform("macOS")
    if start.startswith(b"MZ") and start.startswith(b"PE\0\0", int.from_bytes(start[60:64], "little")):
        return Platform("Windows")
    return None
