"""The tests' own packages must not hide one that a user's install would lack."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

ROOT = Path(__file__).parents[1]
# Sphinx and MkDocs bring the first two, and only someone who has polars can pass its frames.
BROUGHT_BY_OTHERS = {"docutils", "markdown", "polars"}


def canonical(requirement):
    return re.match(r"[\w-]+", requirement)[0].lower().replace("_", "-")


def imported_packages():
    for path in (ROOT / "treeviz").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (each.name.split(".")[0] for each in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield node.module.split(".")[0]


def test_every_imported_package_is_a_dependency_or_in_a_users_extra():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = project["optional-dependencies"]
    for_users = (each for name in extras.keys() - {"test", "lint"} for each in extras[name])
    declared = set(map(canonical, [*project["dependencies"], *for_users]))
    outside = set(imported_packages()) - sys.stdlib_module_names - BROUGHT_BY_OTHERS - {"treeviz"}
    providers = packages_distributions()
    assert {
        name for name in outside if declared.isdisjoint(map(canonical, providers[name]))
    } == set()
