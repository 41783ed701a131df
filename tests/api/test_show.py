from base64 import b64decode
from pathlib import Path

import treeviz
from tests.support.paths import WATERMELON


def test_show_gives_a_notebook_the_figure_with_its_options_and_writes_nothing():
    bundle = treeviz.show(WATERMELON, depth=1)._repr_mimebundle_()
    assert bundle["image/svg+xml"].encode() == treeviz.draw(WATERMELON, depth=1)
    assert b64decode(bundle["image/png"]) == treeviz.draw(WATERMELON, "png", depth=1, dpi=96)
    assert not list(Path().iterdir())


def test_a_tree_offers_a_png_too():
    bundle = treeviz.build(WATERMELON)._repr_mimebundle_()
    assert b64decode(bundle["image/png"]).startswith(b"\x89PNG")
