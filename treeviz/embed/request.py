"""A page asks for a figure with a file, and options written as text."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from treeviz.api.figures import pictures_of
from treeviz.base.errors import TreevizError, quoted, suggestion
from treeviz.options.commands import FigureOptions
from treeviz.options.resolving import declared, resolve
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


@dataclass(frozen=True)
class Request:
    data: Path
    texts: Mapping[str, str]
    locate: Callable[[str], Path] = Path
    """This finds a file from the name that the page gives it."""

    @property
    def _files(self) -> dict[str, Path]:
        names = (name for name in ("validation", "model") if name in self.texts)
        return {name: self.locate(self.texts[name]) for name in names}

    @property
    def inputs(self) -> list[Path]:
        return [self.data, *self._files.values()]

    def pictures(self, *formats: str) -> dict[str, Picture]:
        keywords = {"theme": "auto"}
        for name, text in self.texts.items():
            option = OPTIONS.get(name)
            if option is None:
                raise TreevizError(
                    f"there is no option {quoted(name)}. {suggestion(name, OPTIONS)}"
                )
            keywords[option.name] = option.from_text(text)
        options = resolve(FigureOptions, keywords | self._files)
        return pictures_of(self.data, formats, options)


def file_name(picture: Picture) -> str:
    """A file is named by its content, so figures never clash and no browser shows a stale one."""
    return f"treeviz-{sha256(repr(picture).encode()).hexdigest()[:16]}.{picture.format}"
