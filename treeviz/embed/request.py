"""A page asks for a figure with a file, and options written as text."""

from collections.abc import Callable, Mapping
from hashlib import sha256
from pathlib import Path
from typing import Any

from treeviz.api.figures import pictures_of
from treeviz.base.errors import TreevizError, quoted, suggestion
from treeviz.options.declarations import FigureOptions
from treeviz.options.option import declared, resolve
from treeviz.output.graph.picture import Picture

OPTIONS = {
    option.flag.removeprefix("--"): option
    for option in declared(FigureOptions).values()
    if option.name != "rows"
}
IMAGE_CLASS = "treeviz-image"
# An SVG takes its scheme from its <img>. A site's own switch may differ from the system's, and
# many sites are always light, so the image goes by the marks that dark themes put on the page.
SCHEME_STYLE = (
    f"<style>.{IMAGE_CLASS}{{color-scheme:light}}"
    ":is([data-theme=dark],[data-bs-theme=dark],[data-md-color-scheme=slate],html.dark) "
    f".{IMAGE_CLASS}{{color-scheme:dark}}"
    f"body[data-theme=auto] .{IMAGE_CLASS}{{color-scheme:light dark}}</style>"
)


def input_files(settings: Mapping[str, str], locate: Callable[[str], Path]) -> dict[str, Path]:
    """Find the files that a figure is drawn from, by the names that its page gives them."""
    names = ("data", "validation", "model")
    return {name: locate(settings[name]) for name in names if name in settings}


def pictures(
    settings: Mapping[str, str], files: Mapping[str, Path], *formats: str
) -> dict[str, Picture]:
    keywords: dict[str, Any] = {"theme": "auto", **files}
    for name in (name for name in settings if name not in files):
        if name not in OPTIONS:
            raise TreevizError(f"there is no option {quoted(name)}. {suggestion(name, OPTIONS)}")
        keywords[OPTIONS[name].name] = OPTIONS[name].from_text(settings[name])
    return pictures_of(keywords.pop("data"), formats, resolve(FigureOptions, keywords))


def file_name(picture: Picture) -> str:
    """A file is named by its content, so figures never clash and no browser shows a stale one."""
    return f"treeviz-{sha256(repr(picture).encode()).hexdigest()[:16]}.{picture.format}"
