"""Text that means something in one output syntax or another."""

import pandas as pd

AWKWARD = [
    *(
        "<=30",
        "R&D",
        '"q" \'s',
        "a\\N\\G\\",
        "[b]x[/b]",
        "<b></b>",
        "&lt;",
        "a:b",
        "{x}|y",
        "]]>",
        "-->",
    ),
    *("_ % & # $ \\", "`x` *y*", "#35;", "</script>", "<img onerror=x>", "^~", "end", "😀"),
]


def awkward_frame(text):
    """The text as an ID (column "n"), a column's name, a value and a class."""
    return pd.DataFrame(
        {"n": [text, "other"], f"column{text}": [text, "plain"], "y": [text, "plain"]}
    )
