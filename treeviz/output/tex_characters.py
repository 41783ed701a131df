"""Which characters LaTeX is sure to print. XeLaTeX leaves out any other without stopping."""

import re
from functools import cache


def _commands(characters: str, names: str) -> dict[str, str]:
    return {char: f"\\{name}" for char, name in zip(characters, names.split(), strict=True)}


# Latin Modern lacks these as text, and every TeX has them as mathematics.
SYMBOLS = {
    **_commands("≤≥≦≧⩽⩾≠≈≡", "le ge leqq geqq leqslant geqslant ne approx equiv"),
    **_commands("∼≪≫×∓∞√∑∝∅", "sim ll gg times mp infty surd Sigma propto varnothing"),
    **_commands("∈∉⊂⊃⊆⊇∩∪∧∨", "in notin subset supset subseteq supseteq cap cup wedge vee"),
    **_commands("→←↑↓↔⇒", "to leftarrow uparrow downarrow leftrightarrow Rightarrow"),
    **_commands("✓★○●□■", "checkmark bigstar bigcirc bullet square blacksquare"),
    **_commands("△▲◇◆∆", "triangle blacktriangle lozenge blacklozenge Delta"),
    **_commands(
        "αβγδεζηθικλμ", "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu"
    ),
    **_commands("νξπρστυφχψω", "nu xi pi rho sigma tau upsilon varphi chi psi omega"),
    **_commands("ΓΔΘΛΞΠΣΦΨΩ", "Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"),
    **{char: f"^{digit}" for digit, char in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")},
    **{char: f"_{digit}" for digit, char in enumerate("₀₁₂₃₄₅₆₇₈₉")},
    **{"−": "-", "′": "'", "″": "''", "℃": r"^\circ\mathrm{C}", "℉": r"^\circ\mathrm{F}"},
}
CHINESE = re.compile(r"[\u3000-\u9fff\uff00-\uffef]")
_LATIN = re.compile(r"(?![\xadĦħĸĿŀŉŦŧſ])[ -~\xa0-\u017fȘșȚț–—‘’“”„•…‰€™]")


@cache
def is_in_the_fonts(char: str) -> bool:
    if CHINESE.match(char):
        # The fonts that ctex picks differ by platform. All have the characters of GB 2312.
        return bool(char.encode("gb2312", "ignore"))
    return char in SYMBOLS or bool(_LATIN.match(char))
