import pickle

from arena.errors import RemediableError
from arena.games.errors import ArenaError
from arena.server.checks import Finding, Verdict, failure


def test_a_remedy_is_taken_from_the_error_and_not_from_its_wording():
    error = RemediableError("Cannot open St. Ives", remedy="Mount it. Then try again.")
    assert str(error) == str(pickle.loads(pickle.dumps(error))) == "Cannot open St. Ives. Mount it. Then try again."
    assert failure("disk", error) == Finding("disk", Verdict.FAILED, "Cannot open St. Ives", error.remedy)


def test_an_error_with_no_remedy_is_shown_whole():
    assert failure("disk", ArenaError("Cannot open St. Ives.")).detail == "Cannot open St. Ives."
