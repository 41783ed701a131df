"""Every phrase in a figure or report, in English and in the terms of Chinese textbooks.

`one|many` is chosen by `n`.
"""

from treeviz.wording.phrases import (
    charts,
    diffs,
    evaluation,
    explorer,
    figures,
    outline,
    reports,
    rules,
    solutions,
    steps,
)

PHRASES: dict[str, tuple[str, str]] = {
    **figures.PHRASES,
    **charts.PHRASES,
    **reports.PHRASES,
    **solutions.PHRASES,
    **diffs.PHRASES,
    **rules.PHRASES,
    **explorer.PHRASES,
    **steps.PHRASES,
    **outline.PHRASES,
    **evaluation.PHRASES,
}
