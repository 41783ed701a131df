import gc
import logging
import os
import shutil
from collections import defaultdict
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp

import pytest
from hypothesis import HealthCheck, settings

from tests.support.explorer import watched
from tests.support.paths import SHARED, program
from treeviz.cli.run import run

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("TREEVIZ_EXAMPLES", 30)),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
# With so many libraries loaded, collecting garbage at the usual pace takes 7% of the time.
gc.set_threshold(50_000)
# Every core has a worker already, and idle threads of BLAS and OpenMP spin while they wait.
os.environ["OMP_NUM_THREADS"] = "1"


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


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    # The shell is the same engine without a window's toolbars, and loads a page a third faster.
    chromium = shutil.which("chromium-headless-shell") or program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])


@pytest.fixture(scope="session")
def _idle_tabs():
    """By their settings. Opening a tab costs more than most of the tests that use one."""
    return defaultdict(list)


@pytest.fixture
def visit(browser, _idle_tabs):
    """Open a file. The test fails if the page logs anything or asks for anything else."""

    def open_page(path, fragment="", **context):
        url = Path(path).resolve().as_uri()
        context = {"viewport": {"width": 1280, "height": 800}, "reduced_motion": "reduce"} | context
        idle = _idle_tabs[repr(context)]
        page = idle.pop() if idle else browser.new_page(**context)
        cleanup.callback(idle.append, page)
        page.set_default_timeout(20_000)
        page.set_viewport_size(context["viewport"])
        cleanup.enter_context(watched(page, url))
        # An address that differs only in its fragment would not load the file again.
        if page.url.startswith(url):
            page.goto("about:blank")
        page.goto(url + fragment)
        return page

    with ExitStack() as cleanup:
        yield open_page


@pytest.fixture
def tmp_path(tmp_path_factory):
    """pytest's own fixture lists the folders of all the earlier tests to number the next."""
    return Path(mkdtemp(dir=tmp_path_factory.getbasetemp()))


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
def coarse_pictures(monkeypatch):
    """Sharp pictures take nearly all the time of a deck or a Word file."""
    monkeypatch.setattr("treeviz.output.office._PRINT_DPI", 20)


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
