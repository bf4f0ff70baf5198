"""A release's exports, records and bundles give what they gave then, with no server."""

import pytest

from tests.compatibility.answers import changed_answers
from tests.compatibility.command_line import CommandLine
from tests.harness import Shell, needs, needs_sandbox


@pytest.fixture(scope="module")
def changes(release, tmp_path_factory):
    """Return what has changed in the answers to the commands that name a file or folder."""
    answers, folder = release.read("files"), release.unpack("files", tmp_path_factory.mktemp("files"))
    with CommandLine(Shell(folder / "home").env, folder) as cli:
        yield lambda name: changed_answers({command: old for command, old in answers.items() if name in command}, cli)


def test_exports_verify_with_the_same_digests(changes):
    assert changes("exports/") == []


def test_records_are_legal_and_have_the_same_scores(changes):
    assert changes("records/") == []


@needs_sandbox
@pytest.mark.parametrize(
    "bot",
    ["steady", "importer", pytest.param("scripted", marks=needs("node")), pytest.param("native", marks=needs("cc"))],
)
def test_a_bundle_plays_a_seeded_match_to_the_same_scores(changes, bot):
    assert changes(f"bundles/{bot}.zip") == []
