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


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "class.csv").write_bytes(text.encode(encoding))
        return tmp_path / "class.csv"

    return save


@pytest.mark.parametrize(
    "text",
    [
        PLAIN,
        SPLIT,
        SPLIT.replace(";", ","),
        "Name\n" + PLAIN,
        "Students\n\nStudent name\n" + PLAIN.replace("\n", "\n\n"),
        "Econ 101\n\n" + PLAIN,
        "Class list;\n" + SPLIT,
        "sep=;\nVorname;Name\n" + SPLIT + ";\n;\n",
        "Econ 101\t\nFirst name\tLast name\n" + SPLIT.replace(";", "\t"),
        "1,Ann Lee,a@example.org\n2,José Núñez,\n3,Mary Jo Roth,m@example.org\n",
        "ID,Surname,Given name,Role\n1,Lee,Ann,Student\n2,Núñez,José,Student\n3, Roth ,Mary\xa0Jo,Student",
        'Name,First name,Note\nAnn Lee,Ann,"a;\nb"\nJosé Núñez,José\nName,First name,Note\nMary Jo Roth,Mary Jo,',
    ],
    ids=range(12),
)
def test_a_list_gives_the_same_names_however_it_is_laid_out(saved, text):
    assert read_roster(saved(text)).names == NAMES


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
def test_a_list_gives_the_same_names_in_a_spreadsheets_encodings(saved, encoding):
    assert read_roster(saved(("Prénom;Nom\n" + SPLIT).replace("\n", "\r\n"), encoding)).names == NAMES


@pytest.mark.parametrize("text", ['"Lee, Ann"\n"Roth, Jo"', "Lee, Ann\nRoth, Jo", "Name\nLee, Ann\nRoth, Jo"])
def test_a_name_keeps_its_comma(saved, text):
    assert read_roster(saved(text)).names == ["Lee, Ann", "Roth, Jo"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Name\n\n", "no names"),
        (PLAIN + "ann  LEE\n", "lines 1 and 4"),
        ("Ann Lee,red\nJo Roth,blue\n", "which cells"),
        ("Ann,Ben,Cat\n", "which cells"),
        ("Microeconomics\n\n" + PLAIN, "a heading or a name"),
        ("R2D2\n" + PLAIN, "a heading or a name"),
        ("Wer,Nummer\nAnn,1\nBen,2\n", "a heading or a name"),
        ("Email\nann@example.org\nben@example.org\n", "a heading or a name"),
        ("ID\n1001\n1002\n", "a heading or a name"),
        ("Name,Team name\nAnn,Reds\n", "several columns"),
        ("Name,Group\nLee, Ann,1\n", "more cells"),
        ("Name,Group\nAnn,1\n,2\n", "line 3, '2', has no name"),
        ("Name\nAnn\nTotal: 1\n", "has no name"),
        ('Name\n"Ann\nBen\n', "several lines"),
        ("Name\nAnn\nFirst name,Last name\nJo,Roth\n", "both look like a header"),
        ("Name\nAnn\x1b[2J\n", "printable"),
    ],
    ids=range(16),
)
def test_an_unclear_list_is_refused_with_the_cause(saved, text, cause):
    with pytest.raises(UsageError, match=cause):
        read_roster(saved(text))


def test_a_roster_of_people_gets_links_and_its_names_stay_text(run, store, saved):
    roster = str(saved("Name\nAnn\n=1+1\n"))
    status, out, _ = run("add-agent", "--roster", roster, "--people", "--url", "https://arena.example/")
    rows = list(csv.DictReader(io.StringIO(out)))
    assert (status, [row["name"] for row in rows]) == (0, ["Ann", "'=1+1"])
    assert all(row["link"] == f"https://arena.example/play#{row['key']}" for row in rows)
    assert store.agents.with_key(rows[1]["key"])[2:] == ("=1+1", True, True)
    assert ",'=1+1,human," in run("standings", "--format", "csv")[1]


def test_one_taken_name_adds_nobody_and_prints_no_key(run, store, saved):
    run("add-agent", "mary jo roth")
    status, out, err = run("add-agent", "--roster", str(saved(PLAIN)))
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
