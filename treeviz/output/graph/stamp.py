"""The stamp in an SVG, PNG or PDF is a digest of its source and of the file itself.

A picture's bytes depend on a machine's fonts, and its source does not. So `--check` compares the
stamp, which fits only if the source is the same and the file has not been edited or damaged.
"""

import hashlib
import struct
import zlib

_DIGEST_LENGTH = 32
_PNG_END_SIZE = 12


def stamped(body: bytes, file_format: str, source: str) -> bytes:
    digest = hashlib.sha256(source.encode() + body).hexdigest()[:_DIGEST_LENGTH]
    end = _stamp_end(body, file_format)
    return body[:end] + _stamp(digest, file_format) + body[end:]


def has_stamp(content: bytes, file_format: str, source: str) -> bool:
    content = _as_written(content, file_format)
    return stamped(unstamped(content, file_format), file_format, source) == content


def unstamped(content: bytes, file_format: str) -> bytes:
    """The content is returned without its last stamp."""
    content = _as_written(content, file_format)
    end = _stamp_end(content, file_format)
    start = end - len(_stamp("0" * _DIGEST_LENGTH, file_format))
    return content[:start] + content[end:]


def _as_written(content: bytes, file_format: str) -> bytes:
    # Git may have checked the file out with Windows line ends.
    return content.replace(b"\r\n", b"\n") if file_format == "svg" else content


def _stamp_end(content: bytes, file_format: str) -> int:
    if file_format == "pdf":
        # Readers need `startxref`, its offset and `%%EOF` last. No offset points past them.
        return content.rfind(b"startxref")
    return len(content) - _PNG_END_SIZE if file_format == "png" else len(content)


def _stamp(digest: str, file_format: str) -> bytes:
    if file_format == "png":
        return png_chunk(b"tEXt", f"treeviz\0{digest}".encode())
    comment = f"<!-- treeviz {digest} -->" if file_format == "svg" else f"% treeviz {digest}"
    return f"{comment}\n".encode()


def png_chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
