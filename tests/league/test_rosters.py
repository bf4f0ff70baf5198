import pytest

from arena.league.rosters import ColumnError, EncodingError, RosterError, read_roster
from arena.league.rosters.accounts import check_accounts
from tests.league.roster_samples import BLACKBOARD, BRIGHTSPACE, CANVAS, MOODLE

LOGINS = ["student01", "student02"]


def read(content, column=None, encoding=None):
    return read_roster(content if isinstance(content, bytes) else content.encode(), column, encoding)


@pytest.mark.parametrize(
    "content",
    [
        "name,email\nZoë,z@example.org\nAnn Lee,a@example.org\n",
        "Zoë\n\nAnn Lee",
        "Name,\nZoë,1\nAnn Lee,2\n",
        "Person,,Marks\nName,Group,Bot 1\nZoë,1,9\nAnn Lee,2,8\n",
        "# Our club\nZoë\nAnn  Lee\n",
        "\ufeffEmail;NAME\r\nz;Zoë\r\n;\r\na; Ann Lee \r\n",
        "id\tUser_Name\tname\n1\tZoë\tx\n2\tAnn Lee\ty\n".encode("utf-16"),
        'sep=,\nClass of 2030,,\n\n"Name",group,\n"Zoë",1,\n"Ann Lee",2,\n'.encode("cp1252"),
        "Course,Cards 101\n\nName,Group\nZoë,1\nName,Group\nAnn Lee\n",
        "Course:;Cards, 101\nName;Mark\nZoë;1,5\nAnn Lee;2,5\n",
        'Name,Notes\nZoë,"two\nlines"\n"Ann Lee" ,5" tall\n',
    ],
)
def test_a_roster_reads_the_same_however_it_was_saved(content):
    assert read(content).names == ["Zoë", "Ann Lee"]


@pytest.mark.parametrize(
    ("content", "heading"),
    [
        ("Name,Role\nstudent01,Admin\nstudent02,User\n", "Name"),
        ("Name,Role\nstudent01,Student\n\nstudent02,User\n", "Name"),
        ("NetID\nstudent01\nstudent02\n", "NetID"),
        ("#,Username\n1,student01\n2,student02\n", "Username"),
        ("No.,Username\n#1,student01\n# 2,student02\n", "Username"),
        ("Name,Email,Login\nA,a@example.org,student01\nB,b@example.org,student02\n", "Login"),
        ("Login,NetID\nstudent01,student01\nstudent02,student02\n", "Login"),
        ('Username\n="student01"\n="student02"\n', "Username"),
        ("Username\n#student01\n#student02\n", "Username"),
        ("First name:Username:Last access\nA:student01:never\nB:student02:never\n", "Username"),
        ("student01\nstudent02\n", None),
        (CANVAS, "SIS Login ID"),
        (CANVAS.replace("f" * 40, "0f0f"), "SIS Login ID"),
        (CANVAS.replace("f" * 40, ""), "SIS Login ID"),
        (CANVAS.replace("Student, Test", "Teststudent"), "SIS Login ID"),
        ("Bot 1,Login,Student\nMuted,,\n10,,Points Possible\n9,student01,A\n8,student02,B\n", "Login"),
        (BRIGHTSPACE, "Username"),
        (BLACKBOARD, "Username"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_the_login_column_is_read(content, heading):
    roster = read(content)
    assert (roster.heading, roster.names) == (heading, LOGINS)


def test_moodle_exports_no_login_so_the_email_is_read():
    assert read(MOODLE).names == ["student01@example.org", "student02@example.org"]


def test_every_line_that_is_left_out_is_reported():
    assert [(line, reason) for line, reason, _ in read("Autumn\n# to do\n" + CANVAS).skipped] == [
        (1, "above the headings"),
        (2, "a comment"),
        (4, "Canvas's row of posting policies"),
        (5, "Canvas's row of points"),
        (8, "Canvas's test student"),
    ]
    assert [each.reason for each in read(BLACKBOARD).skipped] == ["Blackboard's preview user"]


def test_the_other_columns_are_kept_beside_the_names():
    roster = read(BRIGHTSPACE)
    assert (roster.headings[0], [row.cell(0) for row in roster.rows]) == ("OrgDefinedId", ["0001", "0002"])


@pytest.mark.parametrize(
    ("content", "column", "names"),
    [
        ("name,E-mail\nAnn,ann@example.org\n", "email", ["ann@example.org"]),
        ("Kürzel\nab1\nab2\n".encode("cp1252"), "kürzel", ["ab1", "ab2"]),
        ("Třída,Účet\n1,ab1\n".encode("cp1250"), "Účet", ["ab1"]),
        ("Login,NetID\na,b\n", "netid", ["b"]),
        ("User\nadmin\nann\n", "User", ["admin", "ann"]),
        (CANVAS, "student", ["One, Sample", "Two, Sample"]),
    ],
)
def test_another_column_can_be_chosen(content, column, names):
    assert read(content, column).names == names


@pytest.mark.parametrize("names", [["Student One", "Student Two"], ["ann", "bob2", "Carol"], ["user1"], ["Ann", "bob"]])
def test_a_bare_list_keeps_its_first_name(names):
    assert read("\n".join(names)).names == names


@pytest.mark.parametrize(
    ("content", "columns"),
    [
        ("first,last\nAnn,Lee\n", ["first", "last"]),
        ("Name,Surname\nAnn,Lee\n", ["Name", "Surname"]),
        ("Id,Role\nr1,User\nr2,Admin\n", ["Id", "Role"]),
        ("Id,Role\nr1,Admin\n\nr2,User\nr3,Guest\n", ["Id", "Role"]),
        ("Id,Contact\nr1,Email\nr2,Phone\n", ["Id", "Contact"]),
        ("r1,Student\nr2,Teacher\n", ["r1", "Student"]),
        ("Name,Login\nAnn,\n", ["Name", "Login"]),
        ("Login,NetID\na,b\n", ["Login", "NetID"]),
        ("Name,Name\nAnn,Lee\n", ["Name", "Name"]),
        ("Name,Dr Who\n\nUsername,Group\nann,1\n", ["Username", "Group"]),
        ("ann\nuser\nbob\n", ["user"]),
        ("Name\nann\nUsername\nbob\n", ["Username"]),
        ("StudentID\nann\n", ["StudentID"]),
        ("Matrikelnummer\n1001\n1002\n", ["Matrikelnummer"]),
        ("Kennung\nann\nbob\ncarol\n", ["Kennung"]),
        ("Adresse\nann@example.org\n", ["Adresse"]),
        ("Autumn 2030\n\nAnn\nBob\n", ["Autumn 2030"]),
    ],
)
def test_an_ambiguous_file_is_refused_with_its_columns(content, columns):
    with pytest.raises(ColumnError) as refusal:
        read(content)
    assert refusal.value.columns == columns
    assert all(repr(column) in str(refusal.value) for column in columns)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("name,group\nAnn,1\n,2\n", "line 3, 'name' is empty"),
        ("name,mark\nAnn,1\nTotal,1\n", "looks like a summary"),
        ("Ann\nBob\n2 students\n", "looks like a summary"),
        ("name,mark\nAnn,1\n\nPrinted on Monday\n", "line 4.*looks like a note"),
        ("name\nLee, Ann\n", "Line 2 has more cells"),
        ("Name,Role\nLee, Ann,User\n", "Line 2 has more cells"),
        ('name,notes\nAnn,"late\nBob,\n', "Line 2 has a quotation mark"),
        ('name\n"Ann\nBob"\n', "line 2.*several lines"),
        ("ann\n#bob\n", "line 2, '#bob' cannot be"),
        ("name\nAnn\nBob\nANN\n", "line 2 and line 4"),
        ("login\n1.23457E+11\n", "spreadsheet has changed"),
        ("name\nMÃ¼ller\n", "garbled 'Müller'"),
        ("name\n", "no names"),
        ("", "no column"),
        (b"PK\x03\x04", "Save it as CSV"),
        (b"name\0\0\0", "not text"),
        ("a\n" * 20_002, "at most 20,000 rows"),
        ("name" + "," * 5000, "5,000 columns"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_row_that_may_not_be_a_person_is_refused(content, words):
    with pytest.raises(RosterError, match=words):
        read(content)


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("Łucja Żółć", "windows-1250"),
        ("Jiří", "windows-1250"),
        ("Šťastný", "windows-1250"),
        ("Muñoz", "windows-1252"),
        ("Иван", "windows-1251"),
        ("Ayşe", "windows-1254"),
        ("Jörg", "mac-roman"),
        ("José", "mac-roman"),
        ("Jäger", "cp850"),
        ("山田", "cp932"),
    ],
)
def test_an_encoding_that_changes_a_name_must_be_chosen(name, encoding):
    content = f"name\nAnn\n{name}\n".encode(encoding)
    with pytest.raises(EncodingError) as refusal:
        read(content)
    assert refusal.value.readings[encoding] == [name]
    assert f"{encoding}: {name!r}" in str(refusal.value)
    assert read(content, encoding=encoding).names == ["Ann", name]


def test_an_encoding_that_changes_no_name_need_not_be_chosen():
    assert read("Name;Login\nŠťastný;student01\n".encode("cp1250")).names == ["student01"]
    names = ["José García", "Müller", "Jäger", "Weiß", "Émile", "O’Neil"]
    roster = read("\n".join(["name", *names]).encode("cp1252"))
    assert (roster.names, roster.encoding, roster.encoding_assumed) == (names, "windows-1252", True)


@pytest.mark.parametrize(
    ("encoding", "words"), [("cp1250", "is in Unicode"), ("hex", "not an encoding"), ("utf-32", "not text in utf-32")]
)
def test_an_encoding_that_cannot_be_right_is_refused(encoding, words):
    with pytest.raises(RosterError, match=words):
        read("name\nZoë\n", encoding=encoding)


def test_nobody_gets_a_second_account_from_another_column():
    roster = read(CANVAS)
    check_accounts(roster, {"admin", "student01"}, column_chosen=False)
    check_accounts(roster, {"one, sample"}, column_chosen=True)
    with pytest.raises(ColumnError, match="'student01' is new, but there is an account 'One, Sample'"):
        check_accounts(roster, {"one, sample"}, column_chosen=False)


@pytest.mark.parametrize(
    ("names", "words"), [(["ann", "House"], "House is taken"), ([f"s{n}" for n in range(5001)], "at most 5000")]
)
def test_what_the_server_would_refuse_is_refused_beforehand(names, words):
    with pytest.raises(RosterError, match=words):
        check_accounts(read("\n".join(names)), set(), column_chosen=False)
