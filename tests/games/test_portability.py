import json
import os
import pickle
import subprocess
import sys

from tests.games import portable


def run(compiled, *arguments, given=b""):
    env = os.environ | {"ARENA_COMPILE": compiled}
    return subprocess.check_output([sys.executable, portable.__file__, *arguments], input=given, env=env)


def test_views_and_states_pickled_by_either_engine_behave_alike_in_both():
    expected = json.loads(json.dumps([portable.described(*each) for each in portable.objects()]))
    for writer, reader in ("01", "10"):
        assert json.loads(run(reader, given=run(writer, "pickle"))) == expected


def test_a_view_is_plain_data_and_small_enough_for_a_replay_buffer():
    for _, view, _ in portable.objects():
        data = view.to_dict()
        assert json.loads(json.dumps(data)) == data
        assert (data["variant"], data["hand"], data["unseen"]) == (view.variant.spec, [*view.hand], [*view.unseen])
        assert len(pickle.dumps(view)) < 1500
