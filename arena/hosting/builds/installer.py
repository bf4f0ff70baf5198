"""pip, unable to start any other program. This file runs as a script, with pip's arguments.

`--only-binary` does not cover a dependency that a wheel names by URL: pip would build that from
source, outside the sandbox. Every build and every version control tool needs a new process.
"""

import runpy
import sys

REFUSAL = "only wheels are installed, so nothing may be built or run"

_STARTS_A_PROGRAM = {"subprocess.Popen", "os.exec", "os.fork", "os.posix_spawn", "os.spawn", "os.system"}


def _refuse_programs(event: str, _arguments: tuple[object, ...]) -> None:
    if event in _STARTS_A_PROGRAM:
        raise PermissionError(REFUSAL)


if __name__ == "__main__":
    sys.addaudithook(_refuse_programs)
    runpy.run_module("pip", run_name="__main__", alter_sys=True)
