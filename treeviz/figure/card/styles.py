"""A card style says which of a node's facts a card shows. There is one for each `--detail`."""

from dataclasses import dataclass, replace

from treeviz.table.schema import MAX_CLASSES, MAX_COLUMNS


@dataclass(frozen=True)
class CardStyle:
    detail: str
    shows_target: bool = True
    """A card shows the mix of its classes, or its mean."""
    shows_working: bool = True
    """A card shows its number, IDs, impurity and candidates, in denser type."""
    shows_losers: bool = True
    """A card draws each candidate's gain as a bar, and counts those that it leaves out."""
    shows_obvious: bool = True
    """A card shows what a reader could infer, such as the counts of a pure leaf."""
    numbers_leaves: bool = False
    """A leaf shows its number even without the working, so that a table can refer to it."""
    shows_flow: bool = False
    """A branch is a ribbon, as wide as its share of the samples and coloured by their answer."""
    is_drawn: bool = False
    """A folded subtree has a small card, a leaf lists no candidates, and charts may show."""
    all_candidates_up_to: int = 12
    best_candidates: int = 8
    """A node with too many candidates to list them all lists this many."""
    listed_classes: int = 6
    id_length: int = 64
    shortens: bool = True
    """Lists of IDs and of values are cut short. Otherwise a card leaves its IDs to its caller."""

    @property
    def small_size(self) -> float:
        """No text in a figure is smaller than this."""
        return 9 if self.shows_working else 10

    @property
    def abridged(self) -> "CardStyle":
        """A diff gives this briefer style to the nodes that did not change."""
        is_full = self.detail == "full" and self.shortens
        return replace(_COMPACT, is_drawn=self.is_drawn) if is_full else self


_COMPACT = CardStyle(
    "compact", shows_losers=False, shows_obvious=False, all_candidates_up_to=1, best_candidates=1
)
STYLES = {
    "full": CardStyle("full"),
    "compact": _COMPACT,
    "summary": CardStyle("summary", shows_working=False, shows_flow=True),
    "minimal": CardStyle("minimal", shows_working=False, shows_target=False),
}
CRAMPED = STYLES | {
    "full": CardStyle("full", id_length=20, all_candidates_up_to=3, best_candidates=2),
    "compact": replace(_COMPACT, id_length=20),
}
"""These styles are for a highlighted path that is too long to fit in the usual ones."""
NUMBERED = {detail: replace(style, numbers_leaves=True) for detail, style in STYLES.items()}
OUTLINE = {name: replace(style, id_length=14, shows_target=True) for name, style in STYLES.items()}
PANEL = CardStyle(
    "full", all_candidates_up_to=MAX_COLUMNS, listed_classes=MAX_CLASSES, shortens=False
)
"""The explorer's panel leaves nothing out."""
