"""Adding chunks to a PNG."""

import struct
import zlib

END_SIZE = 12
_HEADER_SIZE = 33
_METRES_PER_INCH = 0.0254


def chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def with_resolution(png: bytes, dpi: int) -> bytes:
    """With its resolution recorded, Word and PowerPoint place a PNG at its true size."""
    per_metre = round(dpi / _METRES_PER_INCH)
    resolution = chunk(b"pHYs", struct.pack(">IIB", per_metre, per_metre, 1))
    return png[:_HEADER_SIZE] + resolution + png[_HEADER_SIZE:]
