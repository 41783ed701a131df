"""The stamp in an SVG, PNG or PDF: a digest of what it was drawn from, and of the file itself.

A picture's bytes depend on a machine's fonts, and its recipe does not. So `--check` compares the
stamp, which fits only if the recipe is the same and the file has not been edited or damaged.
"""

import hashlib

from treeviz.output.graph.png import END_SIZE, chunk

_DIGEST_LENGTH = 32


def stamped(body: bytes, file_format: str, recipe: str) -> bytes:
    digest = hashlib.sha256(recipe.encode() + body).hexdigest()[:_DIGEST_LENGTH]
    end = _stamp_end(body, file_format)
    return body[:end] + _stamp(digest, file_format) + body[end:]


def has_stamp(content: bytes, file_format: str, recipe: str) -> bool:
    content = _as_written(content, file_format)
    return stamped(unstamped(content, file_format), file_format, recipe) == content


def unstamped(content: bytes, file_format: str) -> bytes:
    """Without its last stamp."""
    content = _as_written(content, file_format)
    end = _stamp_end(content, file_format)
    start = end - len(_stamp("0" * _DIGEST_LENGTH, file_format))
    return content[:start] + content[end:]


def _as_written(content: bytes, file_format: str) -> bytes:
    # Git may have checked the file out with Windows line ends.
    return content.replace(b"\r\n", b"\n") if file_format == "svg" else content


def _stamp_end(content: bytes, file_format: str) -> int:
    if file_format == "pdf":
        # Readers need `startxref`, its offset and `%%EOF` last. No offset points past this place.
        return content.rfind(b"startxref")
    return len(content) - END_SIZE if file_format == "png" else len(content)


def _stamp(digest: str, file_format: str) -> bytes:
    if file_format == "png":
        return chunk(b"tEXt", f"treeviz\0{digest}".encode())
    comment = f"<!-- treeviz {digest} -->" if file_format == "svg" else f"% treeviz {digest}"
    return f"{comment}\n".encode()
