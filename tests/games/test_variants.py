import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.games.errors import VariantError
from arena.games.variants import default_specs, parse_spec, presets, spec_options


def test_there_are_five_variants_and_each_name_is_its_own_canonical_spec():
    assert default_specs() == ("shithead", "shithead-trumps", "dogfight", "sheepshead", "sheepshead-bid")
    assert [parse_spec(name).spec for name in default_specs()] == list(default_specs())


@pytest.mark.parametrize(
    ("typed", "canonical"),
    [
        (" Sheepshead : RAP = True , Partner=JACK, ", "sheepshead:partner=jack,rap=true"),
        ("sheepshead:rap=yes,bump=off", "sheepshead:rap=true"),
        ("sheepshead:hands=05", "sheepshead"),
        ("shithead:", "shithead"),
        ("shithead:players=3,turn_limit=750", "shithead:players=3"),
        ("shithead:power.10=plain", "shithead:power.t=plain"),
        ("shithead-trumps:target=500,hands=100", "shithead-trumps:target=500"),
    ],
)
def test_specs_that_mean_the_same_have_one_canonical_form(typed, canonical):
    assert parse_spec(typed).spec == canonical
    assert parse_spec(typed) == parse_spec(canonical)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("", "no variant is named"),
        ("sheephead", "did you mean 'sheepshead'"),
        ("sheepshead:partnr=jack", "did you mean 'partner'"),
        ("sheepshead:partner=jak", "did you mean 'jack'"),
        ("sheepshead:rap=ture", "did you mean 'true'"),
        ("sheepshead:rap", "needs a value, as in rap=true"),
        ("sheepshead:rap=true,RAP=true", "rap is given twice"),
        ("shithead:power.10=skip,power.t=skip", "power.t is given twice"),
        ("shithead:players=9,decks=2", "from 2 to 8, not '9'"),
        ("shithead:players=6", "need 54, and one deck has 52; set decks=2"),
        ("dogfight:players=8", "need 56, and one deck has 52; set decks=2"),
        ("shithead:players=2.5", "whole number"),
        ("shithead:players=²", "whole number"),
        ("shithead:hands=0", "whole number from 1"),
        ("shithead:hands=" + "9" * 900, "whole number"),
        ("shithead:" + "," * 1000, "at most 1000 characters"),
    ],
)
def test_a_bad_spec_is_refused_with_its_cause(typed, cause):
    with pytest.raises(VariantError, match=cause):
        parse_spec(typed)


def test_a_spec_never_reads_a_file(tmp_path):
    file = tmp_path / "house.toml"
    file.write_text('preset = "shithead"')
    with pytest.raises(VariantError, match="unknown variant"):
        parse_spec(str(file))


def test_a_variant_tells_its_preset_and_the_options_that_it_changes():
    preset, options = spec_options(parse_spec("dogfight:players=5,exchange=true,jump_in=on"))
    assert (preset.name, options) == ("dogfight", {"players": 5, "jump_in": True})


WORDS = [*presets(), *{option.name for preset in presets().values() for option in preset.options}]
PIECES = st.sampled_from([*sorted(WORDS), ":", ",", "=", "3", "true", "skip"]) | st.text(max_size=3)


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(st.sampled_from(default_specs()), st.lists(PIECES, max_size=6))
def test_any_text_is_either_a_variant_or_a_clear_refusal(name, pieces):
    try:
        variant = parse_spec(f"{name}:{''.join(pieces)}")
    except VariantError as error:
        assert str(error).isprintable()
    else:
        assert parse_spec(variant.spec) == variant
