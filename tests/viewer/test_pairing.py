"""static/pairing.js, in Node."""

import json
import subprocess

from arena.viewer.pages import STATIC
from tests.harness import needs

FIRST_DIFFERENCES = """
const pairs = JSON.parse(require("fs").readFileSync(0, "utf8"));
const load = (decisions) => ({
  decisions: decisions.map(([hand, chose, legal]) => ({ hand, chose, legal: [...legal] })),
  frames: [{ hand: 1 }],
});
console.log(JSON.stringify(pairs.map((pair) => firstDifference(pair.map(load))?.map(({ chose }) => chose) ?? null)));
"""
CASES = [
    ([(0, "a", "ab")], [(0, "a", "ab")], None),
    ([(0, "a", "ab"), (0, "c", "cd")], [(0, "a", "ab"), (0, "d", "cd")], ["c", "d"]),
    ([(0, "a", "ab"), (0, "c", "cd")], [(0, "x", "ax"), (0, "d", "cd")], ["c", "d"]),
    ([(0, "a", "ab"), (0, "b", "ab"), (1, "c", "cd")], [(0, "a", "ab"), (1, "d", "cd")], ["c", "d"]),
]
"""Two games' decisions, each a hand, a choice and the legal actions; and the choices of their first difference."""


@needs("node")
def test_the_first_difference_is_within_one_hand_and_both_choices_were_open_to_both():
    script = (STATIC / "pairing.js").read_text().replace("export ", "") + FIRST_DIFFERENCES
    pairs = json.dumps([case[:2] for case in CASES])
    done = subprocess.run(["node", "-e", script], input=pairs, capture_output=True, text=True, check=True)
    assert json.loads(done.stdout) == [case[2] for case in CASES]
