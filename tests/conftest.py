import logging
import os
from dataclasses import dataclass

import pytest
from hypothesis import HealthCheck, settings

from tests.support.paths import SHARED
from treeviz.cli.run import run

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("TREEVIZ_EXAMPLES", 60)),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("TREEVIZ_NO_SKIPS"):
        report.outcome = "failed"
    return report


@pytest.fixture
def shared():
    if not SHARED.is_dir():
        pytest.skip("needs the outside data in ../shared/data")
    return SHARED


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def table(tmp_path):
    """Write a table, given as text or bytes."""

    def write(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def notes(caplog):
    caplog.set_level(logging.INFO, "treeviz")
    return caplog


@dataclass
class Result:
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capfd):
    def call(*arguments):
        capfd.readouterr()
        status = run([str(argument) for argument in arguments])
        return Result(status, *capfd.readouterr())

    return call
