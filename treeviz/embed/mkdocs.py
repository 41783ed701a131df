"""The MkDocs plugin: a `treeviz` fenced block."""

import re
from pathlib import Path
from typing import Any

from treeviz.base.errors import TreevizError, missing_extra, quoted
from treeviz.embed.request import Request, file_name

try:
    from mkdocs.config.defaults import MkDocsConfig
    from mkdocs.exceptions import PluginError
    from mkdocs.livereload import LiveReloadServer
    from mkdocs.plugins import BasePlugin
    from mkdocs.structure.files import File, Files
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
_SETTING = re.compile(r"([\w-]{2,}):(?:\s+(.*))?")


class TreevizPlugin(BasePlugin):  # type: ignore[no-untyped-call, type-arg]
    def __init__(self) -> None:
        self._inputs: set[Path] = set()

    def on_page_markdown(
        self, markdown: str, /, *, page: Page, config: MkDocsConfig, files: Files
    ) -> str:
        def replaced(block: re.Match[str]) -> str:
            language, _, data = (block["info"] or "").strip().partition(" ")
            if language != "treeviz" or _is_indented_code(
                markdown[: block.start()], block["indent"]
            ):
                return block[0]
            try:
                figure = self._figure(_settings(f"{data}\n{block['body']}"), page, config, files)
            except TreevizError as error:
                source = page.file.content_string
                line = source.count("\n", 0, max(source.find(block[0]), 0)) + 1
                raise PluginError(f"{page.file.src_uri}:{line}: treeviz: {error}") from None
            return f"\n{block['indent']}{figure}\n"

        return _FENCE.sub(replaced, markdown)

    def on_serve(self, server: LiveReloadServer, /, **_: Any) -> LiveReloadServer:
        for path in self._inputs:
            server.watch(str(path))
        return server

    def _figure(
        self, settings: dict[str, str], page: Page, config: MkDocsConfig, files: Files
    ) -> str:
        def located(name: str) -> Path:
            folder = "" if name.startswith("/") else Path(page.file.src_uri).parent
            return Path(config.docs_dir, folder, name.lstrip("/"))

        caption, alt = settings.pop("caption", ""), settings.pop("alt", None)
        width = settings.pop("width", "")
        validation = located(settings["validation"]) if "validation" in settings else None
        request = Request(located(settings.pop("data")), settings, validation)
        picture = request.pictures("svg")["svg"]
        self._inputs.update(request.inputs)
        name = f"assets/{file_name(picture)}"
        file = files.get_file_from_path(name)
        if file is None:
            files.append(file := File.generated(config, name, content=picture.content()))
        size = f' width="{_escape(width)}"' if width else ""
        source, alt = file.url_relative_to(page.file), _escape(alt or picture.title)
        image = f'<img src="{source}" alt="{alt}"{size}>'
        below = f"<figcaption>{_escape(caption)}</figcaption>" if caption else ""
        return f'<figure class="treeviz">{image}{below}</figure>'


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


def _settings(body: str) -> dict[str, str]:
    """`name: value` lines. YAML would read the ID 007 as 7, and the value `no` as False."""
    settings = {}
    for line in filter(None, map(str.strip, body.splitlines())):
        if setting := _SETTING.fullmatch(line):
            settings[setting[1]] = re.sub(r"""^(["'])(.*)\1$""", r"\2", setting[2] or "")
        elif settings:
            raise TreevizError(f"{quoted(line)} is not an option, such as `depth: 2`.")
        else:
            settings["data"] = line
    if "data" not in settings:
        raise TreevizError(
            "the block names no table. Begin it with the like of `data: melons.csv`."
        )
    return settings


def _escape(text: str) -> str:
    """Indented HTML is still read as Markdown."""
    return re.sub(r"""[&<>"'\\`*_\[\]{}]""", lambda mark: f"&#{ord(mark[0])};", text)
