from functools import cache

import pandas as pd
import pytest

import treeviz
from tests.support.paths import SHARED


@pytest.fixture
def explore(visit):
    def open_page(source, fragment="", context=None, **options):
        treeviz.render(source, "tree.html", **options)
        return visit("tree.html", fragment, **context or {})

    return open_page


@pytest.fixture(scope="session")
def _public_pages(tmp_path_factory):
    @cache
    def page_of(name):
        path = tmp_path_factory.mktemp("pages") / f"{name}.html"
        if name == "titanic_diff":
            rows = pd.read_csv(SHARED / "uci" / "titanic.csv")
            treeviz.render(treeviz.diff(rows[:600], rows, target="Survived"), path)
        else:
            options = {"target": "Survived", "rows": True} if name == "titanic" else {}
            treeviz.render(SHARED / "uci" / f"{name}.csv", path, **options)
        return path

    return page_of


@pytest.fixture
def public(shared, _public_pages):
    """The path of a public table's page, which is written only once."""
    return _public_pages
