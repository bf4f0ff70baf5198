"""`arena variants`: lists the variants, or explains one."""

import textwrap
from typing import Annotated, Any

import typer

from arena.cli.options import JsonFlag
from arena.cli.rendering.output import note, print_json, say
from arena.cli.rendering.terminal import print_table
from arena.games.errors import GameError
from arena.games.families import families
from arena.games.game import Option
from arena.games.variant_files import load_variant
from arena.games.variants import presets, spec_options
from arena.protocol.formatting import option_value


def variants(
    spec: Annotated[
        str | None, typer.Argument(help="A spec, as NAME or NAME:option=value, or a variant's TOML file.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """List the variants, or explain one with its options and its rules as configured."""
    if spec is None:
        _list(as_json)
    elif as_json:
        print_json(_explanation(spec))
    else:
        _print_explanation(_explanation(spec))


def _list(as_json: bool) -> None:
    faults: list[GameError] = []
    listed, open_ended = [], [family.name for family in families(faults) if family.find_preset]
    for name in presets():
        try:
            listed.append(_explanation(name))
        except GameError as error:
            faults.append(error)
    for fault in faults:
        note(f"Warning: {fault}.")
    if as_json:
        print_json([{key: value for key, value in entry.items() if key != "rules"} for entry in listed])
        return
    rows = [(entry["spec"], entry["players"], entry["summary"]) for entry in listed]
    print_table("", ("Variant", "Players", "Game"), rows)
    for name in open_ended:
        say(f"There are more, called {name}-NAME.")
    say("For one variant's rules and options: arena variants SPEC")


def _explanation(spec: str) -> dict[str, Any]:
    variant, name = load_variant(spec)
    preset, changed = spec_options(variant)
    return {
        "spec": variant.spec,
        "name": name or variant.spec,
        "preset": preset.name,
        "summary": preset.summary,
        "players": variant.players,
        "hands": variant.hands,
        "rules_version": variant.rules_version,
        "options": [
            {
                "name": option.name,
                "set": changed.get(option.name),
                "default": option.default,
                "allowed": _allowed(option),
                "help": option.help,
            }
            for option in preset.options
        ],
        "rules": [{"heading": heading, "text": text} for heading, text in variant.explain()],
    }


def _allowed(option: Option) -> str:
    if isinstance(option.default, bool):
        return "true, false"
    return ", ".join(option.choices) or f"{option.least} to {option.most}"


def _print_explanation(entry: dict[str, Any]) -> None:
    if entry["name"] != entry["spec"]:
        say(entry["name"])
    say(f"Spec: {entry['spec']}")
    hands = "one hand" if entry["hands"] == 1 else f"at most {entry['hands']} hands"
    say(f"{entry['players']} players, {hands} a game, rules version {entry['rules_version']}\n")
    for rule in entry["rules"]:
        say(rule["heading"])
        say(textwrap.fill(rule["text"], 100, initial_indent="  ", subsequent_indent="  ") + "\n")
    rows, above = [], None
    for option in entry["options"]:
        # The thirteen powers share one long list of values.
        repeated = option["allowed"] == above and len(option["allowed"]) > 40
        above = option["allowed"]
        set_to, default = ("" if v is None else option_value(v) for v in (option["set"], option["default"]))
        rows.append((option["name"], set_to, default, "the same" if repeated else above, option["help"]))
    if rows:
        title = f"Options, with the defaults of plain {entry['preset']}"
        print_table(title, ("Option", "Set to", "Default", "Values", "Meaning"), rows)
