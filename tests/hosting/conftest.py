import os

import pytest

from arena.hosting.sandbox.detection import NO_SANDBOX, detect_sandbox


@pytest.fixture
def sandbox():
    found = detect_sandbox()
    if not found.works:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{found.problem}; {found.remedy}")
    return found


@pytest.fixture(params=["bubblewrap", "none"])
def any_sandbox(request):
    return NO_SANDBOX if request.param == "none" else request.getfixturevalue("sandbox")
