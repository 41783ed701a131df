"""Files and standard streams are read and written here. A failure leaves files as they were."""

import errno
import os
import shutil
import sys
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import TextIO, TypeAlias, TypeGuard

from treeviz.base.errors import TreevizError, suggestion

FilePath: TypeAlias = str | os.PathLike[str]
STANDARD_STREAM = "-"
_STANDARD_OUTPUT_NAMES = (STANDARD_STREAM, "/dev/stdout", "/dev/fd/1")
_BINARY_SIGNATURES = (b"%PDF-", b"PK\x03\x04", b"\x89PNG")
_CAUSES: dict[type, str] = {
    FileNotFoundError: "its folder does not exist",
    PermissionError: "it is read-only, or open in another program",
}
MAX_UNPACKED_BYTES = 2 * 1024**3


@dataclass(frozen=True)
class File:
    name: str
    content: bytes
    parts: tuple["File", ...] = ()
    """A folder of Parquet files has these parts, each named by its path within the folder."""


def is_path(source: object) -> TypeGuard[FilePath]:
    return isinstance(source, str | os.PathLike)


def expanded(path: FilePath) -> Path:
    """`~/a.csv` is in the home folder, but `~a.csv` is just a name."""
    # Path would take an empty name, which a script's unset variable gives, for this folder.
    if path == "":
        raise TreevizError("a file's name is empty.")
    if len(Path(path).parts) == 1:
        return Path(path)
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path's own raises for an unknown user.)


def is_standard_output(path: FilePath) -> bool:
    return os.fspath(path) in _STANDARD_OUTPUT_NAMES


def is_stream(path: FilePath) -> bool:
    """A stream is standard output, a pipe, or a device such as /dev/null. None has an extension."""
    file = expanded(path)
    with suppress(OSError):
        return is_standard_output(path) or file.is_char_device() or file.is_fifo()
    return False


def csv_encoding(path: FilePath) -> str:
    """Without a byte-order mark, Excel reads a file as the local code page. A pipe needs none."""
    return "utf-8" if is_stream(path) else "utf-8-sig"


def read_file(path: FilePath) -> File:
    # The name goes into figures and JSON, so bytes of it that are not UTF-8 are spelt out.
    name = os.fspath(path).encode(errors="backslashreplace").decode()
    try:
        if name == STANDARD_STREAM:
            name = "standard input"
            if sys.stdin is None:
                raise OSError(errno.EBADF, "it is closed")
            content = sys.stdin.buffer.read()
        elif expanded(path).is_dir():
            if parts := tuple(_parquet_parts(expanded(path))):
                return File(name, b"", parts)
            raise TreevizError(f"{name} is a folder, not a file.")
        else:
            content = expanded(path).read_bytes()
    except FileNotFoundError:
        raise TreevizError(f"there is no file {name}.{_similar_file(expanded(path))}") from None
    except OSError as error:
        raise TreevizError(f"cannot read {name}: {error.strerror}.") from None
    return File(name, _unpacked(name, content) if content.startswith(b"\x1f\x8b") else content)


def _parquet_parts(folder: Path) -> Iterator[File]:
    for path in sorted(folder.rglob("*.parquet")):
        inner = path.relative_to(folder)
        # Spark keeps its bookkeeping and unfinished parts under such names.
        if path.is_file() and not any(name.startswith(("_", ".")) for name in inner.parts):
            yield File(inner.as_posix(), path.read_bytes())


def _similar_file(path: Path) -> str:
    with suppress(OSError):
        names = [file.name for file in path.parent.iterdir() if file.name.endswith(path.suffix)]
        if (hint := suggestion(path.name, names)).endswith("?"):
            return f" {hint}"
    return ""


def _unpacked(name: str, packed: bytes) -> bytes:
    import gzip

    unpacked = BytesIO()
    try:
        with gzip.open(BytesIO(packed)) as stream:
            while unpacked.write(stream.read(1 << 24)):
                if unpacked.tell() > MAX_UNPACKED_BYTES:
                    raise TreevizError(f"{name} unpacks to over 2 GiB. Unpack it first.")
    except (OSError, EOFError, zlib.error):
        raise TreevizError(f"{name} is a damaged gzip file.") from None
    return unpacked.getvalue()


def write_files(contents: Mapping[FilePath, bytes], to_remove: Iterable[FilePath] = ()) -> None:
    """Write each file under a spare name, and rename them only when all are written."""
    finals = {path: _real(path) for path in contents if not is_stream(path)}
    # Windows refuses to replace a file that is being read, and by then others may be in.
    with ExitStack() as spares, ExitStack() as undo:

        def set_aside(file: Path) -> None:
            former = file.replace(spares.enter_context(_spare_name(file)))
            undo.callback(former.replace, file)

        drafts = {path: spares.enter_context(_spare_name(final)) for path, final in finals.items()}
        for path, final in finals.items():
            with _writing(path):
                _write_draft(drafts[path], final, contents[path])
        for path in (path for path in contents if path not in finals):
            _write_stream(path, contents[path])
        for path in to_remove:
            with _writing(path, "remove"):
                set_aside(expanded(path))
        for path, final in finals.items():
            with _writing(path):
                if not final.exists():
                    undo.callback(final.unlink, missing_ok=True)
                elif len(finals) > 1:
                    set_aside(final)
                drafts[path].replace(final)
        undo.pop_all()


def _real(path: FilePath) -> Path:
    return Path(os.path.realpath(expanded(path)))


@contextmanager
def _spare_name(final: Path) -> Iterator[Path]:
    """A spare name is lent in the same folder. Whatever has that name at the end is removed."""
    spare = final.parent / f".treeviz-{os.urandom(6).hex()}.tmp"
    try:
        yield spare
    finally:
        with suppress(OSError):
            spare.unlink()


@contextmanager
def _writing(path: FilePath, verb: str = "write") -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = _CAUSES.get(type(error), error.strerror)
        raise TreevizError(f"cannot {verb} {path}: {cause}.") from None


def _write_stream(path: FilePath, content: bytes) -> None:
    if is_standard_output(path):
        with standard_output() as stream:
            # A notebook's standard output takes only text.
            takes_bytes = hasattr(stream, "buffer")
            if content.startswith(_BINARY_SIGNATURES) and (is_terminal(stream) or not takes_bytes):
                raise TreevizError("a terminal cannot show this format. Name a file with -o.")
            if takes_bytes:
                stream.flush()
                stream.buffer.write(content)
            else:
                stream.write(content.decode("utf-8-sig"))
    else:
        with _writing(path):
            expanded(path).write_bytes(content)


def _write_draft(draft: Path, final: Path, content: bytes) -> None:
    draft.write_bytes(content)
    if final.exists():
        if not final.is_file():
            raise OSError(errno.EINVAL, "it is a folder, not a file")
        # Opening proves that the file is neither read-only nor held by Excel.
        final.open("ab").close()
        shutil.copymode(final, draft)


@contextmanager
def standard_output() -> Iterator[TextIO]:
    """A reader that stops early, as `head` does, has all that it wants, so that is no failure."""
    if sys.stdout is None:
        raise TreevizError("cannot write to standard output: it is closed.")
    try:
        yield sys.stdout
        sys.stdout.flush()
    except OSError as error:
        closed_pipe = (errno.EPIPE, errno.EINVAL) if sys.platform == "win32" else (errno.EPIPE,)
        if error.errno not in closed_pipe:
            raise TreevizError(f"cannot write to standard output: {error.strerror}.") from None


def is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty()
