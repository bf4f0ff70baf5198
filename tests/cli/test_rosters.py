import pytest

from arena.cli.rosters import read_roster
from arena.games.errors import ArenaError


@pytest.fixture
def read(tmp_path):
    def read(content, column=None):
        (tmp_path / "roster.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_roster(tmp_path / "roster.csv", column)

    return read


@pytest.mark.parametrize(
    "content",
    [
        "name,email\nZoë,z@example.org\nAnn Lee,a@example.org\n",
        "Zoë\n\nAnn Lee",
        "\ufeffEmail;NAME\r\nz;Zoë\r\n;\r\na; Ann Lee \r\n",
        "id\tUser_Name\tname\n1\tZoë\tx\n2\tAnn Lee\ty\n".encode("utf-16"),
        'sep=,\nClass of 2030,,\n\n"Name",group,\n"Zoë",1,\n"Ann Lee",2,\n'.encode("cp1252"),
    ],
    ids=["plain", "a bare list", "semicolons and a BOM", "UTF-16 tabs", "a title row in Windows-1252"],
)
def test_a_roster_reads_the_same_however_it_was_saved(read, content):
    assert read(content) == ["Zoë", "Ann Lee"]


def test_another_column_can_be_chosen(read):
    assert read("name,E-mail\nAnn,ann@example.org\n", "e-mail") == ["ann@example.org"]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("first,last\nAnn,Lee\n", "--column"),
        ("name,group\nAnn,1\n,2\n", "line 3"),
        ("name,mark\nAnn,1\nTotal,1\n", "looks like a summary"),
        ("name\n", "no names"),
        ("", "no column"),
        (b"PK\x03\x04", "Save it as CSV"),
    ],
)
def test_a_roster_that_is_unclear_is_refused(read, content, words):
    with pytest.raises(ArenaError, match=words):
        read(content)
