"""Puts off loading the parts of protobuf that its native implementation never uses: a fifth of a bot's start."""

import sys
from importlib.util import LazyLoader, find_spec, module_from_spec

_UNUSED = "google.protobuf.internal.python_message"


def defer_pure_python_protobuf() -> None:
    """Have the module load when something in it is first used, instead of when it is imported."""
    if _UNUSED in sys.modules or not (spec := find_spec(_UNUSED)) or not spec.loader:
        return
    spec.loader = LazyLoader(spec.loader)
    module = sys.modules[_UNUSED] = module_from_spec(spec)
    spec.loader.exec_module(module)
    package, _, name = _UNUSED.rpartition(".")
    setattr(sys.modules[package], name, module)
