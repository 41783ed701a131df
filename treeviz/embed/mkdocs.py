"""The MkDocs plugin draws each `treeviz` fenced block."""

import posixpath
import re
from contextlib import suppress
from html import unescape
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, unquote, urlencode, urljoin, urlsplit
from xml.etree.ElementTree import Element, SubElement

from treeviz.base.errors import TreevizError, missing_extra, quoted
from treeviz.base.notes import warn
from treeviz.embed.request import IMAGE_CLASS, SCHEME_STYLE, file_name, input_files, pictures

try:
    from markdown import Extension, Markdown
    from markdown.blockprocessors import BlockProcessor
    from markdown.util import AtomicString
    from mkdocs.config.defaults import MkDocsConfig
    from mkdocs.exceptions import PluginError
    from mkdocs.livereload import LiveReloadServer
    from mkdocs.plugins import BasePlugin
    from mkdocs.structure.files import File, Files, InclusionLevel
    from mkdocs.structure.pages import Page
except ImportError:
    raise missing_extra("the MkDocs plugin", "mkdocs") from None

# Comments and other fences are matched too, so that a treeviz block inside one stays text.
_FENCE = re.compile(
    r"^[ \t]*<!--.*?-->|"
    r"^(?P<indent>[ \t]*)(?P<fence>(?P<mark>[`~])(?P=mark){2,})(?P<info>[^\n`]*)\n"
    r"(?P<body>.*?)^[ \t]*(?P=fence)(?P=mark)*[ \t]*$",
    re.MULTILINE | re.DOTALL,
)
_CONTAINER = re.compile(r"\s*(!!!|\?\?\?|===|[-*+:]\s|\d+[.)]\s|\[\^)")
_LINK = re.compile(r"""<[a-z][^<>]*?\s(?:href|src)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""", re.I)
_SETTING = re.compile(r"([\w-]{2,}):(?:\s+(.*))?")
_FIGURE_LINE = "treeviz-figure?"
# This priority is above that of every built-in kind of block.
_PRIORITY = 200


class TreevizPlugin(BasePlugin):  # type: ignore[no-untyped-call, type-arg]
    def __init__(self) -> None:
        self._inputs: set[Path] = set()
        self._linked: set[str] = set()

    def on_config(self, config: MkDocsConfig) -> None:
        config.markdown_extensions.append(f"{__name__}:FigureExtension")

    def on_page_markdown(
        self, markdown: str, /, *, page: Page, config: MkDocsConfig, files: Files
    ) -> str:
        def replaced(block: re.Match[str]) -> str:
            if not _is_figure(block):
                return block[0]
            try:
                figure = self._figure(_settings(block), page, config, files)
            except TreevizError as error:
                source = page.file.content_string
                line = source.count("\n", 0, max(source.find(block[0]), 0)) + 1
                raise PluginError(f"{page.file.src_uri}:{line}: treeviz: {error}") from None
            return f"\n{block['indent']}{figure}\n"

        return _FENCE.sub(replaced, markdown)

    def on_page_content(self, html: str, /, *, page: Page, config: MkDocsConfig, **_: Any) -> None:
        for quotings in _LINK.findall(html):
            with suppress(ValueError):
                self._linked.add(_address(config, page.url, unescape("".join(quotings))))

    def on_env(self, env: Any, /, *, config: MkDocsConfig, files: Files) -> None:
        """Keep each figure's table out of the site, unless a page or the menu links to it."""
        inputs = set(self._inputs)
        # Drafts and excluded pages are not built, but their tables are no less private.
        for page in files.documentation_pages(inclusion=InclusionLevel.is_excluded):
            markdown = page.content_bytes.decode("utf-8-sig", "replace").replace("\r\n", "\n")
            for block in filter(_is_figure, _FENCE.finditer(markdown)):
                with suppress(TreevizError):
                    inputs.update(_inputs(_settings(block), page, config).values())
        tables = {path.resolve() for path in inputs}
        for file in files:
            is_table = file.abs_src_path and Path(file.abs_src_path).resolve() in tables
            if is_table and not file.page and _address(config, file.url) not in self._linked:
                file.inclusion = InclusionLevel.EXCLUDED

    def on_post_page(self, output: str, /, **_: Any) -> str:
        style = SCHEME_STYLE if IMAGE_CLASS in output else ""
        return output.replace("</head>", f"{style}</head>", 1)

    def on_serve(self, server: LiveReloadServer, /, **_: Any) -> LiveReloadServer:
        for path in self._inputs:
            server.watch(str(path))
        return server

    def _figure(
        self, settings: dict[str, str], page: Page, config: MkDocsConfig, files: Files
    ) -> str:
        caption, alt = settings.pop("caption", ""), settings.pop("alt", None)
        width = settings.pop("width", "")
        inputs = _inputs(settings, page.file, config)
        picture = pictures(settings, inputs, "svg")["svg"]
        if "dpi" in settings:
            warn(f"{page.file.src_uri}: dpi is for a PNG, and this figure is an SVG")
        self._inputs.update(inputs.values())
        name = f"assets/{file_name(picture)}"
        if files.get_file_from_path(name) is None:
            files.append(File.generated(config, name, content=picture.content()))
        source = posixpath.relpath(f"/{name}", posixpath.dirname(f"/{page.file.src_uri}"))
        image = {"src": source, "alt": alt or picture.title, "width": width, "caption": caption}
        return _FIGURE_LINE + urlencode(image)


class _FigureProcessor(BlockProcessor):
    """This makes Markdown's own elements of the line that the plugin wrote for a figure.

    MkDocs points an image at its file from whichever page shows it, such as a blog's excerpts. It
    does not do so for raw HTML, and Markdown has no syntax for a caption or a width.
    """

    def test(self, parent: Element, block: str) -> bool:
        return block.lstrip("\n").startswith(_FIGURE_LINE)

    def run(self, parent: Element, blocks: list[str]) -> None:
        # Empty settings are dropped here.
        attributes = dict(parse_qsl(blocks.pop(0).strip().removeprefix(_FIGURE_LINE)))
        caption = attributes.pop("caption", "")
        figure = SubElement(parent, "figure", {"class": "treeviz"})
        SubElement(figure, "img", attributes | {"class": IMAGE_CLASS})
        if caption:
            SubElement(figure, "figcaption").text = AtomicString(caption)


class FigureExtension(Extension):
    def extendMarkdown(self, md: Markdown) -> None:
        md.parser.blockprocessors.register(_FigureProcessor(md.parser), "treeviz", _PRIORITY)


def _inputs(settings: dict[str, str], page: File, config: MkDocsConfig) -> dict[str, Path]:
    def located(name: str) -> Path:
        folder = "" if name.startswith("/") else Path(page.src_uri).parent
        return Path(config.docs_dir, folder, name.lstrip("/"))

    return input_files(settings, located)


def _address(config: MkDocsConfig, page_url: str, link: str = "") -> str:
    """An address is where a link on a page leads, in a form that can be compared."""
    parts = urlsplit(urljoin(urljoin(config.site_url or "/", page_url), link))
    return parts.netloc + unquote(parts.path)


def _is_figure(block: re.Match[str]) -> bool:
    language = (block["info"] or "").strip().partition(" ")[0]
    if language != "treeviz" or len(block["indent"].expandtabs(4)) < 4:
        return language == "treeviz"
    # Four spaces make code, unless they belong to a list, an admonition or a tab.
    above = reversed(block.string[: block.start()].splitlines())
    outer = (line for line in above if line.strip() and not line.startswith(block["indent"]))
    return bool(_CONTAINER.match(next(outer, "")))


def _settings(block: re.Match[str]) -> dict[str, str]:
    """Settings are `name: value` lines. YAML would read the ID 007 as 7, and `no` as False."""
    settings = {}
    body = f"{block['info'].strip().removeprefix('treeviz')}\n{block['body']}"
    for line in filter(None, map(str.strip, body.splitlines())):
        if setting := _SETTING.fullmatch(line):
            if (name := setting[1].replace("_", "-")) in settings:
                raise TreevizError(f"{quoted(name)} is given twice. Give it once.")
            settings[name] = re.sub(r"""^(["'])(.*)\1$""", r"\2", setting[2] or "")
        elif settings:
            raise TreevizError(f"{quoted(line)} is not an option, such as `depth: 2`.")
        else:
            settings["data"] = line
    if "data" not in settings:
        raise TreevizError(
            "the block names no table. Begin it with the like of `data: melons.csv`."
        )
    return settings
