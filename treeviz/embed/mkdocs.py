"""The MkDocs plugin draws each `treeviz` fenced block."""

import posixpath
import re
from contextlib import suppress
from html import unescape
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urljoin, urlsplit

from treeviz.base.errors import TreevizError, missing_extra, quoted
from treeviz.base.notes import warn
from treeviz.embed.request import IMAGE_CLASS, SCHEME_STYLE, Request, file_name

try:
    from mkdocs.config.defaults import MkDocsConfig
    from mkdocs.exceptions import PluginError
    from mkdocs.livereload import LiveReloadServer
    from mkdocs.plugins import BasePlugin
    from mkdocs.structure.files import File, Files, InclusionLevel
    from mkdocs.structure.pages import Page

    from treeviz.embed.markdown_figure import EXTENSION_NAME, figure_line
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


class TreevizPlugin(BasePlugin):  # type: ignore[no-untyped-call, type-arg]
    def __init__(self) -> None:
        self._inputs: set[Path] = set()
        self._linked: set[str] = set()

    def on_config(self, config: MkDocsConfig) -> None:
        config.markdown_extensions.append(EXTENSION_NAME)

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
        links = (unescape("".join(quotings)) for quotings in _LINK.findall(html))
        for link in links:
            with suppress(ValueError):
                self._linked.add(_address(config, page.url, link))

    def on_env(self, env: Any, /, *, config: MkDocsConfig, files: Files) -> None:
        """Keep each figure's table out of the site, unless a page or the menu links to it."""
        inputs = self._inputs.union(*(_inputs_of(page, config) for page in _unbuilt_pages(files)))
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
        request = _request(settings, page.file, config)
        picture = request.pictures("svg")["svg"]
        if "dpi" in settings:
            warn(f"{page.file.src_uri}: dpi is for a PNG, and this figure is an SVG")
        self._inputs.update(request.inputs)
        name = f"assets/{file_name(picture)}"
        if files.get_file_from_path(name) is None:
            files.append(File.generated(config, name, content=picture.content()))
        source = posixpath.relpath(f"/{name}", posixpath.dirname(f"/{page.file.src_uri}"))
        return figure_line(src=source, alt=alt or picture.title, width=width, caption=caption)


def _request(settings: dict[str, str], page: File, config: MkDocsConfig) -> Request:
    def located(name: str) -> Path:
        folder = "" if name.startswith("/") else Path(page.src_uri).parent
        return Path(config.docs_dir, folder, name.lstrip("/"))

    return Request(located(settings.pop("data")), settings, located)


def _unbuilt_pages(files: Files) -> list[File]:
    """Drafts and excluded pages are not built, but their tables are no less private."""
    return list(files.documentation_pages(inclusion=InclusionLevel.is_excluded))


def _inputs_of(page: File, config: MkDocsConfig) -> list[Path]:
    inputs = []
    markdown = page.content_bytes.decode("utf-8-sig", "replace").replace("\r\n", "\n")
    for block in filter(_is_figure, _FENCE.finditer(markdown)):
        with suppress(TreevizError):
            inputs += _request(_settings(block), page, config).inputs
    return inputs


def _address(config: MkDocsConfig, page_url: str, link: str = "") -> str:
    """An address is where a link on a page leads, in a form that can be compared."""
    parts = urlsplit(urljoin(urljoin(config.site_url or "/", page_url), link))
    return parts.netloc + unquote(parts.path)


def _is_figure(block: re.Match[str]) -> bool:
    language = (block["info"] or "").strip().partition(" ")[0]
    return language == "treeviz" and not _is_indented_code(
        block.string[: block.start()], block["indent"]
    )


def _is_indented_code(before: str, indent: str) -> bool:
    """Four spaces make code, unless they belong to a list, an admonition or a tab."""
    if len(indent.expandtabs(4)) < 4:
        return False
    outer = (
        line
        for line in reversed(before.splitlines())
        if line.strip() and not line.startswith(indent)
    )
    return not _CONTAINER.match(next(outer, ""))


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
