"""These options say what is shown of a tree, and how."""

from typing import Annotated, Literal, TypedDict

from treeviz.options.option import Option

LANGUAGES = {"en": "english", "zh": "chinese"}
"""Each language's code, and the name of its catalogue in wording/."""
MAX_CARDS = 10_000
Stability = Annotated[
    bool, Option("Show how often each candidate would win if the data were resampled.")
]


class WordOptions(TypedDict, total=False):
    lang: Annotated[
        str, Option("The language of the wording.", default="en", choices=(*LANGUAGES,))
    ]
    precision: Annotated[int, Option("Decimals of entropy and gains.", "N", 3, most=12)]
    class_names: Annotated[
        object, Option("Show classes by other names, as in 0=died,1=survived.", "OLD=NEW,...")
    ]


class PositiveOptions(TypedDict, total=False):
    positive: Annotated[object, Option("The class that matters, whose rate is shown.", "CLASS")]


class ViewOptions(WordOptions, total=False):
    depth: Annotated[int | None, Option("Show this many levels below the top node.", "N")]
    node: Annotated[int | None, Option("Start at the node with this number.", "N", least=1)]
    cards: Annotated[
        int | None,
        Option(
            "Show at most this many nodes, however large the figure.", "N", least=1, most=MAX_CARDS
        ),
    ]
    top: Annotated[int | None, Option("List this many candidates at a node.", "N", least=1)]


class TitleOptions(TypedDict, total=False):
    title: Annotated[str | None, Option("A heading instead of the target's name.", "TEXT")]


class PictureOptions(TitleOptions, total=False):
    theme: Annotated[
        Literal["default", "print", "dark", "auto"],
        Option(
            "The colours; print is pure greyscale, and auto follows the page.", default="default"
        ),
    ]
    dpi: Annotated[int, Option("Dots per inch of a PNG.", "N", 192, least=10, most=2400)]


class CardOptions(ViewOptions, PictureOptions, total=False):
    colors: Annotated[
        object, Option("Give classes colours, as in yes=green,no=#c00.", "CLASS=COLOR,...")
    ]
    page: Annotated[
        str | None,
        Option("Fit a4, a4-landscape, letter, a slide, or centimetres as in 16x10.", "PAGE"),
    ]
    detail: Annotated[
        Literal["full", "compact", "summary", "minimal"] | None,
        Option("How much a card says; full, unless --page needs less."),
    ]
    charts: Annotated[bool, Option("Draw on each split a chart of why it was made.")]
    direction: Annotated[
        Literal["down", "right"] | None,
        Option("Where the tree grows; down, unless it fits --page better to the right."),
    ]
    rows: Annotated[bool, Option("Put the table's own cells in an .html page.")]


# These are for one tree, and a diff does not take them.
class DrawOptions(CardOptions, PositiveOptions, total=False):
    layout: Annotated[
        Literal["tree", "outline"],
        Option("Cards, or a row for each node and a column for each attribute.", default="tree"),
    ]
    highlight: Annotated[str | int | None, Option("Mark this sample's path to its leaf.", "ID")]
    case: Annotated[
        object, Option('Mark the path of a new row, as in "Outlook=Sunny, Wind=Weak".', "TEXT")
    ]
    stability: Stability
