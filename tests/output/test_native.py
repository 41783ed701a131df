"""Figures are drawn even where the C libraries cannot be called directly."""

import ctypes

import pytest

import treeviz
from tests.support.paths import WATERMELON
from treeviz.output.graph.native import c_function


@pytest.fixture
def load_with(monkeypatch):
    # The fonts are set up once in a process, and other tests need them.
    treeviz.draw(WATERMELON, "svg")
    c_function.cache_clear()
    yield lambda loader: monkeypatch.setattr(ctypes, "PyDLL", loader)
    c_function.cache_clear()


def refuse(path):
    raise OSError(f"could not find module {path}")


class WithoutPangoCairo(ctypes.PyDLL):
    def __getattr__(self, name):
        if name.startswith("pango_cairo"):
            raise AttributeError(name)
        return super().__getattr__(name)


@pytest.mark.parametrize("loader", [refuse, WithoutPangoCairo])
def test_a_failed_lookup_stops_no_drawing(load_with, loader):
    load_with(loader)
    assert treeviz.draw(WATERMELON, "png", dpi=40).startswith(b"\x89PNG")
    assert treeviz.draw(WATERMELON, "pdf").startswith(b"%PDF")
