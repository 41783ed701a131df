"""A text file's bytes are decoded in the encoding that is given or detected."""

import re
from contextlib import suppress

import chardet

from treeviz.base.errors import TreevizError, quoted
from treeviz.base.files import File
from treeviz.base.notes import warn

_ENCODINGS = [
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("gb18030", "big5", "cp932", "cp949", "cp874"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256"),
]
_WESTERN = "Windows-1252"
# chardet is sure of an encoding that scores this much, and so many times as much as the next.
_SURE_SCORE, _SURE_LEAD = 0.045, 2.5
# Chinese words are nearly all valid Korean too, but Korean seldom scores higher as Chinese.
_CHINESE_LEAD = 1.2
_BYTES_TO_JUDGE_BY = 1 << 16
_NOT_ASCII = re.compile(rb"[\x80-\xff]")
_WORD = re.compile(rb'[^\s,;"]+')
_WESTERN_SIGNS = "£€°–—‘’“”…\xa0".encode(_WESTERN)


def decode(file: File, given: str | None) -> str:
    """Return the text, with every line ending in a line feed."""
    encoding = given or _detected(file)
    try:
        text = file.content.decode(encoding) if encoding else "\0"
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
    is_guess = not given and not _is_unicode(str(encoding))
    if is_guess and (word := re.search(r"[A-Za-z]{0,12}[^\x00-\x7f]\w{0,12}", text)):
        warn(f"{file.name}: read as {encoding}, which gives {quoted(word[0])} (--encoding)")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    # Old Windows programs end a file with Ctrl-Z.
    return text.removeprefix("\ufeff").removesuffix("\x1a")


def _detected(file: File) -> str | None:
    part = _part_to_score(file.content)
    best, *others = chardet.detect_all(
        part, ignore_threshold=True, max_bytes=len(part) + 1, include_encodings=_ENCODINGS
    )
    encoding, score = best["encoding"], best["confidence"]
    if encoding is None or _is_unicode(encoding):
        return encoding
    if word := next(filter(_is_mostly_non_ascii, _WORD.findall(part)), None):
        lead = _CHINESE_LEAD if encoding == "GB18030" else _SURE_LEAD
        if score < max([_SURE_SCORE, *(lead * other["confidence"] for other in others)]):
            raise _which_encoding(file, word)
        return encoding
    # A few signs such as £ score alike in all the Latin code pages, and Western is the commonest.
    close = [other["encoding"] for other in others if other["confidence"] > 0.8 * score]
    return _WESTERN if _WESTERN in close else encoding


def _is_unicode(encoding: str) -> bool:
    return encoding.lower().startswith(("utf", "ascii"))


def _part_to_score(content: bytes) -> bytes:
    """chardet scores only the start of what it gets, and numbers there drown a few words."""
    if content.isascii() or b"\0" in content[:_BYTES_TO_JUDGE_BY]:
        return content[:_BYTES_TO_JUDGE_BY]
    first = _NOT_ASCII.search(content)
    assert first is not None
    start = content.rfind(b"\n", 0, first.start()) + 1
    line_end = content.find(b"\n", first.start() + _BYTES_TO_JUDGE_BY)
    lines = content[start : line_end if line_end >= 0 else None]
    words = [word for word in dict.fromkeys(_WORD.findall(lines)) if not word.isascii()]
    return b" ".join(words) if any(map(_is_mostly_non_ascii, words)) else lines


def _is_mostly_non_ascii(word: bytes) -> bool:
    """Return whether the wrong encoding would turn it wholly into gibberish."""
    letters = word.translate(None, _WESTERN_SIGNS)
    count = len(_NOT_ASCII.findall(letters))
    return count >= len(letters) / 2 and (count > 2 or count == len(letters) == 2)


def _which_encoding(file: File, word: bytes) -> TreevizError:
    readings: dict[str, str] = {}
    for encoding in _ENCODINGS:
        if not _is_unicode(encoding):
            with suppress(UnicodeError):
                file.content.decode(encoding)
                readings.setdefault(word.decode(encoding)[:12], encoding)
    choices = ", ".join(f"{quoted(text)} with --encoding {name}" for text, name in readings.items())
    return TreevizError(
        f"{file.name}: cannot tell its encoding. Save it as UTF-8, or choose by how this word "
        f"should read: {choices}."
    )
