"""Every library that we import is one that we declare: one that only comes with another can leave with it."""

import ast
import subprocess
import sys
import tomllib
from functools import cache
from importlib.metadata import distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).resolve().parents[2]
PACKAGES = ("arena", "workers/arena_workers", "sdk/python/arena_sdk")
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


def names(requirements):
    return {canonicalize_name(Requirement(line).name) for line in requirements}


@cache
def providers():
    """Return the installed distributions that have a file in each module or package, such as google.protobuf."""
    found = {}
    for distribution in distributions():
        name = canonicalize_name(distribution.name)
        for file in distribution.files or ():
            if file.suffix in (".py", ".so"):
                parts = (*file.parts[:-1], file.name.partition(".")[0])
                for depth in (1, 2):
                    found.setdefault(".".join(parts[:depth]), set()).add(name)
    return found


def imports(node, deferred=False):
    """Yield each imported name, and whether it is inside a function or a condition."""
    if isinstance(node, ast.Import):
        yield from ((alias.name, deferred) for alias in node.names)
    elif isinstance(node, ast.ImportFrom) and not node.level:
        yield from ((f"{node.module}.{alias.name}", deferred) for alias in node.names)
    is_for_mypy = isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"
    for child in node.orelse if is_for_mypy else ast.iter_child_nodes(node):
        yield from imports(child, deferred or isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.If))


def undeclared(source, extra=()):
    """Return the libraries that it imports and we do not declare. An extra's must not be imported on loading."""
    required = names([*PROJECT["dependencies"], *extra])
    optional = names(PROJECT["optional-dependencies"]["scale"])
    ours = {Path(package).name for package in PACKAGES}
    found = set()
    for name, deferred in imports(ast.parse(source)):
        top, *rest = name.split(".")
        provided_by = providers().get(".".join([top, *rest[:1]])) or providers().get(top, set())
        declared = required | optional if deferred else required
        if top not in ours | sys.stdlib_module_names and provided_by.isdisjoint(declared):
            found.add(top)
    return found


def test_a_declared_dependency_provides_every_import():
    importers = {}
    for file in (file for package in PACKAGES for file in (ROOT / package).rglob("*.py")):
        extra = PROJECT["optional-dependencies"][file.parent.name] if file.parent.name in ("rl", "openspiel") else ()
        for library in undeclared(file.read_text(), extra):
            importers.setdefault(library, str(file.relative_to(ROOT)))
    assert importers == {}


def test_the_libraries_that_we_import_load_together():
    """At their floors, one may need more of another than it declares."""
    files = (file for package in PACKAGES for file in (ROOT / package).rglob("*.py"))
    imported = {name.partition(".")[0] for file in files for name, _ in imports(ast.parse(file.read_text()))}
    required = names(PROJECT["dependencies"])
    libraries = sorted(top for top in imported if required & providers().get(top, set()))
    subprocess.run([sys.executable, "-c", f"import {', '.join(libraries)}"], check=True)


def test_the_check_notices_indirect_missing_and_optional_libraries():
    assert undeclared("import json, grpc, arena_sdk\nfrom google.protobuf import message") == set()
    assert undeclared("import mako\ndef f():\n    from no_such_library import x") == {"mako", "no_such_library"}
    assert undeclared("import psycopg") == {"psycopg"}
    assert undeclared("def f():\n    import psycopg") == set()
