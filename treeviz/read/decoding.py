"""From bytes to text."""

import re

import chardet

from treeviz.base.errors import TreevizError, quoted
from treeviz.base.files import File
from treeviz.base.notes import warn

_ENCODINGS = [
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("gb18030", "big5", "cp932", "cp949", "cp1251", "cp1252"),
]


def decode(file: File, given: str | None) -> str:
    content = file.content
    encoding = (
        given
        or chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS)[
            "encoding"
        ]
    )
    try:
        text = content.decode(encoding) if encoding else "\0"
    except LookupError:
        raise TreevizError(f"there is no encoding {quoted(encoding)}. Try utf-8 or gbk.") from None
    except UnicodeError:
        raise TreevizError(
            f"{file.name} is not {encoding} text. Name its encoding with --encoding."
        ) from None
    if "\0" in text:
        raise TreevizError(
            f"{file.name} is neither text nor a workbook. If it is text, name its --encoding."
        )
    is_guess = not given and not str(encoding).lower().startswith(("utf", "ascii"))
    if is_guess and (word := re.search(r"[A-Za-z]{0,12}[^\x00-\x7f]\w{0,12}", text)):
        warn(f"{file.name}: read as {encoding}, which gives {quoted(word[0])} (--encoding)")
    return text.removeprefix("\ufeff")
