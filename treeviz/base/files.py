"""Reading inputs, and writing outputs so that a failure leaves existing files as they were."""

import errno
import gzip
import os
import shutil
import sys
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import TypeAlias

from treeviz.base.errors import TreevizError, suggestion

FilePath: TypeAlias = str | os.PathLike[str]
STANDARD_STREAM = "-"
MAX_UNPACKED_BYTES = 2 * 1024**3


@dataclass(frozen=True)
class File:
    name: str
    content: bytes


def is_path(source: object) -> bool:
    return isinstance(source, str | os.PathLike)


def read_file(path: FilePath) -> File:
    name = os.fspath(path)
    try:
        if name == STANDARD_STREAM:
            name, content = "standard input", sys.stdin.buffer.read()
        elif Path(name).expanduser().is_dir():
            raise TreevizError(f"{name} is a folder, not a file.")
        else:
            content = Path(name).expanduser().read_bytes()
    except FileNotFoundError:
        raise TreevizError(
            f"there is no file {name}. {_similar_file(Path(name))}".strip()
        ) from None
    except OSError as error:
        raise TreevizError(f"cannot read {name}: {error.strerror}.") from None
    return File(name, _unpacked(name, content) if content.startswith(b"\x1f\x8b") else content)


def _similar_file(path: Path) -> str:
    hint = suggestion(path.name, [near.name for near in path.parent.glob(f"*{path.suffix}")])
    return hint if hint.endswith("?") else ""


def _unpacked(name: str, packed: bytes) -> bytes:
    blocks, size = [], 0
    try:
        with gzip.open(BytesIO(packed)) as stream:
            while block := stream.read(1 << 24):
                blocks.append(block)
                size += len(block)
                if size > MAX_UNPACKED_BYTES:
                    raise TreevizError(f"{name} unpacks to over 2 GiB. Unpack it first.")
    except (OSError, EOFError, zlib.error):
        raise TreevizError(f"{name} is a damaged gzip file.") from None
    return b"".join(blocks)


def protect_inputs(inputs: Iterable[object], outputs: Iterable[FilePath]) -> None:
    sources = [Path(path).expanduser() for path in inputs if isinstance(path, str | os.PathLike)]
    for output in outputs:
        path = Path(output).expanduser()
        if os.path.isfile(path) and any(  # noqa: PTH113
            source.is_file() and path.samefile(source) for source in sources
        ):
            raise TreevizError(f"{output} is an input. Choose another name for the output.")


def write_files(contents: Mapping[FilePath, bytes]) -> None:
    """Write each file beside its place, and move them in only when all are written."""
    drafts: dict[FilePath, tuple[Path, Path]] = {}
    current: FilePath = ""
    try:
        for current, content in contents.items():
            if os.fspath(current) != STANDARD_STREAM:
                final = Path(os.path.realpath(Path(current).expanduser()))
                draft = final.with_name(f".treeviz-{os.urandom(6).hex()}.tmp")
                drafts[current] = draft, final
                _write_draft(draft, final, content)
        for current in drafts:
            Path.replace(*drafts[current])
    except FileNotFoundError:
        raise TreevizError(f"cannot write {current}: its folder does not exist.") from None
    except PermissionError:
        raise TreevizError(
            f"cannot write {current}: it is read-only, or open in another program."
        ) from None
    except OSError as error:
        raise TreevizError(f"cannot write {current}: {error.strerror}.") from None
    finally:
        for draft, _ in drafts.values():
            if os.path.lexists(draft):
                draft.unlink()
    for path in contents.keys() - drafts.keys():
        sys.stdout.buffer.write(contents[path])
        sys.stdout.buffer.flush()


def _write_draft(draft: Path, final: Path, content: bytes) -> None:
    if final.exists():
        if not final.is_file():
            raise OSError(errno.EINVAL, "it is a folder or a device, not a file")
        # Opening proves that the file is neither read-only nor held by Excel.
        final.open("ab").close()
    draft.write_bytes(content)
    if final.exists():
        shutil.copymode(final, draft)
