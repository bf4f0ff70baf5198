"""The benchmarks are too slow to run here, but must not be left behind when the code that they import changes."""

from importlib import import_module

import pytest

from benchmarks.__main__ import ON_REQUEST, SPEED


@pytest.mark.parametrize("name", [*SPEED, *ON_REQUEST])
def test_a_benchmark_can_be_loaded(name):
    assert callable(import_module(f"benchmarks.{name}").main)
