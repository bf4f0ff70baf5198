"""Finds the script that starts a bot.

Scripts are searched with patterns, not parsed: they are strangers', and may be for another version of Python.
"""

import re
from collections.abc import Callable, Collection

from arena.hosting.errors import BundleError
from arena.hosting.limits import MB

MAX_SCRIPT_BYTES = MB

_USUAL_NAMES = ("bot.py", "main.py", "bot.js", "bot.mjs")
_JAVASCRIPT = (".js", ".mjs", ".cjs")
_MOST_SEARCHED = 50
_NOT_CODE = re.compile(
    r"""#[^\n]*|\"\"\".*?(?:\"\"\"|\Z)|'''.*?(?:'''|\Z)|"(?:\\.|[^"\\\n])*+"?|'(?:\\.|[^'\\\n])*+'?""", re.DOTALL
)
_FROM_SDK = re.compile(r"\bfrom +arena_sdk(?:\.runner)? +import *(\([^()]*\)|[^\n;]*)")
_JAVASCRIPT_RUN = re.compile(rb"^[ \t]*+(?:await )?(?:\w++\.)?run\(", re.MULTILINE)
_STATEMENT = re.compile(r"^(?!(?:import|from|class|def|async)\b|\w+ *[:=])\w", re.MULTILINE)

Reader = Callable[[str], bytes]


def start_command(names: Collection[str], read: Reader) -> tuple[str, ...]:
    """Return the command for a bot that gives none."""
    top = {name.lower(): name for name in sorted(names) if "/" not in name}
    python = [name for lowered, name in top.items() if lowered.endswith(".py")]
    if usual := next((top[name] for name in _USUAL_NAMES if name in top), None):
        return _command(_script_that_runs(usual, python, read) or usual)
    if len(python) == 1:
        return _command(python[0])
    javascript = [name for lowered, name in top.items() if lowered.endswith(_JAVASCRIPT)]
    nested = [name for name in sorted(names) if name.count("/") == 1 and name.endswith(".py")]
    starters = scripts_that_call_run(python + javascript, read) or scripts_that_call_run(nested, read)
    if len(starters) == 1 or (len(javascript) == 1 and not python and not starters):
        return _command((starters or javascript)[0])
    if starters:
        raise BundleError(
            f"cannot tell how to start this bot, as several scripts call run ({', '.join(starters[:8])}); "
            f'choose one in bot.toml, as in run = "{" ".join(_command(starters[0]))}"'
        )
    found = ", ".join(list(top.values())[:8]) or "only folders"
    raise BundleError(
        f"cannot tell how to start this bot (its top folder holds {found}, and no script calls the SDK's run); "
        'end the main file with run(YourBot), name it bot.py or bot.js, or add run = "COMMAND" to bot.toml'
    )


def scripts_that_call_run(scripts: list[str], read: Reader) -> list[str]:
    return [
        name
        for name in scripts[:_MOST_SEARCHED]
        if (_javascript_calls_run if name.lower().endswith(_JAVASCRIPT) else _calls_run)(read(name))
    ]


def _command(script: str) -> tuple[str, ...]:
    interpreter = "node" if script.lower().endswith(_JAVASCRIPT) else "python"
    return interpreter, f"./{script}" if script.startswith("-") else script


def _script_that_runs(usual: str, scripts: list[str], read: Reader) -> str | None:
    """Return the one script that imports `usual` and calls run, if `usual` only defines things and so cannot play."""
    if usual not in scripts or len(scripts) == 1:
        return None
    source = read(usual)
    code = _code(source)
    if len(source) > MAX_SCRIPT_BYTES or _STATEMENT.search(code) or _calls_run(source):
        return None
    starters = scripts_that_call_run(scripts, read)
    if len(starters) == 1 and _imports(_code(read(starters[0])), usual) and not _imports(code, starters[0]):
        return starters[0]
    return None


def _code(source: bytes) -> str:
    """Return Python source without its comments, strings and continued lines."""
    return _NOT_CODE.sub("", source.decode(errors="replace")).replace("\\\n", " ")


def _imports(code: str, script: str) -> bool:
    return bool(re.search(rf"\b(?:from|import) +{re.escape(script[: -len('.py')])}\b", code))


def _javascript_calls_run(source: bytes) -> bool:
    return b"card-arena" in source and bool(_JAVASCRIPT_RUN.search(source))


def _calls_run(source: bytes) -> bool:
    if b"arena_sdk" not in source:
        return False
    code = _code(source)
    imported = " ".join(_FROM_SDK.findall(code))
    names = {alias or "run" for alias in re.findall(r"(?:\brun\b|\*)(?: +as +(\w+))?", imported)}
    names |= {f"{module}.run" for module in ("arena_sdk", *re.findall(r"\barena_sdk +as +(\w+)", code))}
    return not names.isdisjoint(re.findall(r"(?<![\w.])(?<!def )([\w.]++) *\(", code))
