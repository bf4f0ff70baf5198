import pytest

from tests.kit.installing import site_in


@pytest.fixture(scope="module")
def games(tmp_path_factory):
    with site_in(tmp_path_factory.mktemp("games")) as site:
        site.install_all()
        yield site
