import os

import pytest

from tests.compatibility.releases import OldCode, all_releases, has_commit


@pytest.fixture(scope="session", params=all_releases(), ids=lambda release: release.commit)
def release(request):
    """Each release that has a folder of fixtures."""
    return request.param


@pytest.fixture(scope="session")
def old(release, tmp_path_factory):
    """That release's own code."""
    if not has_commit(release.commit):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs git, and {release.commit} in this clone")
    return OldCode(release.commit, tmp_path_factory.mktemp("old"))
