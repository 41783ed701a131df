"""Every flag that a command offers changes what it does, and no value is dropped."""

from functools import cache
from io import BytesIO
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xgboost

import treeviz
from tests.support.paths import TENNIS
from treeviz.cli.commands import COMMANDS as DECLARED
from treeviz.tree.saved import to_json

OFFERED = [
    (command.name, option.flag)
    for command in DECLARED.values()
    for option in command.offered
    # The confidence changes only a raised split's mark, which tests/api/test_grade.py tries.
    if (command.name, option.name) != ("grade", "confidence")
]
COMMANDS = {
    "render": "render new",
    "build": "build new",
    "diff": "diff old new",
    "explain": "explain new",
    "grade": "grade new answer",
    "evaluate": "evaluate new",
    "predict": "predict new old",
    "rules": "rules new",
}
ANSWER = "Price <= 300: Joué = No\nPrice > 300\n  Outlook = Sunny: No\n  Outlook = Rain: Yes"
# Each flag's value, and after a bar any flags that it goes with.
TRIALS = {
    "--algorithm": "cart",
    "--alpha": "0.3 | --algorithm cart",
    "--attributes": "Wind",
    "--cards": "2",
    "--case": "Outlook=Rain",
    "--categorical": "Price",
    "--charts": "| -o out.svg",
    "--check": "| -o out.svg",
    "--class-names": "Yes=play",
    "--colors": "Yes=green | -o out.svg",
    "--class-weight": "Yes=9",
    "--confidence": "0.0001 | --algorithm c4.5",
    "--count": "Tries",
    "--criterion": "gain-ratio",
    "--curve": "roc | -o out.svg",
    "--decimal": "comma",
    "--depth": "0",
    "--detail": "minimal | -o out.svg",
    "--dialect": "mysql | -o out.sql",
    "--direction": "right | -o out.svg",
    "--dpi": "30 | -o out.png",
    "--encoding": "cp1251",
    "--folds": "2 | --algorithm cart",
    "--format": "md",
    "--highlight": "1",
    "--id": "Price | --ignore Day",
    "--ignore": "Outlook",
    "--imitate": "| --model model",
    "--lang": "zh",
    "--layout": "outline",
    "--max-depth": "1",
    "--min-gain": "0.9",
    "--min-leaf": "6",
    "--min-split": "12",
    "--missing": "Sunny",
    "--model": "model",
    "--node": "2",
    "--numeric": "Tries",
    "--output": "out.txt",
    "--page": "16x8 | -o out.svg",
    "--positive": "No",
    "--precision": "5",
    "--prefer": "Twin",
    "--prune": "cost",
    "--range": "A1:F21",
    "--returns": "leaf | -o out.sql",
    "--root": "Wind",
    "--rows": "| -o out.html",
    "--seed": "1 | --algorithm cart --folds 3",
    "--sep": ";",
    "--sheet": "2",
    "--splits": "binary",
    "--target": "Wind",
    "--theme": "dark | -o out.svg",
    "--title": "Mine | -o out.svg",
    "--top": "1",
    "--tree": "1 | --model boosted",
    "--validation": "old | --prune post",
    "--weight": "Tries",
    "build --output": "out.json",
    "diff --depth": "0 | -o out.svg",
    "diff --encoding": "cp1251 | -o out.svg",
    "diff --format": "dot | -o out",
    "diff --node": "2 | -o out.svg",
    "diff --output": "out.svg",
    "diff --top": "4",
    "explain --title": "Mine",
    "predict --lang": "zh | -o out.csv",
    "predict --precision": "5 | --target Price --numeric Price -o out.csv",
    "predict --output": "out.csv",
    "render --format": "dot | -o out",
    "render --output": "out.svg",
}
ODD_COLUMNS = {
    "--decimal": lambda frame, _: {"Price": [f"1.{n}" if n % 2 else n for n in frame["Price"]]},
    "--fold-case": lambda frame, _: {"Wind": frame["Wind"].map({"Weak": "Aa", "Strong": "AA"})},
    "--keep-case": lambda frame, _: {"Wind": frame["Wind"].mask(frame["Tries"] == 1, "weak")},
    "--no-weight": lambda frame, _: {"count": frame["Tries"]},
    "--numeric": lambda frame, _: {"Tries": frame["Tries"].map("0{}".format)},
    "--prefer": lambda frame, is_new: {"Twin": frame["Outlook"].to_numpy()[:: 1 if is_new else -1]},
}

# Cross-validation cuts a smaller table's tree down to its root, however it is folded.
NEED_MORE_ROWS = ("--folds", "--seed", "--prune")


def table_for(flag, seed, is_new):
    """A noisy table, with any odd column that the flag needs to have something to do."""
    random, rows = np.random.default_rng([seed, is_new]), 60 if flag in NEED_MORE_ROWS else 24
    frame = pd.DataFrame(
        {
            "Day": range(1, rows + 1),
            "Outlook": random.choice(["Sunny", "Overcast", "Rain", "Snow"], rows),
            "Wind": random.choice(["Weak", "Strong"], rows),
            "Price": random.choice(range(100, 999), rows, replace=False),
            "Tries": random.integers(1, 6, rows),
        }
    )
    odds = 0.15 + 0.5 * (frame["Outlook"] == "Sunny") + 0.3 * (frame["Price"] > 500) * is_new
    play = np.where(random.random(rows) < odds, "Yes", "No")
    odd = ODD_COLUMNS[flag](frame, is_new) if flag in ODD_COLUMNS else {}
    return frame.assign(**odd, Joué=play)


@cache
def file_for(flag, seed, is_new):
    frame, file = table_for(flag, seed, is_new), BytesIO()
    if flag == "--sheet":
        with pd.ExcelWriter(file, engine="openpyxl") as book:
            frame.to_excel(book, sheet_name="All", index=False)
            frame[:20].to_excel(book, sheet_name="Some", index=False)
    elif flag == "--sep":
        # With commas in every line too, only the flag can say which divides the cells.
        frame.map("{},x".format).add_suffix(",x").to_csv(file, sep=";", index=False)
    else:
        frame.to_csv(file, index=False, header=flag != "--no-header")
    return file.getvalue()


@cache
def boosted_on(table):
    frame = pd.read_csv(BytesIO(table))
    rows = xgboost.DMatrix(frame[["Price", "Tries"]], frame["Joué"] == "Yes")
    settings = {"objective": "binary:logistic", "max_depth": 2, "nthread": 1}
    return bytes(xgboost.train(settings, rows, 2).save_raw("json"))


@pytest.fixture(scope="module")
def earlier_runs():
    """By tables and arguments. Most flags of a command are compared with the same plain run."""
    return {}


@pytest.mark.parametrize(("command", "flag"), OFFERED)
def test_each_flag_that_is_offered_is_taken_and_changes_the_result(
    cli, earlier_runs, command, flag
):
    def run(tables, arguments):
        Path("old").write_bytes(tables[0])
        Path("new").write_bytes(tables[1])
        if "--model" in arguments:
            stump = treeviz.build("old", max_depth=1, root="Wind")
            Path("model").write_bytes(to_json(stump))
        if "boosted" in arguments:
            Path("boosted").write_bytes(boosted_on(tables[1]))
        Path("answer").write_text(ANSWER, "utf-8")
        result = cli(*arguments)
        for table in ("old", "new", "model", "boosted", "answer"):
            Path(table).unlink(missing_ok=True)
        written = {path: path.read_bytes() for path in Path().iterdir()}
        for path in written:
            path.unlink()
        return result, written

    def outcome(seed, *arguments):
        has_own_table = flag in (*ODD_COLUMNS, *NEED_MORE_ROWS, "--sheet", "--sep", "--no-header")
        odd_flag = flag if has_own_table else None
        key = (file_for(odd_flag, seed, False), file_for(odd_flag, seed, True)), arguments
        if key not in earlier_runs:
            earlier_runs[key] = run(*key)
        result, written = earlier_runs[key]
        # A note on a flag is no result, except for the flag that drops the notes.
        return result, (result.status, result.out, written, flag == "--quiet" and result.err)

    value, _, others = TRIALS.get(f"{command} {flag}", TRIALS.get(flag, "")).partition("|")
    arguments = [*COMMANDS[command].split(), *others.split()]
    if (command, flag) == ("predict", "--case"):
        arguments.remove("old")
    # By chance, a flag such as --seed may give one table the same tree.
    for seed in range(20):
        result, with_flag = outcome(seed, *arguments, flag, *value.split())
        assert result.status != 2, result.err
        if with_flag != outcome(seed, *arguments)[1]:
            return
    pytest.fail(f"{flag} changes nothing")


@pytest.mark.parametrize(
    "arguments",
    [
        "build -o a.json --output b.json",
        "render --target Wind --target Outlook",
        "render --class-names Yes=play --class-names No=rest",
        "predict --case Wind=Weak --case Outlook=Rain",
    ],
)
def test_a_flag_that_takes_one_value_refuses_a_second(cli, arguments):
    result = cli(*arguments.split(), TENNIS)
    assert result.status == 2 and "is given 2 times" in result.err and not any(Path().iterdir())


def test_a_switch_or_a_list_may_be_repeated(cli):
    result = cli("build", TENNIS, "-q", "-q", "--ignore", "Outlook", "--ignore", "Wind")
    assert "Humidity" in result.out and "Outlook" not in result.out and "Wind" not in result.out


def test_a_dialect_is_refused_where_no_sql_is_written(cli):
    for flags in ([], ["--steps"]):
        assert "--dialect is for SQL" in cli("render", TENNIS, "--dialect", "mysql", *flags).err
    with pytest.raises(treeviz.TreevizError, match="--dialect is for SQL"):
        treeviz.draw(TENNIS, "svg", dialect="mysql")


def test_a_resolution_for_a_vector_picture_is_not_passed_over_in_silence(cli):
    assert "--dpi is for a PNG" in cli("render", TENNIS, "--dpi", "300", "-o", "a.pdf").err
    assert "--dpi" not in cli("render", TENNIS, "--dpi", "30", "-o", "a.pdf", "-o", "a.png").err


@pytest.mark.parametrize(
    ("arguments", "flag", "in_use"),
    [
        ("build --folds 3", "--folds", "--algorithm cart"),
        ("render --seed 3 -o a.dot", "--seed", "--stability"),
        ("evaluate --dpi 30 -o a.svg", "--dpi", "-o a.png"),
    ],
)
def test_a_flag_with_nothing_to_do_gets_a_note(cli, arguments, flag, in_use):
    idle = cli(*arguments.split(), TENNIS)
    assert idle.status == 0 and f"note: {flag}" in idle.err
    used = cli(*arguments.split(), *in_use.split(), TENNIS)
    assert used.status == 0 and flag not in used.err


def test_a_diff_notes_a_seed_that_changes_neither_tree(cli):
    assert "note: --seed" in cli("diff", TENNIS, TENNIS, "--seed", "3").err
    assert "--seed" not in cli("diff", TENNIS, TENNIS, "--seed", "3", "--algorithm", "cart").err


def test_top_beside_blank_and_dpi_in_a_notebook_get_a_note(cli, caplog):
    assert "--top is for the solution" in cli("explain", TENNIS, "--blank", "--top", "1").err
    treeviz.show(TENNIS, dpi=300)
    assert "dpi is for a PNG file" in caplog.text
