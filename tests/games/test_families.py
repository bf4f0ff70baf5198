"""Every registered family has all its parts, and no import circle joins a family to the rest."""

import pkgutil
import tomllib
import weakref
from random import Random

import grimp
import pytest

import arena.games
from arena.bots.house import HOUSE_BOTS
from arena.conformance.trials import deal_of
from arena.games.families import entries, families
from arena.games.game import State, Variant, View
from arena.games.variants import parse_spec, presets
from arena.install.resources import resource
from arena.protocol.families import codec_for, variant_message
from arena.protocol.v1 import referee_pb2 as pb

LARGEST_CIRCLE = 5
FAMILIES = [family for family in families() if not family.requires]
"""Those whose rules are our own."""
NAMES = [family.name for family in FAMILIES]
EVERY_PRESET = [pytest.param(family, each.name, id=each.name) for family in FAMILIES for each in family.presets]


def test_every_package_of_rules_is_registered_once_and_has_presets():
    packages = [module.name for module in pkgutil.iter_modules(arena.games.__path__) if module.ispkg]
    assert sorted(NAMES) == sorted(packages)
    assert all(family.presets for family in FAMILIES)
    declared = tomllib.loads(resource("pyproject.toml").read_text())["project"]["entry-points"]["card_arena.games"]
    assert {entry.name: entry.target for entry in entries()} == declared


def test_no_two_presets_share_a_name():
    assert [preset.name for family in FAMILIES for preset in family.presets] == list(presets())


@pytest.mark.parametrize(("message", "oneof"), [(pb.Variant, "rules"), (pb.Turn, "view")])
def test_the_protocol_has_a_field_for_each_family(message, oneof):
    assert {field.name for field in message.DESCRIPTOR.oneofs_by_name[oneof].fields} == {*NAMES, "plain"}


@pytest.mark.parametrize(("family", "spec"), EVERY_PRESET)
def test_a_preset_has_its_familys_name_and_codec(family, spec):
    variant = parse_spec(spec)
    view, codec = variant.start(deal_of(0)).view(0), codec_for(variant)
    assert variant.family == family.name
    assert variant_message(variant).WhichOneof("rules") == family.name
    message = getattr(pb.Turn(), family.name).FromString(codec.encode_view(view))
    assert codec.decode_view(message, variant) == view


def test_isinstance_tells_the_families_apart_whatever_was_asked_before():
    variants = [parse_spec(family.presets[0].name) for family in FAMILIES]
    states = [variant.start(deal_of(0)) for variant in variants]
    for base, things in ((Variant, variants), (State, states), (View, [state.view(0) for state in states])):
        for thing in things:
            for other in things:
                assert isinstance(thing, type(other)) == (thing is other)
                assert isinstance(thing, base)


@pytest.mark.parametrize("family", FAMILIES, ids=NAMES)
def test_a_bot_may_give_a_state_or_variant_an_attribute_and_refer_to_it_weakly(family, monkeypatch):
    variant = parse_spec(family.presets[0].name)
    for thing in (variant, variant.start(deal_of(0))):
        monkeypatch.setattr(thing, "visits", 3, raising=False)
        assert weakref.ref(thing)().visits == 3


@pytest.mark.parametrize("bot", HOUSE_BOTS)
@pytest.mark.parametrize("family", FAMILIES, ids=NAMES)
def test_every_house_bot_plays_every_family(family, bot):
    state = parse_spec(family.presets[0].name).start(deal_of(0))
    assert HOUSE_BOTS[bot](state.view(state.to_move), state.legal(), Random(0)) in state.legal()


def test_an_import_circle_holds_only_one_familys_variant_state_and_view_with_their_helpers():
    """Those three classes name each other's types. Imports inside functions and for type checking count too."""
    graph = grimp.build_graph("arena", cache_dir=None)
    imported = {module: graph.find_upstream_modules(module) for module in graph.find_descendants("arena.games")}
    for module, others in imported.items():
        if circle := {other for other in others if module in imported.get(other, ())}:
            owners = {member.split(".")[2] for member in circle}
            assert owners in [{name} for name in NAMES], f"{module} is in a circle with {sorted(circle)}"
            assert len(circle) <= LARGEST_CIRCLE, f"{module} is in a circle with {sorted(circle)}"
