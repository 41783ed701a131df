"""What R's write.table and write.csv write, turned into plain CSV quoting."""

import re

_CELL = r'(?<![^\s,;|])"({})"(?![^\s,;|])'
_WITH_DOUBLED_QUOTES = re.compile(_CELL.format(r'[^"]*(?:""[^"]*)*'))
_WITH_ESCAPED_QUOTES = re.compile(_CELL.format(r'[^"]*(?:(?<=\\)"[^"]*)*'))
_NA = re.compile(r"NA(?<![^\s,;|]NA)(?![^\s,;|])")
_WORD = re.compile(r"[^\W\d_]+")
# The e is that of 1e+05.
_WORDS_THAT_R_LEAVES_BARE = {"NA", "NaN", "Inf", "TRUE", "FALSE", "e"}


def with_doubled_quotes(text: str) -> str:
    r"""A \" is a quote inside a cell, unless the text reads well without: "C:\" is a folder."""
    if '\\"' not in text or '"' not in _WITH_DOUBLED_QUOTES.sub("", text):
        return text
    if '"' in _WITH_ESCAPED_QUOTES.sub("", text):
        return text
    return _WITH_ESCAPED_QUOTES.sub(lambda cell: '"' + cell[1].replace('\\"', '""') + '"', text)


def without_bare_na(text: str) -> str:
    """Where all text is in quotes, NA without them is an empty cell, and "NA" is a value."""
    if not text.startswith('"'):
        return text
    outside_quotes = " ".join(text[: 1 << 16].rpartition("\n")[0].split('"')[::2])
    if not _WORDS_THAT_R_LEAVES_BARE.issuperset(_WORD.findall(outside_quotes)):
        return text
    quotes, counted_to = 0, 0

    def emptied(na: re.Match[str]) -> str:
        nonlocal quotes, counted_to
        quotes, counted_to = quotes + text.count('"', counted_to, na.start()), na.start()
        return na[0] if quotes % 2 else '""'

    return _NA.sub(emptied, text)
