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


@pytest.fixture
def wheels(tmp_path, monkeypatch):
    """A folder that is pip's only source of packages."""
    for name in [name for name in os.environ if name.startswith("PIP_")]:
        monkeypatch.delenv(name)
    folder = tmp_path / "wheels"
    folder.mkdir()
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(folder))
    return folder
