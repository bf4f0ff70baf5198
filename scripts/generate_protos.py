"""Generate arena/protocol/v1 from protos/, or with --check fail if it is not current."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def generate(into: Path) -> None:
    sources = sorted((ROOT / "protos").rglob("*.proto"))
    services = [source for source in sources if "\nservice " in source.read_text()]
    # protoc finds the mypy plugins on PATH.
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    protoc = [sys.executable, "-m", "grpc_tools.protoc", f"-I{ROOT / 'protos'}"]
    subprocess.run([*protoc, f"--python_out={into}", f"--mypy_out=quiet:{into}", *sources], env=env, check=True)
    if services:
        outputs = [f"--grpc_python_out={into}", f"--mypy_grpc_out=quiet:{into}"]
        subprocess.run([*protoc, *outputs, *services], env=env, check=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        generate(Path(scratch))
        fresh = {ROOT / file.relative_to(scratch): file.read_bytes() for file in Path(scratch).rglob("*.py*")}
    stale = [file for file, content in fresh.items() if not file.exists() or file.read_bytes() != content]
    if stale and "--check" in sys.argv:
        sys.exit(f"Not current: {', '.join(file.name for file in stale)}. Run `make protos`.")
    for file in stale:
        file.write_bytes(fresh[file])


if __name__ == "__main__":
    main()
