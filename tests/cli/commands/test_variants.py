import json

from arena.cli.commands.variants import variants
from arena.games.variants import default_specs
from arena.install.resources import resource


def test_the_five_variants_are_listed(capsys):
    variants(as_json=True)
    assert [entry["spec"] for entry in json.loads(capsys.readouterr().out)] == list(default_specs())
    variants()
    assert set(default_specs()) <= set(capsys.readouterr().out.split())


def test_a_spec_is_explained_as_configured(capsys):
    variants("Sheepshead:rap=on,bump=false", as_json=True)
    entry = json.loads(capsys.readouterr().out)
    assert entry["spec"] == "sheepshead:rap=true"
    assert {option["name"]: option["set"] for option in entry["options"] if option["set"]} == {"rap": True}
    assert "Rap" in [rule["heading"] for rule in entry["rules"]]


def test_a_variant_file_is_explained_with_its_name_and_its_spec(capsys):
    variants(str(resource("examples/variants/kitchen-table.toml")))
    lines = capsys.readouterr().out.splitlines()
    assert lines[:2] == ["Kitchen table", "Spec: shithead:hands=2,players=4,power.8=skip,power.j=reverse"]
    assert ["power.8", "skip", "plain"] in [line.split()[:3] for line in lines]
