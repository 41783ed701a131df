"""A text file's bytes are decoded in the encoding that is given, or that chardet finds."""

import re
from collections.abc import Iterator
from contextlib import suppress

import chardet

from treeviz.base.errors import TreevizError, quoted
from treeviz.base.files import File
from treeviz.base.notes import warn

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_CODE_PAGES = ("gb18030", "big5", "cp932", "cp949", "cp874", *(f"cp125{n}" for n in range(7)))
# chardet is sure of an encoding that scores this much, and so many times as much as the next.
_SURE_SCORE, _SURE_LEAD = 0.045, 2.5
# Chinese words are nearly all valid Korean too, but Korean seldom scores higher as Chinese.
_CHINESE_LEAD = 1.2
_BYTES_TO_JUDGE_BY = 1 << 16
_ASCII = bytes(range(128))
_WESTERN_SIGNS = "£€°–—‘’“”…\xa0".encode("cp1252")


def decode(file: File, given: str | None) -> str:
    """Return the text, with every line ending in a line feed."""
    encoding = given or _detected(file)
    try:
        text = file.content.decode(encoding) if encoding else ""
    except LookupError:
        raise TreevizError(f"there is no encoding {quoted(encoding)}. Try utf-8 or gbk.") from None
    except UnicodeError:
        raise TreevizError(f"{file.name} is not {encoding} text. Name its --encoding.") from None
    if not encoding or "\0" in text:
        raise TreevizError(
            f"{file.name} is neither text nor a workbook. If it is text, name its --encoding."
        )
    is_guess = not given and encoding not in _UNICODE
    if is_guess and (word := re.search(r"[A-Za-z]{0,12}[^\x00-\x7f]\w{0,12}", text)):
        warn(f"{file.name}: read as {encoding}, which gives {quoted(word[0])} (--encoding)")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    # Old Windows programs end a file with Ctrl-Z.
    return text.removeprefix("\ufeff").removesuffix("\x1a")


def _detected(file: File) -> str | None:
    """Only the foreign words are scored, if there are any, as numbers and English drown them."""
    content = file.content
    is_plain = content.isascii() or b"\0" in content[:_BYTES_TO_JUDGE_BY]
    start = 0 if is_plain else content.rfind(b"\n", 0, -len(content.lstrip(_ASCII))) + 1
    part = content[start : start + _BYTES_TO_JUDGE_BY]
    words = [] if is_plain else list(dict.fromkeys(re.findall(rb'[^\s,;"]+', part)))
    foreign = next(filter(_is_foreign, words), None)
    best, *others = chardet.detect_all(
        b" ".join(word for word in words if not word.isascii()) if foreign else part,
        ignore_threshold=True,
        include_encodings=_UNICODE + _CODE_PAGES,
        compat_names=False,
    )
    lead = _CHINESE_LEAD if best["encoding"] == "gb18030" else _SURE_LEAD
    sure_score = max([_SURE_SCORE, *(lead * other["confidence"] for other in others)])
    if foreign and best["encoding"] not in (None, *_UNICODE) and best["confidence"] < sure_score:
        raise TreevizError(
            f"{file.name}: cannot tell its encoding. Save it as UTF-8, or choose by how this word "
            f"should read: {', '.join(_readings(foreign))}."
        )
    # A few signs such as £ score alike in all the Latin code pages, and Western is the commonest.
    close = [each["encoding"] for each in others if each["confidence"] > 0.8 * best["confidence"]]
    return "cp1252" if "cp1252" in close and not foreign else best["encoding"]


def _readings(word: bytes) -> Iterator[str]:
    for encoding in _CODE_PAGES:
        with suppress(UnicodeError):
            yield f"{quoted(word.decode(encoding)[:12])} with --encoding {encoding}"


def _is_foreign(word: bytes) -> bool:
    """Return whether the wrong encoding would turn a word wholly into gibberish."""
    letters = word.translate(None, _WESTERN_SIGNS)
    count = len(letters.translate(None, _ASCII))
    return count >= len(letters) / 2 and (count > 2 or count == len(letters) == 2)
