"""The terminal says each thing once, and the most important first."""

import re
from pathlib import Path

import pytest

from tests.support.paths import RELABELLED, WATERMELON

CART = "--target", "Survived", "--algorithm", "cart"
UNCHANGED = re.compile(r"(?<![\d.])([\d.]+%?) (?:→|->) \1(?![\d.])")


@pytest.fixture
def titanic(shared):
    return shared / "uci" / "titanic.csv"


@pytest.fixture
def one_fewer(titanic):
    Path("fewer.csv").write_bytes(b"".join(titanic.read_bytes().splitlines(keepends=True)[:-1]))
    return "fewer.csv"


def test_what_was_read_takes_three_lines_and_warnings_follow(cli, titanic):
    err = cli("build", titanic, *CART).err
    *notes, warning = err.splitlines()
    assert len(notes) == 3 and err.count("titanic.csv") == 1 and str(titanic.parent) not in err
    assert all(fact in "".join(notes) for fact in ("PassengerId", "Fare", "Pclass", "179 missing"))
    assert warning.startswith('warning: set aside "Name", "Ticket", "Cabin"')


def test_what_holds_for_two_files_is_told_once(cli, titanic, one_fewer):
    err = cli("diff", titanic, one_fewer, *CART).err
    assert err.count("PassengerId") == err.count("Cabin") == 1
    assert "warning: titanic.csv and fewer.csv: set aside" in err


def test_files_of_one_name_keep_their_folders(cli):
    for folder, cell in ("old", "q"), ("new", ""):
        Path(folder).mkdir()
        Path(folder, "t.csv").write_text(f"x,y\np,u\nq,v\np,u\n{cell},v\n")
    assert "note: new/t.csv: 1 missing cell;" in cli("diff", "old/t.csv", "new/t.csv").err


def test_only_top_lists_a_pruned_leafs_candidates(cli, titanic):
    def lists(*flags):
        lines = cli("build", titanic, *CART, *flags).out.splitlines()
        return [line for line in lines if re.search(r": \*?[A-Z]\w+ [≤=]", line)]

    assert lists() and all("*" in line for line in lists())
    assert not all("*" in line for line in lists("--top", 2))


def test_a_diff_leads_with_decisions_and_whom_they_affect(cli):
    out = cli("diff", WATERMELON, RELABELLED).out
    assert out.index("pruned at") < out.index("prediction flips") < out.index("only new numbers")


def test_no_number_becomes_itself(cli, titanic, one_fewer):
    flags = "--max-depth", 2, "--precision", 2, "-o", "d.svg"
    out = cli("diff", titanic, one_fewer, *CART, *flags).out
    assert "549 → 548" in out
    assert UNCHANGED.findall(out + Path("d.svg").read_text("utf-8")) == []


def test_a_mean_that_barely_moves_gets_the_digits_to_show_it(cli, table):
    old, new = (table(f"x,y\np,1\nq,{y}\n", f"{y}.csv") for y in ("9.5", "9.50001"))
    out = cli("diff", old, new, "--numeric", "y").out
    assert "9.50000 → 9.50001" in out and UNCHANGED.findall(out) == []
