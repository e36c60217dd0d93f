"""Files on disk, in a zip or compressed, all opened the same way, and the limits on their size."""

import bz2
import csv
import gzip
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, cast

from digit_recognizer.errors import InputError

File = Path | zipfile.Path

MAX_IMAGES = 2_000_000
MAX_BYTES = 4 * 2**30  # once unpacked

_UNPACKERS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
# zipfile raises RuntimeError for a password or an unknown method, and ValueError for a bad offset.
_DAMAGE = (
    EOFError,
    zlib.error,
    lzma.LZMAError,
    zipfile.BadZipFile,
    RuntimeError,
    ValueError,
    csv.Error,
)


@contextmanager
def reading(file: File) -> Iterator[None]:
    """Turn a missing, locked or damaged file into a message that names it."""
    try:
        yield
    except (OSError, *_DAMAGE) as error:
        if reason := getattr(error, "strerror", None):
            raise InputError(f"Cannot read {file}: {reason}.") from error
        raise InputError(f"{file} is damaged or cut short: {error}") from error


@contextmanager
def opened(file: File) -> Iterator[IO[bytes]]:
    """The file's bytes, unpacked if they are compressed."""
    with reading(file), cast(IO[bytes], file.open("rb")) as stream:
        limit_bytes(file, file.stat().st_size if isinstance(file, Path) else 0)
        start = stream.read(8)
        stream.seek(0)
        unpack = next((each for mark, each in _UNPACKERS.items() if start.startswith(mark)), None)
        yield unpack(stream) if unpack else stream


def enter(file: File) -> File:
    """A zip or npz archive as a folder. Anything else comes back as it is."""
    with reading(file):
        if not (isinstance(file, Path) and file.is_file()):
            return file
        with file.open("rb") as stream:
            if stream.read(4) not in (b"PK\x03\x04", b"PK\x05\x06"):
                return file
        archive = zipfile.ZipFile(file)
        limit_bytes(file, sum(member.file_size for member in archive.infolist()))
        if "[Content_Types].xml" in archive.namelist():
            raise InputError(f"{file} is an Office document. Save the table as CSV.")
        return zipfile.Path(archive)


def contents(folder: File) -> list[File]:
    """What a folder holds, by name, without what operating systems hide in it."""
    with reading(folder):
        found: list[File] = list(folder.iterdir())
    found.sort(key=lambda file: file.name)
    hidden = (".", "__MACOSX", "Thumbs.db", "desktop.ini")
    return [file for file in found if file.name and not file.name.startswith(hidden)]


def siblings(file: File) -> list[File]:
    return [each for each in contents(cast(File, file.parent)) if each.name != file.name]


def limit_bytes(file: File, count: int) -> None:
    if count > MAX_BYTES:
        raise InputError(f"{file} is too large: the limit is {MAX_BYTES // 2**30} GB, unpacked.")


def limit_images(file: File, count: int) -> None:
    if count > MAX_IMAGES:
        raise InputError(f"{file} is too large: the limit is {MAX_IMAGES:,} images.")
