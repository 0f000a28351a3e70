"""Class lists, and the keys that are made for them."""

import csv
import io
import sys

import pytest

from glee_mcp.arena.classes.roster import read_roster
from glee_mcp.errors import UsageError

NAMES = ["Ann Lee", "José Núñez", "Mary Jo Roth"]
PLAIN = "Ann Lee\nJosé Núñez\nMary Jo Roth\n"
SPLIT = "Ann;Lee\nJosé;Núñez\nMary Jo;Roth\n"
CANVAS = """\
Student,ID,SIS Login ID,Section,Quiz (71)
,,,,Manual Posting
    Points Possible,,,,10.00
"Lee, Ann",11,al,Econ,8.50
"Roth, Jo",12,jr,Econ,
"Student, Test",13,9f2c,Econ,
"""
CANVAS_IN_PARTS = """\
LastName;FirstName;ID;Section;Quiz (71)
    Points Possible;;;;10,00
Lee;Ann;11;Econ;8,50
Roth;Jo;12;Econ;
Student;Test;13;Econ;
"""
CLASSROOM = """\
Last Name,First Name,Email Address,Quiz
Date,,,5-Sep-26
Points,,,100
Date,Priya,pd@example.org,80
Sukarno,,s@example.org,
"""
MOODLE = """\
"First name","Last name","ID number",Institution,"Email address","Course total (Real)"
Ann,Lee,,,al@example.org,-
Jo,Roth,,,jr@example.org,7.00
"""


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8", name="class.csv"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    "text",
    [
        "Name\n" + PLAIN,
        "Students\n\nStudent name\n" + PLAIN.replace("\n", "\n\n") + "Total: 3",
        "sep=;\nVorname;Name\n" + SPLIT + ";\n;\n",
        "Econ 101\t\nFirst name\tLast name\n" + SPLIT.replace(";", "\t"),
        "ID,Surname,Given name,Role\n1,Lee,Ann,Student\n2,Núñez,José,Student\n3, Roth\u200e ,Mary\xa0Jo,Student",
        'Name,Note\nAnn Lee,"a;\nb"\nJosé Núñez\nName,Note\nMary Jo Roth,',
    ],
    ids=range(6),
)
def test_a_list_gives_the_same_names_however_it_is_laid_out(saved, text):
    assert read_roster(saved(text)).names == NAMES


@pytest.mark.parametrize(
    ("text", "names", "left_out"),
    [
        (CANVAS, ["Lee, Ann", "Roth, Jo"], ["Manual Posting", "Points Possible", "Student, Test"]),
        (CANVAS_IN_PARTS, ["Ann Lee", "Jo Roth"], ["Points Possible", "Student, Test"]),
        (CLASSROOM, ["Priya Date", "Sukarno"], ["Date, 5-Sep-26", "Points, 100"]),
        (MOODLE, ["Ann Lee", "Jo Roth"], []),
    ],
    ids=["canvas", "canvas in parts", "classroom", "moodle"],
)
def test_an_export_gives_its_students_and_names_its_other_rows(run, saved, text, names, left_out):
    _, out, err = run("add-agent", "--roster", str(saved(text)))
    assert [row["name"] for row in csv.DictReader(io.StringIO(out))] == names
    assert err.count("Left out") == len(left_out) and all(row in err for row in left_out)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (PLAIN, "--no-heading"),
        (SPLIT, "--no-heading --name-column 1 --name-column 2"),
        ("姓名\n" + PLAIN, "--name-column 1"),
        ("Экономика\nИмя;Фамилия\n" + SPLIT, "--name-column имя --name-column Фамилия"),
        ("Name,First name\nAnn Lee,Ann\nJosé Núñez,José\nMary Jo Roth,Jo", "--name-column Name"),
    ],
    ids=range(5),
)
def test_a_list_with_two_meanings_is_refused_until_options_say_which(run, saved, text, options):
    status, _, err = run("add-agent", "--roster", roster := str(saved(text)))
    assert status == 2 and all(part in err for part in ("line 1, '", "--name-column", "--no-heading"))
    out = run("add-agent", "--roster", roster, *options.split())[1]
    assert [row["name"] for row in csv.DictReader(io.StringIO(out))] == NAMES


def test_a_text_file_is_one_name_a_line_unless_a_spreadsheet_saved_it(saved):
    names = ["Lee, Ann", "R2D2", "نیک\u200cبخت", "Wolfe" * 14 + "x"]
    assert read_roster(saved("\n".join(names), name="a.txt")) == (names, [])
    assert read_roster(saved("Name\n" + PLAIN, name="a.txt")) == (NAMES, ["line 1, 'Name'"])
    assert read_roster(saved(("Prénom;Nom\n" + SPLIT).replace(";", "\t"), "utf-16", "a.txt")).names == NAMES


@pytest.mark.parametrize(
    "name",
    [
        "Zoë Smith",
        "José Diaz",
        "Ana Muñoz",
        "Søren Berg",
        "Eva Müller",
        "José Núñez",
        "Irène Roy",
        "João Reis",
        "Niccolò Neri",
    ],
)
def test_a_windows_1252_list_with_one_accent_is_read(saved, name):
    assert read_roster(saved(f"Name\r\nAnn Lee\r\n{name}\r\n", "cp1252")).names == ["Ann Lee", name]


OTHER_CODE_PAGES = {
    "cp1250": "Łukasz Wałęsa, Jiří Dvořák, Jan Kamiński, Ewa Dębska, Eva Vlčková, Ana Marić, Răzvan Pop",
    "cp1251": "Иван Петров, Ян Ли",
    "cp1253": "Νίκος Παππάς",
    "cp1254": "Ali Yılmaz",  # noqa: RUF001
    "mac_roman": "José Diaz, Ana Muñoz",
    "cp850": "Jörg Berg",
    "gbk": "李明",
}


@pytest.mark.parametrize("encoding", OTHER_CODE_PAGES)
@pytest.mark.parametrize("others", [1, 30])
def test_one_name_in_another_code_page_has_the_list_refused_until_it_is_utf_8(saved, encoding, others):
    for name in OTHER_CODE_PAGES[encoding].split(", "):
        text = "\n".join(["Name", name, *(f"Mary Smith {number}" for number in range(others))])
        with pytest.raises(UsageError, match="save it as CSV UTF-8"):
            read_roster(saved(text, encoding))
        assert read_roster(saved(text, "utf-8-sig")).names[0] == name


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no names"),
        ("Name\n\n", "no names"),
        ("Name,Team name\nAnn,Reds\n", "several columns"),
        ("Ann,Student\nBen,Student\n", "both look like a heading"),
        ("Who,Role\nAnn,Student\nBen,Tutor\n", "no known heading"),
        ("Name\nLee, Ann\n", "more cells"),
        ('Name\n"Ann\nBen\n', "several lines"),
        ("Name,Group\nAnn,1\n,2\nANN,3\nJo\x1b[2J,4", r"(?s)line 3, '2', has no name.*name of line 2.*5.*printable"),
    ],
    ids=range(8),
)
def test_a_faulty_list_is_refused_with_every_cause(saved, text, cause):
    with pytest.raises(UsageError, match=cause):
        read_roster(saved(text))


def test_a_roster_of_people_gets_links_and_its_names_stay_text(run, store, saved):
    roster = str(saved("Name\nAnn\n=1+1\n"))
    status, out, _ = run("add-agent", "--roster", roster, "--people", "--url", "https://arena.example/")
    rows = list(csv.DictReader(io.StringIO(out)))
    assert (status, [row["name"] for row in rows]) == (0, ["Ann", "'=1+1"])
    assert all(row["link"] == f"https://arena.example/play#{row['key']}" for row in rows)
    assert store.agents.with_key(rows[1]["key"])[2:5] == ("=1+1", True, True)
    assert ",'=1+1,human," in run("standings", "--format", "csv")[1]


def test_one_taken_name_adds_nobody_and_prints_no_key(run, store, saved):
    run("add-agent", "mary jo roth")
    status, out, err = run("add-agent", "--roster", str(saved(PLAIN)), "--no-heading")
    assert (status, out, store.db.execute("SELECT count(*) FROM agents").fetchone()[0]) == (2, "", 1)
    assert "'Mary Jo Roth' is taken" in err


@pytest.mark.parametrize("command", [("add-agent", "ben"), ("reset-key", "ann")])
def test_keys_that_cannot_be_printed_are_not_stored(run, store, monkeypatch, command):
    class Closed(io.StringIO):
        def flush(self):
            raise BrokenPipeError

    key = run("add-agent", "ann")[1].strip()
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", Closed())
        status, _, err = run(*command)
    assert (status, "nothing was changed" in err) == (2, True)
    assert [row["name"] for row in store.db.execute("SELECT name FROM agents")] == [store.agents.with_key(key).name]


async def test_a_new_key_replaces_the_old_at_once_and_keeps_the_record(run, staged):
    ann = staged().agent("Ann")
    await ann.play("bargaining")
    before = await ann.stats()
    assert 'Did you mean "Ann"?' in run("reset-key", "Anne")[2]
    key = run("reset-key", "ann")[1].strip()
    assert (await ann.http.get("/agent/stats")).status_code == 401
    ann.http.headers["Authorization"] = f"Bearer {key}"
    assert await ann.stats() == before


def test_a_second_run_loses_no_link_and_says_how_to_add_a_latecomer(run, store, saved, tmp_path):
    links = tmp_path / "links.csv"
    assert run("add-agent", "--roster", str(saved("Name\nAnn\nBen\n")), "--people", "--out", str(links))[:2] == (0, "")
    first = links.read_text(encoding="utf-8")
    status, _, err = run("add-agent", "--roster", str(saved("Name\nAnn\nBen\nJo\n")), "--people", "--out", str(links))
    assert status == 2 and "2 of these 3 names" in err and 'add-agent "Jo"' in err
    for command in (("add-agent", "Jo"), ("reset-key", "Ann")):
        assert "nothing was changed" in run(*command, "--out", str(links))[2]
    assert links.read_text(encoding="utf-8") == first
    assert [store.agents.with_key(row["key"]).name for row in csv.DictReader(io.StringIO(first))] == ["Ann", "Ben"]


def test_links_with_an_accented_name_are_marked_as_utf_8_for_excel(run, tmp_path):
    run("add-agent", "Zoë", "--people", "--out", str(tmp_path / "links.csv"))
    assert (tmp_path / "links.csv").read_bytes().startswith("\ufeffname,key,link".encode())


def test_those_who_were_added_as_agents_by_mistake_can_get_links(run, store):
    old = run("add-agent", "Ann")[1].strip()
    status, out, err = run("reset-key", "Ann", "--url", "http://127.0.0.1:9")
    assert (status, out) == (2, "") and "Add --people" in err and store.agents.with_key(old)
    run("deactivate-agent", "Ann")
    _, out, err = run("reset-key", "Ann", "--people", "--url", "http://127.0.0.1:9")
    key, link = out.split()
    assert store.agents.with_key(key).person and link == f"http://127.0.0.1:9/play#{key}"
    assert "No longer deactivated: Ann" in err


def test_a_name_with_no_quotes_is_seen_to_make_two_people(run):
    assert "Added 2, from 'Jo' to 'Roth'" in run("add-agent", "Jo", "Roth", "--people")[2]
