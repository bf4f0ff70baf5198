"""Lists the CLI's commands and flags, and says what later code has broken of them.

As a script it describes the CLI of the interpreter that runs it, in JSON. Unlike --help, that has the hidden flags.
"""

import json
import runpy
from unittest import mock

import typer


def describe():
    with mock.patch.object(typer.Typer, "__call__", autospec=True) as started:
        runpy.run_module("arena", run_name="__main__")
    return dict(_commands("arena", typer.main.get_command(started.call_args.args[0])))


def _commands(path, command):
    command = command.load() if hasattr(command, "load") else command  # It may be a placeholder for the real one.
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    options = [each for each in command.params if each.param_type_name == "option"]
    parameters = {f"argument {number}": _parameter(each) for number, each in enumerate(arguments, start=1)}
    yield path, parameters | {flag: _parameter(each) for each in options for flag in (*each.opts, *each.secondary_opts)}
    for name, inner in getattr(command, "commands", {}).items():
        yield from _commands(f"{path} {name}", inner)


def _parameter(parameter):
    return {
        "required": parameter.required,
        "takes a value": not getattr(parameter, "is_flag", False),
        "repeats": parameter.multiple or parameter.nargs == -1,
        "default": parameter.default if parameter.default not in ("", ()) else None,
        "least": parameter.min,
        "most": parameter.max,
    }


def breaks(old, new):
    """Yield a line for every use of the commands in `old` that `new` would refuse, or take otherwise."""
    for command, parameters in old.items():
        if command not in new:
            yield f"{command} is gone"
            continue
        for name, was in parameters.items():
            found = _broken(was, new[command][name]) if name in new[command] else ["is gone"]
            yield from (f"{command} {name} {line}" for line in found)
        added = [name for name, now in new[command].items() if name not in parameters and now["required"]]
        yield from (f"{command} {name} is new and required" for name in added)


def _broken(was, now):
    if now["required"] and not was["required"]:
        yield "is now required"
    if now["takes a value"] != was["takes a value"] or (was["repeats"] and not now["repeats"]):
        yield "takes another number of values"
    if was["default"] is not None and now["default"] != was["default"]:
        yield f"no longer defaults to {was['default']}"
    if now["least"] is not None and (was["least"] is None or now["least"] > was["least"]):
        yield f"refuses values below {now['least']}"
    if now["most"] is not None and (was["most"] is None or now["most"] < was["most"]):
        yield f"refuses values above {now['most']}"


if __name__ == "__main__":
    print(json.dumps(describe(), default=str))
