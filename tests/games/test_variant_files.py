import pytest

from arena.games.errors import ArenaError
from arena.games.variant_files import load_variant
from arena.games.variants import default_specs, parse_spec
from arena.install.resources import resource


@pytest.fixture
def load(tmp_path):
    def save_and_load(text, encoding="utf-8"):
        (tmp_path / "house.toml").write_text(text, encoding=encoding)
        return load_variant(str(tmp_path / "house.toml"))

    return save_and_load


@pytest.mark.parametrize(
    "text",
    [
        'preset = "shithead"\nplayers = 3\n[powers]\n10 = "skip"\nJ = "reverse"',
        'preset = "shithead"\n[options]\nplayers = 3\n[powers]\nT = "skip"\nj = "reverse"',
        'Preset = "Shithead"\r\nPLAYERS = "3"\r\n\r\n[Powers]\r\n"10" = "Skip"\r\nJ = " reverse"\r\n',
        '```toml\npreset\u00a0= "shithead"\nplayers = 3\npower.10 = "skip"\npower.j = "reverse"\n```',
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_gives_the_same_variant_as_its_spec(load, text, encoding):
    assert load(text, encoding) == (parse_spec("shithead:players=3,power.t=skip,power.j=reverse"), None)


def test_a_name_is_no_part_of_the_spec(load):
    variant, name = load('name = "Friday  night"\npreset = "sheepshead"\nrap = true')
    assert (variant.spec, name) == ("sheepshead:rap=true", "Friday night")


def test_a_spec_is_not_mistaken_for_a_file_of_the_same_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "dogfight").write_text('preset = "shithead"')
    (tmp_path / "ours").write_text('preset = "shithead"')
    assert [load_variant(text).variant.spec for text in ("dogfight", "ours")] == ["dogfight", "shithead"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "needs a line such as preset"),
        ('prest = "shithead"', "did you mean 'preset'"),
        ("preset = shithead", "not valid TOML.*line 1"),
        ('preset = "shithed"', "did you mean 'shithead'"),
        ('preset = "shithead"\nplayer = 3', "did you mean 'players'"),
        ('preset = "shithead"\n[options]\nplayer = 3', "did you mean 'players'"),
        ('preset = "shithead"\n[powerz]\n5 = "skip"', "did you mean 'powers'"),
        ('preset = "shithead"\n[powers]\n5 = "skipp"', "did you mean 'skip'"),
        ('preset = "shithead"\n[powers]\n1 = "skip"', "'1' is not a rank"),
        ('preset = "shithead"\n[powers]\nplayers = 3', r"above \[powers\]"),
        ('preset = "shithead"\n[powers]\n10 = "skip"\nT = "skip"', "given twice"),
        ('preset = "shithead"\nplayers = 3\n[options]\nplayers = 4', "given twice"),
        ('preset = "shithead"\nplayers = 9', "from 2 to 8"),
        ('preset = "shithead"\nplayers = [3]', "takes one value"),
        ('preset = "shithead"\npowers = 3', "must be a table"),
        ('preset = "sheepshead"\n[powers]\n7 = "skip"', "sheepshead has no powers"),
        ('preset = "shithead"\nname = "\\u001b[2J"', "printable"),
        ("x = " + "[" * 5000, "not valid TOML"),
        ("a." * 16_000 + "a = 1", "more than 8 dotted parts"),
        ('preset = "shithead"\n[' + "options." * 2000 + "options]", "more than 8 dotted parts .at line 2"),
        ('preset = "shithead"\nhands = 0x' + "f" * 5000, "longer than 100 characters"),
        ("#" * 70_000, "larger than the limit"),
    ],
    ids=lambda value: value[:40],
)
def test_an_impossible_file_is_refused_with_its_path_and_the_cause(load, text, cause):
    with pytest.raises(ArenaError, match=f"house.toml.*{cause}"):
        load(text)


def test_a_missing_file_is_not_reported_as_an_unknown_variant():
    with pytest.raises(ArenaError, match=r"cannot read absent\.toml"):
        load_variant("absent.toml")


def test_the_example_files_are_named_house_variants():
    loaded = [load_variant(str(path)) for path in resource("examples/variants").glob("*.toml")]
    assert len(loaded) == 2
    assert all(name and variant.spec not in default_specs() for variant, name in loaded)


@pytest.mark.parametrize("path", ["~\0/a.toml", "~\ud800/a.toml", "~no such user/a.toml", "a/" * 50_000], ids=range(4))
def test_a_path_that_cannot_exist_is_refused_briefly(path):
    with pytest.raises(ArenaError, match="cannot read") as refusal:
        load_variant(path)
    assert len(str(refusal.value)) < 1000
