"""The folders outside /usr whose compilers and interpreters bots may use, and those that they must not see."""

import os
import shutil
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from pathlib import Path

from arena.errors import RemediableError

SETTING = "ARENA_TOOLCHAINS"

_NAME_ONE = "Name one toolchain's own folder, the one that holds its bin, such as /opt/jdk-21 or ~/.rustup."
# The host's own state, and the places that a sandbox fills itself.
_NEVER_INSIDE = ("/etc", "/proc", "/sys", "/dev", "/run", "/boot", "/arena", "/bot", "/source")
_SECRET_FOLDERS = {".ssh", ".gnupg", ".aws", ".azure", ".kube", ".docker", ".card-arena"}
_SECRET_FILES = (".netrc", ".git-credentials", ".pypirc", ".env", "credentials", "credentials.toml", "admin.token")
_SHARED_IN_A_HOME = (".local", ".local/share", ".config", ".cache", ".cargo", ".m2", ".gradle")


def offered_folders() -> tuple[Path, ...]:
    """Return the real folders of the toolchains that the setting lists. Raise if one is unsafe or unusable."""
    named = filter(None, map(str.strip, os.environ.get(SETTING, "").split(os.pathsep)))
    return tuple(dict.fromkeys(map(toolchain_folder, named)))


def toolchain_folder(named: str) -> Path:
    """Return the folder to mount for one entry of the setting. For rustup's folders, it is the default toolchain."""
    folder = Path(os.path.expanduser(named))
    if not folder.is_absolute():
        raise _refusal(named, "is not a full path", _NAME_ONE)
    try:
        folder = folder.resolve()
        if not folder.is_dir():
            raise _refusal(named, "is not a folder", f"Correct it. Separate several folders with '{os.pathsep}'.")
        # Only where rustup itself lives, so that a prefix such as /usr with a rustup in it is not taken for Rust.
        if folder.name.endswith("cargo") and (folder / "bin" / "rustup").exists():
            folder = _default_rust(named, Path(os.environ.get("RUSTUP_HOME") or folder.with_name(".rustup")))
        elif (folder / "settings.toml").is_file() and (folder / "toolchains").is_dir():
            folder = _default_rust(named, folder)
        if exposed := next(_exposed_by(folder), None):
            raise _refusal(named, f"would show every bot {exposed}", _NAME_ONE)
        if not (folder / "bin").is_dir():
            raise _refusal(named, "has no bin folder", _NAME_ONE)
        as_nobody = sys.platform == "linux" and os.geteuid() == 0
        if as_nobody and any(path.stat().st_mode & 0o005 != 0o005 for path in (folder, folder / "bin")):
            raise _refusal(named, "is closed to the user that bots run as", f"Run `chmod -R a+rX {folder}`.")
    except OSError as error:
        raise _refusal(named, f"cannot be read ({error.strerror})", "Let this user read it.") from None
    return folder


def folder_of(tool: str) -> Path | None:
    """Return the folder that would offer the `tool` on this user's PATH, if there is a safe one."""
    if (found := shutil.which(tool)) is None:
        return None
    rustup_home = os.environ.get("RUSTUP_HOME") or "~/.rustup"
    real = Path(found).resolve()
    by_rustup = tool in ("rustc", "cargo") and real.with_name("rustup").exists()
    try:
        folder = toolchain_folder(rustup_home if by_rustup else str(real.parent.parent))
    except RemediableError:
        return None
    return folder if (folder / "bin" / tool).exists() else None


def search_path(folders: tuple[Path, ...], rest: str) -> str:
    return os.pathsep.join([*(str(folder / "bin") for folder in folders), rest])


def toolchain_environment(folders: tuple[Path, ...]) -> dict[str, str]:
    """Return the variables by which build tools find these toolchains."""
    jdks = [folder for folder in folders if (folder / "bin" / "java").exists()]
    return {"JAVA_HOME": str(jdks[0])} if jdks else {}


def _default_rust(named: str, rustup_home: Path) -> Path:
    """Return rustup's default toolchain. Its proxies in ~/.cargo/bin stand beside credentials, and want to write."""
    try:
        default = tomllib.loads((rustup_home / "settings.toml").read_text())["default_toolchain"]
        toolchains = rustup_home / "toolchains"
        return next(filter(Path.is_dir, [toolchains / default, *sorted(toolchains.glob(f"{default}-*"))])).resolve()
    except (OSError, ValueError, KeyError, TypeError, StopIteration):
        remedy = "Run `rustup default stable`, or name the folder that `rustc --print sysroot` prints."
        raise _refusal(named, "leads to no default toolchain of rustup", remedy) from None


def _exposed_by(folder: Path) -> Iterator[str]:
    """Name what is private and would be readable if the folder were mounted."""
    if folder == folder.parent:
        yield "the whole machine"
    home = Path(os.path.expanduser(os.environ.get("ARENA_HOME") or "~/.card-arena")).resolve()
    if home.is_relative_to(folder) or folder.is_relative_to(home):
        yield f"the arena's data in {home}"
    scheme, _, database = os.environ.get("ARENA_DATABASE_URL", "").partition(":///")
    if scheme.startswith("sqlite") and Path(database).resolve().is_relative_to(folder):
        yield "the arena's database"
    for user_home in _user_homes():
        if user_home.is_relative_to(folder):
            yield f"the home folder {user_home}"
        if any(folder == (user_home / shared).resolve() for shared in _SHARED_IN_A_HOME):
            yield f"what other programs keep in {folder}"
    if Path(tempfile.gettempdir()).resolve().is_relative_to(folder):
        yield "other programs' temporary files"
    yield from (f"a part of {system}" for system in _NEVER_INSIDE if folder.is_relative_to(system))
    yield from (f"the secrets in {part}" for part in folder.parts if part in _SECRET_FOLDERS)
    secrets = (*sorted(_SECRET_FOLDERS), *_SECRET_FILES)
    yield from (str(folder / name) for name in secrets if os.path.lexists(folder / name))


def _user_homes() -> list[Path]:
    homes = [os.path.expanduser("~")]
    if sys.platform != "win32":
        import pwd

        # Services' accounts have homes such as /bin and /usr/sbin, which hold nothing of theirs.
        homes += [user.pw_dir for user in pwd.getpwall() if user.pw_uid == 0 or user.pw_uid >= 1000]
    return [Path(home).resolve() for home in homes if os.path.isdir(home)]


def _refusal(named: str, problem: str, remedy: str) -> RemediableError:
    return RemediableError(f"{SETTING} lists {named}, which {problem}", remedy=remedy)
