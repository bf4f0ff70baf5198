"""Lists what a release lets programs import, and says what later code has broken of it.

As a script it describes the code of the interpreter that runs it, in JSON. Given a source tree, it finds the names
itself; given none, it looks up those of the description on standard input, so a name may be an alias.
"""

import ast
import enum
import inspect
import json
import pkgutil
import re
import sys
import textwrap
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path

OPEN_PACKAGES = ("arena_sdk", "arena.games", "arena.bots")
_WRITTEN_FOR_USERS = ("README.md", "docs/*.md", "examples/**/*.py", "sdk/starters/**/*.py")
_POSITIONAL = ("POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD")
_VARIABLE = ("VAR_POSITIONAL", "VAR_KEYWORD")


def public_names(source):
    """Return the names in each module: all those of the open packages, and whatever else the docs name."""
    found = {}
    for package in OPEN_PACKAGES:
        inner = pkgutil.walk_packages(import_module(package).__path__, f"{package}.")
        modules = (package, *(each.name for each in inner if "._" not in each.name))
        found |= {name: _own_names(import_module(name)) for name in modules}
    for path in _documented_paths(source):
        module, name = _resolve(path)
        found.setdefault(module, set()).update([name] if name else [])
    return {module: sorted(names) for module, names in sorted(found.items())}


def _own_names(module):
    """What a module defines or exports. What it merely imports counts only in a package, which does so to export it."""
    imports = (node for node in ast.walk(ast.parse(Path(module.__file__).read_text())) if _is_import(node))
    borrowed = {
        (alias.asname or alias.name).partition(".")[0]
        for node in imports
        for alias in node.names
        if not (hasattr(module, "__path__") and (getattr(node, "module", None) or "").startswith("arena"))
    }
    own = {name for name, value in vars(module).items() if name not in borrowed and not inspect.ismodule(value)}
    return {name for name in own if not name.startswith("_")} | set(getattr(module, "__all__", ()))


def _is_import(node):
    return isinstance(node, ast.Import | ast.ImportFrom)


def _documented_paths(source):
    for text in (path.read_text() for pattern in _WRITTEN_FOR_USERS for path in source.glob(pattern)):
        yield from re.findall(r"\barena(?:_sdk|_workers)?(?:\.\w+)+", text)
        for module, names in re.findall(r"\bfrom (arena[\w.]*) import (\([^)]*\)|[\w, ]+)", text):
            yield from (f"{module}.{name}" for name in re.findall(r"\w+", names))


def _resolve(path):
    """Return the longest module that a dotted path starts with, and the name after it if the module has that."""
    module, *rest = path.split(".")
    for word in rest:
        try:
            import_module(f"{module}.{word}")
        except ModuleNotFoundError:
            return module, word if hasattr(import_module(module), word) else None
        module += f".{word}"
    return module, None


def describe(names):
    """Describe those of the modules and names that exist."""
    found = {}
    for path, wanted in names.items():
        with suppress(ImportError):
            module = import_module(path)
            found[path] = {name: getattr(module, name) for name in wanted if hasattr(module, name)}
    paths = {f"{path}.{name}": value for path, values in found.items() for name, value in values.items()}
    return {path: {name: _describe(value, paths) for name, value in values.items()} for path, values in found.items()}


def _describe(value, paths):
    if not (inspect.isclass(value) and _is_ours(value)):
        return {"parameters": _parameters(value)} if inspect.isfunction(inspect.unwrap(value)) else {}
    members = {name: _describe_member(value, name) for name in sorted(_member_names(value))}
    # Our own classes go by the paths that programs import, which outlast a renaming.
    parents = [path for path, other in paths.items() if any(other is parent for parent in value.__mro__)]
    parents += [parent.__name__ for parent in value.__mro__ if not _is_ours(parent)]
    fields = getattr(value, "_fields", ()) if issubclass(value, tuple) else ()
    described = {"members": members, "parents": parents, "fields": fields}
    return described if issubclass(value, enum.Enum) else described | {"parameters": _parameters(value)}


def _is_ours(kind):
    return kind.__module__.startswith("arena")


def _member_names(kind):
    names = {name for parent in kind.__mro__ if _is_ours(parent) for name in (*vars(parent), *_attributes(parent))}
    operators = {name for name in names if name in ("__call__", "__contains__", "__getitem__", "__iter__", "__len__")}
    return {name for name in names if not name.startswith("_")} | operators | (names & {"__enter__", "__exit__"})


@cache
def _attributes(kind):
    """Return the names that a class declares, or that its methods assign to `self`."""
    try:
        tree = ast.parse(textwrap.dedent(inspect.getsource(kind)))
    except (OSError, TypeError, SyntaxError):
        tree = ast.Module([], [])
    assigned = (node for node in ast.walk(tree) if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store))
    return {*inspect.get_annotations(kind), *(node.attr for node in assigned if ast.unparse(node.value) == "self")}


def _describe_member(kind, name):
    member = getattr(kind, name, None)
    if isinstance(member, enum.Enum):
        return {"value": repr(member.value)}
    return {"parameters": _parameters(member)} if inspect.isfunction(member) or inspect.ismethod(member) else {}


def _parameters(function):
    """Return each one's name, kind and default. The default is None if it has none."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:  # A class that inherits a built-in constructor.
        return [["args", "VAR_POSITIONAL", None]]
    return [[each.name, each.kind.name, _default(each)] for each in parameters]


def _default(parameter):
    if parameter.default is parameter.empty:
        return None
    is_literal = isinstance(parameter.default, int | float | str | bytes | None) or parameter.default == ()
    return json.dumps(parameter.default, default=repr) if is_literal else "an object"


def breaks(old, new):
    """Yield a line for everything in the description `old` that would not work on `new`."""
    for module, names in old.items():
        if module in new:
            yield from _broken_names(module, names, new[module])
        else:
            yield f"{module} is gone"


def _broken_names(owner, old, new):
    for name, was in old.items():
        path, now = f"{owner}.{name}", new.get(name)
        if now is None:
            yield f"{path} is gone"
            continue
        if was.keys() - now.keys() or (was == {} and "parameters" in now and "members" not in now):
            yield f"{path} is another kind of thing"
            continue
        if "parameters" in was:
            yield from (f"{path}: {line}" for line in _broken_parameters(was["parameters"], now["parameters"]))
        if "members" in was:
            yield from (f"{path} is no longer a {lost}" for lost in was["parents"] if lost not in now["parents"])
            yield from _broken_names(path, was["members"], now["members"])
        if was.get("fields") and was["fields"] != now["fields"]:
            yield f"{path} no longer unpacks as {', '.join(was['fields'])}"
        if was.get("value") != now.get("value"):
            yield f"{path} was {was.get('value')}, and is {now.get('value')}"


def _broken_parameters(old, new):
    found = {name: (index, kind, default) for index, (name, kind, default) in enumerate(new)}
    for index, (name, kind, default) in enumerate(old):
        if kind in _VARIABLE:
            if kind not in (each[1] for each in new):
                yield f"*{name} is gone"
        elif name not in found:
            yield f"{name} is gone"
        elif found[name][1] not in (kind, "POSITIONAL_OR_KEYWORD") or (kind in _POSITIONAL and found[name][0] != index):
            yield f"{name} has moved"
        elif default is not None and found[name][2] != default:
            yield f"{name} no longer defaults to {default}"
    known = {name for name, _, _ in old}
    added = [name for name, kind, default in new if name not in known and default is None and kind not in _VARIABLE]
    yield from (f"{name} is new and required" for name in added)


if __name__ == "__main__":
    print(json.dumps(describe(public_names(Path(sys.argv[1])) if sys.argv[1:] else json.load(sys.stdin))))
