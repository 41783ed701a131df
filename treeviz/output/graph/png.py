"""Writing a PNG, and adding chunks to one."""

import struct
import zlib

import numpy as np
from numpy.typing import NDArray

END_SIZE = 12
_HEADER_SIZE = 33
_METRES_PER_INCH = 0.0254
_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_EIGHT_BIT_RGB = bytes([8, 2, 0, 0, 0])
_QUICK_COMPRESSION = 3
_ROWS_AT_ONCE = 64


def chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def to_png(pixels: NDArray[np.uint8]) -> bytes:
    """From rows of red, green and blue."""
    height, width, _ = pixels.shape
    packer, packed = zlib.compressobj(_QUICK_COMPRESSION), []
    for top in range(0, height, _ROWS_AT_ONCE):
        band = pixels[top : top + _ROWS_AT_ONCE]
        # Each row opens with a zero, which says that it is not filtered.
        rows = np.zeros((len(band), 1 + 3 * width), np.uint8)
        for colour in range(3):
            rows[:, 1 + colour :: 3] = band[..., colour]
        packed.append(packer.compress(rows.data))
    header = chunk(b"IHDR", struct.pack(">II", width, height) + _EIGHT_BIT_RGB)
    data = chunk(b"IDAT", b"".join(packed) + packer.flush())
    return _SIGNATURE + header + data + chunk(b"IEND", b"")


def with_resolution(png: bytes, dpi: int) -> bytes:
    """With its resolution recorded, Word and PowerPoint place a PNG at its true size."""
    per_metre = round(dpi / _METRES_PER_INCH)
    resolution = chunk(b"pHYs", struct.pack(">IIB", per_metre, per_metre, 1))
    return png[:_HEADER_SIZE] + resolution + png[_HEADER_SIZE:]
