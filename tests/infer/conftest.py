import re
import shlex

import pytest

import treeviz


@pytest.fixture
def grow(table):
    """Build from a table's text, in which | ends a line."""

    def from_text(text, name="table.csv", **options):
        return treeviz.build(table(text.replace("|", "\n") + "\n", name), **options)

    return from_text


@pytest.fixture
def predict(table):
    def from_text(tree, text, **options):
        rows = table(text.replace("|", "\n") + "\n", "rows.csv")
        return treeviz.predict(tree, rows, **options)["prediction"].tolist()

    return from_text


@pytest.fixture
def asks(cli, table):
    """The command stops with a message that offers these flags, and each of them works."""

    def check(text, *offers, name="table.csv"):
        path = table(text.replace("|", "\n") + "\n", name)
        refusal = cli("build", path, "-o", "tree.json")
        assert refusal.status == 2
        for offer in offers:
            assert offer in re.sub(r"\s+", " ", refusal.err)
            answer = cli("build", path, "-o", "tree.json", *shlex.split(offer))
            assert answer.status == 0, answer.err
        return refusal.err

    return check
