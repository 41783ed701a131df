"""The Sphinx extension draws each `.. treeviz:: melons.csv`."""

from importlib.metadata import version
from pathlib import Path
from typing import Any, ClassVar

from treeviz.base.errors import TreevizError, missing_extra
from treeviz.base.files import write_files
from treeviz.embed.request import (
    IMAGE_CLASS,
    OPTIONS,
    SCHEME_STYLE,
    file_name,
    input_files,
    pictures,
)

try:
    from docutils import nodes
    from docutils.parsers.rst import directives
    from sphinx.application import Sphinx
    from sphinx.util.docutils import SphinxDirective
    from sphinx.util.logging import getLogger
except ImportError:
    raise missing_extra("the Sphinx extension", "sphinx") from None

_FORMATS = {"image/svg+xml": "svg", "application/pdf": "pdf", "image/png": "png"}


class Undrawn(nodes.General, nodes.Element):
    """Pages may be read by many processes. Files are written later, by one."""


class TreevizDirective(SphinxDirective):
    required_arguments = 1
    final_argument_whitespace = True
    has_content = True
    option_spec: ClassVar[dict[str, Any]] = {
        **dict.fromkeys((*OPTIONS, "caption", "alt", "name"), directives.unchanged),
        "width": directives.length_or_percentage_or_unitless,
        "align": lambda text: directives.choice(text, ("left", "center", "right")),
        "class": directives.class_option,
    }

    def run(self) -> list[nodes.Node]:
        given = self.options
        settings = {name: text for name, text in given.items() if name in OPTIONS}
        files = input_files(settings | {"data": self.arguments[0]}, self._dependency)
        try:
            drawn = pictures(settings, files, *_FORMATS.values())
        except TreevizError as error:
            raise self.error(f"treeviz: {error}") from None
        image = Undrawn(pictures=drawn, alt=given.get("alt", drawn["svg"].title))
        # The PyData theme dims any other image on a dark page.
        image["classes"] = [IMAGE_CLASS, "dark-light"]
        if "width" in given:
            image["width"] = given["width"]
        figure = nodes.figure("", image, classes=given.get("class", []))
        figure["align"] = given.get("align", "center")
        body = self.parse_text_to_nodes(given.get("caption", "")) + self.parse_content_to_nodes()
        if body and isinstance(first := body[0], nodes.paragraph):
            caption = nodes.caption(first.rawsource, "", *first.children)
            self.set_source_info(caption)
            figure += caption
            del body[0]
        if body:
            figure += nodes.legend("", *body)
        self.set_source_info(figure)
        self.add_name(figure)
        return [figure]

    def _dependency(self, name: str) -> Path:
        """Find a file, and have the page rebuilt whenever it changes."""
        path = self.env.relfn2path(name)[1]
        self.env.note_dependency(path)
        return Path(path)


def draw_pictures(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    """Draw each figure in the first format that the builder takes."""
    taken = (_FORMATS[kind] for kind in app.builder.supported_image_types if kind in _FORMATS)
    output_format, folder = next(taken, "svg"), Path(app.doctreedir, "treeviz")
    for waiting in list(doctree.findall(Undrawn)):
        picture = waiting.attributes.pop("pictures")[output_format]
        path = folder / file_name(picture)
        if not path.exists():
            folder.mkdir(parents=True, exist_ok=True)
            try:
                write_files({path: picture.content()})
            except TreevizError as error:
                getLogger(__name__).error("treeviz: %s", error, location=waiting.parent)
                waiting.replace_self(nodes.paragraph(text=waiting["alt"]))
                continue
        app.env.images.add_file(docname, str(path))
        image = nodes.image(uri=str(path), candidates={"*": str(path)}, **waiting.attributes)
        waiting.replace_self(image)


def add_style(app: Sphinx, page: str, template: str, context: dict[str, Any], _: object) -> None:
    if IMAGE_CLASS in context.get("body", ""):
        context["metatags"] = context.get("metatags", "") + SCHEME_STYLE


def setup(app: Sphinx) -> dict[str, Any]:
    app.add_directive("treeviz", TreevizDirective)
    app.connect("doctree-resolved", draw_pictures)
    app.connect("html-page-context", add_style)
    return {"version": version("treeviz"), "parallel_read_safe": True, "parallel_write_safe": True}
