"""`arena game`: writes a new game as a package, and checks an installed one."""

import keyword
import re
import shlex
import sys
import traceback
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from arena.cli.options import JsonFlag, Spec
from arena.cli.rendering.output import note, print_json, say
from arena.conformance.checks import CHECKS, Outcome, outcome_of
from arena.conformance.trials import Trial
from arena.games.errors import ArenaError, GameError, ScoreError
from arena.games.families import GROUP, entry_for
from arena.games.game import Variant
from arena.games.variant_files import load_variant
from arena.hosting.sandbox.detection import detect_sandbox, require_game
from arena.kit import starter

_PROJECT = """\
[build-system]
requires = ["setuptools>=77"]
build-backend = "setuptools.build_meta"

[project]
name = "{name}"
version = "1.0"
requires-python = ">=3.11"
# List any library that the rules import, so that the bots get it too. The arena itself is there already.
dependencies = []

[project.entry-points."{group}"]
{name} = "{package}:{rules}"
"""


def game_new(
    folder: Annotated[Path, typer.Argument(metavar="NAME", help="The folder, package and spec are called this.")],
    as_json: JsonFlag = False,
) -> None:
    """Write a small trick game as a package, to install beside the arena and change."""
    name, package = folder.name, folder.name.replace("-", "_")
    if not re.fullmatch(r"[a-z][a-z0-9]*([-_][a-z0-9]+)*", name) or len(name) > 40:
        raise ArenaError(f"{name!r:.60} cannot name a game. Use up to 40 small letters, digits and hyphens: oh-hell.")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise ArenaError(f"{folder} already exists and is not an empty folder. Choose another name.")
    module = find_spec(package)
    if (
        keyword.iskeyword(package)
        or package in sys.stdlib_module_names
        or (module and module.origin)
        or entry_for(name)
    ):
        raise ArenaError(f"The name {name} is taken by a game, or by a part of Python or a package. Choose another.")
    rules, source = package.title().replace("_", "") + "Game", folder / "src" / package / "__init__.py"
    source.parent.mkdir(parents=True)
    text = Path(starter.__file__).read_text(encoding="utf-8")
    source.write_text(text.replace("class Starter(", f"class {rules}("), encoding="utf-8")
    project = _PROJECT.format(name=name, package=package, rules=rules, group=GROUP)
    (folder / "pyproject.toml").write_text(project, encoding="utf-8")
    if as_json:
        print_json({"folder": str(folder), "spec": name, "rules": str(source)})
        return
    install = f"{shlex.quote(sys.executable)} -m pip install -e {shlex.quote(str(folder.absolute()))}"
    steps = [install, f"arena game check {name}", f"arena table {name}"]
    say("\n  ".join([f"Wrote {folder}. The rules are in {source}. Next:", *steps]))


def game_check(
    spec: Spec,
    games: Annotated[int, typer.Option(min=1, max=10_000, help="How many random games each check plays.")] = 20,
    as_json: JsonFlag = False,
) -> None:
    """Check that a game plays legally, sums to zero, repeats, copies, and shows no seat a hidden card."""
    outcomes = []
    try:
        trial = Trial(_installed_variant(spec), range(games))
    except GameError as error:
        outcomes.append(
            Outcome("zero sum" if isinstance(error, ScoreError) else "legal play", "failed", str(error), error)
        )
    else:
        spec = trial.variant.spec
        for name, check in (*CHECKS.items(), ("sandbox", _loads_in_the_sandbox)):
            outcomes.append(outcome_of(name, check, trial))
            if any(each.status == "failed" for each in outcomes[:2]):  # The others need games that end well.
                break
    failed = [each for each in outcomes if each.status == "failed"]
    if as_json:
        checks = [{"name": each.name, "status": each.status, "detail": each.detail} for each in outcomes]
        print_json({"variant": spec, "ok": not failed, "checks": checks})
    else:
        for each in outcomes:
            status = "FAILED" if each.status == "failed" else each.status
            say(f"{status:8}{each.name}" + f": {each.detail}" * bool(each.detail))
        raised = next((each.error for each in failed if each.error), None)
        while isinstance(raised, GameError):
            raised = raised.__cause__
        if raised:
            note("".join(traceback.format_exception(raised, limit=-4)).rstrip())
        say(f"{spec} fails {len(failed)} of the checks." if failed else f"{spec} passes.")
    if failed:
        raise typer.Exit(1)


def _installed_variant(spec: str) -> Variant:
    folder = Path(spec.partition(":")[0])
    if not (folder / "pyproject.toml").is_file():
        return load_variant(spec).variant
    if not entry_for(name := folder.resolve().name):
        raise ArenaError(f"Install the game first: pip install -e {shlex.quote(str(folder.absolute()))}")
    return load_variant(name + "".join(spec.partition(":")[1:])).variant


def _loads_in_the_sandbox(trial: Trial) -> str | None:
    if not (sandbox := detect_sandbox()).works:
        return sandbox.problem
    require_game(sandbox, trial.variant.spec, trial.variant.rules_version)
    return None
