"""What splitting on some attributes would leave, at some nodes."""

from dataclasses import dataclass

from treeviz.base.segments import Flags, Floats


@dataclass(frozen=True)
class Outcome:
    """Each array is attributes x nodes, and covers the rows whose value is known."""

    separates: Flags
    entropy_mass: Floats
    """Summed over the branches, as are the next two."""
    branch_terms: Floats
    """w log2 w of each branch's weight, for the gain ratio."""
    gini_mass: Floats | None
