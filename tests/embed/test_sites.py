"""Real sites, built by the real commands, or in this process where that proves as much."""

import os
import re
import shutil
import subprocess
import sys
from functools import partial
from html import unescape
from io import BytesIO
from itertools import product
from pathlib import Path

import nbformat
import pytest
from mkdocs.commands.build import build
from mkdocs.config import load_config
from mkdocs.exceptions import Abort
from nbclient import NotebookClient
from PIL import Image
from sphinx.cmd.build import build_main as sphinx

import treeviz
from tests.support.paths import RELABELLED, SAMPLES, TENNIS, WATERMELON
from tests.support.tex import compile_tex

drawn = partial(treeviz.draw, theme="auto")


def run(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True)


def mkdocs(**settings):
    config = load_config(**settings)
    config.plugins.on_startup(command="build", dirty=False)
    build(config)


def write(pages):
    for name, text in pages.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, "utf-8")
    shutil.copy(WATERMELON, "docs/melons.csv")


def images(page):
    sources = re.findall(r'<img[^>]* src="([^"]*treeviz-[^"]*)"', Path(page).read_text("utf-8"))
    return [(Path(page).parent / source).read_bytes() for source in sources]


RST = """Page
====

.. treeviz:: /melons.csv
   :depth: 1
   :alt: The top <of> it
   :width: 80%

   A *melon* tree.

.. treeviz:: /melons.csv
   :max-depth: 2
   :no-id:
   :ignore: 编号,触感
   :caption: Another
"""
SECOND = {"max_depth": 2, "no_id": True, "ignore": ["编号", "触感"]}
CONF = {"docs/conf.py": "extensions = ['treeviz.embed.sphinx']"}


def test_sphinx_builds_in_parallel_and_follows_the_data():
    pages = {f"docs/part/p{n}.rst": RST for n in range(5)}
    write(CONF | pages | {"docs/index.rst": ".. toctree::\n   :glob:\n\n   part/*"})
    done = run("-m", "sphinx", "-W", "-j2", "docs", "site")
    assert done.returncode == 0, done.stderr
    assert images("site/part/p4.html") == [drawn(WATERMELON, depth=1), drawn(WATERMELON, **SECOND)]
    shutil.copy(RELABELLED, "docs/melons.csv")
    assert sphinx(["-W", "docs", "site"]) == 0
    assert images("site/part/p4.html") == [drawn(RELABELLED, depth=1), drawn(RELABELLED, **SECOND)]
    page = Path("site/part/p0.html").read_text("utf-8")
    assert 'alt="The top &lt;of&gt; it"' in page and "<em>melon</em>" in page


def test_sphinxs_latex_compiles_with_the_figures_in_it(monkeypatch):
    write({"docs/conf.py": CONF["docs/conf.py"] + "\nlatex_engine = 'xelatex'"})
    write({"docs/index.rst": RST})
    assert sphinx(["-W", "-b", "latex", "docs", "book"]) == 0
    monkeypatch.chdir("book")
    text, _ = compile_tex("xelatex", next(Path().glob("*.tex")).read_text("utf-8"))
    assert "纹理" in text and "Another" in text


def test_sphinx_reports_a_figure_too_large_for_latex_at_its_line(capfd):
    table = "a,y\n" + "".join(f"v{n},{n % 2}\n" for n in range(400)) * 3
    page = "Page\n====\n\n.. treeviz:: wide.csv\n   :cards: 500\n"
    write(CONF | {"docs/index.rst": page, "docs/wide.csv": table})
    assert sphinx(["-W", "-b", "latex", "docs", "book"]) != 0
    assert re.search(r"index.rst:4:.*16,383", capfd.readouterr().err)


def test_sphinx_reports_a_bad_table_at_its_line(capfd):
    write(CONF | {"docs/index.rst": RST.replace("触感", "触敢")})
    assert sphinx(["-W", "-b", "text", "docs", "site"]) != 0
    assert re.search(r'index.rst:11:.*no column "触敢"', capfd.readouterr().err)


MARKDOWN = """# Page

```treeviz
data: ../melons.csv
depth: 1
caption: A *melon* <tree>
```

!!! note
    ```treeviz
    /melons.csv
    max-depth: 2
    no-id: true
    ignore: 编号,触感
    ```

<!--
```treeviz
commented.csv
```
-->

    ```treeviz
    indented.csv
    ```

````markdown
```treeviz
data: only-shown.csv
```
````
"""
YAML = {"mkdocs.yml": "site_name: x\nplugins: [treeviz]\nmarkdown_extensions: [admonition]"}


def test_mkdocs_draws_each_block_and_leaves_quoted_ones():
    write(YAML | {"docs/part/page.md": MARKDOWN, "docs/part/same.md": MARKDOWN})
    done = run("-m", "mkdocs", "build", "--strict")
    assert done.returncode == 0, done.stderr
    expected = [drawn(WATERMELON, depth=1), drawn(WATERMELON, **SECOND)]
    assert images("site/part/page/index.html") == images("site/part/same/index.html") == expected
    page = Path("site/part/page/index.html").read_text("utf-8")
    assert (
        "only-shown.csv" in page and "<tree>" not in page and "A *melon* <tree>" in unescape(page)
    )


def test_mkdocs_publishes_a_table_only_if_something_links_to_it():
    names = ["private", "held-out", "draft", "linked 表", "raw", "absolute", "menu"]
    blocks = [f"```treeviz\n../{name}.csv\n```\n" for name in names[3:]]
    page = [
        "```treeviz\n../private.csv\nprune: post\nvalidation: ../held-out.csv\n```\n",
        *blocks,
        "[one](<../linked 表.csv>) <a href='../../raw.csv?x'>two</a>",
        "[three](https://example.org/site/absolute.csv) [other](https://example.org/private.csv)",
        '`<a href="../../private.csv">`',
    ]
    settings = "site_url: https://example.org/site\ndraft_docs: soon.md\nnav: [menu.csv]\n"
    write(
        {f"docs/{name}.csv": TENNIS.read_text() for name in names}
        | {"mkdocs.yml": settings + YAML["mkdocs.yml"], "docs/part/page.md": "\n".join(page)}
        | {"docs/soon.md": "```treeviz\ndraft.csv\n```"}
    )
    mkdocs()
    assert {path.stem for path in Path("site").rglob("*.csv")} == {*names[3:], "melons"}


def test_a_block_takes_the_options_of_any_kind_of_tree():
    points = SAMPLES / "ten_points.csv"
    options = {"target": "y", "algorithm": "cart", "alpha": 0.1, "charts": True, "case": "x=3"}
    lines = "".join(f"{name}: {value}\n" for name, value in options.items())
    page = f"```treeviz\npoints.csv\n{lines}```"
    write(YAML | {"docs/index.md": page, "docs/points.csv": points.read_text()})
    mkdocs(strict=True)
    assert images("site/index.html") == [drawn(points, **options)]


def test_a_site_shows_a_case_and_win_rates():
    case = "Outlook=Rain, Wind=Weak"
    pages = {
        "docs/index.rst": f".. treeviz:: t.csv\n   :case: {case}\n   :stability:\n",
        "docs/index.md": f"```treeviz\nt.csv\ncase: {case}\nstability: true\n```\n",
    }
    write(CONF | YAML | pages | {"docs/t.csv": TENNIS.read_text()})
    mkdocs(strict=True)
    assert sphinx(["-W", "docs", "book"]) == 0
    expected = drawn(TENNIS, case=case, stability=True)
    assert images("site/index.html") == images("book/index.html") == [expected]


def test_a_figure_shows_in_a_blogs_post_and_in_its_excerpts():
    post = (
        "---\ndate: 2024-05-01\ncategories: [trees]\n---\n# Post\n\n"
        "```treeviz\ndays.csv\nwidth: 80%\n```\n\n<!-- more -->\n\nThe rest."
    )
    settings = "site_name: x\ntheme: {name: material, font: false}\nplugins: [blog, treeviz]"
    write({"mkdocs.yml": settings, "docs/blog/posts/post.md": post, "docs/index.md": "Home"})
    shutil.copy(TENNIS, "docs/blog/posts/days.csv")
    mkdocs(strict=True)
    for page in ("", "archive/2024", "category/trees", "2024/05/01/post"):
        assert images(Path("site/blog", page, "index.html")) == [drawn(TENNIS)]
    assert 'width="80%"' in Path("site/blog/index.html").read_text("utf-8")
    assert not list(Path("site").rglob("days.csv"))


@pytest.mark.parametrize(
    ("slip", "message"),
    [
        ("dept: 1", 'Did you mean "depth"'),
        ("depth: x", "a whole number"),
        ("max_depth: 1\nmax-depth: 2", '"max-depth" is given twice'),
    ],
)
def test_mkdocs_reports_a_bad_block_at_its_line(slip, message, caplog):
    write(YAML | {"docs/part/page.md": MARKDOWN.replace("depth: 1", slip)})
    with pytest.raises(Abort):
        mkdocs()
    assert "page.md:3: treeviz:" in caplog.text and message in caplog.text


@pytest.mark.parametrize("extra", ["sphinx", "mkdocs"])
def test_a_missing_extra_is_named(extra):
    done = run("-c", f"import sys; sys.modules['{extra}'] = None; import treeviz.embed.{extra}")
    assert f"pip install {extra}" in done.stderr


def test_a_notebook_shows_a_tree_and_a_diff_as_figures(monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    sources = [
        f"import treeviz; treeviz.build({str(TENNIS)!r})",
        f"treeviz.diff({str(WATERMELON)!r}, {str(RELABELLED)!r})",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    NotebookClient(notebook, timeout=60).execute()
    shown = [cell.outputs[-1].data["image/svg+xml"].encode() for cell in notebook.cells]
    assert shown == [treeviz.draw(TENNIS), treeviz.draw(treeviz.diff(WATERMELON, RELABELLED))]


def test_mkdocs_says_that_dpi_does_nothing_for_its_svg(caplog):
    write(YAML | {"docs/part/page.md": MARKDOWN.replace("depth: 1", "dpi: 300")})
    mkdocs()
    assert "part/page.md: dpi is for a PNG" in caplog.text


def test_a_figure_follows_its_page_rather_than_the_system(browser):
    write(CONF | {"docs/index.rst": RST, "docs/index.md": "```treeviz\nmelons.csv\n```"})
    theme = "{name: material, font: false, palette: {scheme: slate}}"
    Path("mkdocs.yml").write_text(f"site_name: x\nplugins: [treeviz]\ntheme: {theme}")
    mkdocs(site_dir="dark")
    assert sphinx(["-q", "docs", "light"]) == 0
    with browser.new_page() as page:
        for system, site in product(("light", "dark"), repeat=2):
            page.emulate_media(color_scheme=system)
            page.goto(Path(site, "index.html").resolve().as_uri())
            shot = Image.open(BytesIO(page.locator("figure img").first.screenshot()))
            assert (shot.convert("L").getpixel((3, 3)) > 128) == (site == "light")
