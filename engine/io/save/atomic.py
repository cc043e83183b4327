"""Writing a file so that a failure, a cancellation or a kill leaves the old one whole."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from ...base.problems import InputError

_REMEDIES = {
    errno.ENOSPC: "Free some space, or choose another disk.",
    errno.EACCES: "Close it in other programs, or choose another name or folder.",
}


@contextmanager
def atomic_write(path: str | Path) -> Iterator[BinaryIO]:
    """Write beside `path`, then rename over it."""
    target = Path(os.path.realpath(path))  # a link keeps pointing at the file
    partial = target.parent / f".foldlab-{secrets.token_hex(6)}.partial"
    try:
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            raise InputError(f"“{target.name}” is read-only, or not a file. Choose another name.")
        with partial.open("xb") as file:
            with suppress(OSError):  # there is no old file, or the disk has no permissions
                shutil.copymode(target, partial)
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    except OSError as error:
        remedy = _REMEDIES.get(error.errno or 0, "Choose another name or folder.")
        raise InputError(f"“{target.name}” could not be written: {error.strerror or error}. {remedy}") from error
    finally:
        with suppress(OSError):
            partial.unlink()


def write_bytes(path: str | Path, content: bytes) -> None:
    with atomic_write(path) as file:
        file.write(content)


def write_text(path: str | Path, text: str) -> None:
    write_bytes(path, text.encode(errors="replace"))


def check_not_source(path: Path, sources: Iterable[Path]) -> None:
    """Refuse to write over a table that was opened, under any of its names."""
    for source in sources:
        with suppress(OSError):  # one of the two does not exist
            if path.samefile(source):
                raise InputError(f"“{path.name}” is the table's source, which is never changed. Choose another name.")
