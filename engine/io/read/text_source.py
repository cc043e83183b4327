"""The text of a file or of pasted cells, in pieces, so that a long read can report progress and be cancelled."""

import io
from collections.abc import Iterator
from pathlib import Path

import charset_normalizer
import numpy as np

from ...base.problems import InputError
from ...base.progress import Progress
from .limits import MAX_CELLS, check_bytes, check_shape
from .separators import MARKS
from .wording import quoted

BLOCK_SIZE = 1 << 20


class NotTextError(InputError):
    """The bytes are not text, so no option could mend the reading."""


class EncodingError(InputError):
    """The bytes may be text in an encoding that the user could name."""


def check_cell_count(path: Path, progress: Progress) -> None:
    """Count the separators in a huge file, so that it is refused before its cells fill the memory."""
    if path.stat().st_size <= MAX_CELLS:
        return
    counts = dict.fromkeys(MARKS + "\n", 0)
    with path.open("rb") as file:
        while piece := file.read(BLOCK_SIZE):
            progress(0.0)
            for mark in counts:
                counts[mark] += int(np.count_nonzero(np.frombuffer(piece, np.uint8) == ord(mark)))
            if lines := counts["\n"]:
                check_shape(lines, 1 + max(counts[mark] for mark in MARKS) // (lines + 1))


def decoded(path: Path, encoding: str, progress: Progress) -> Iterator[str]:
    size = path.stat().st_size
    try:
        with path.open("rb") as raw, io.TextIOWrapper(raw, encoding, newline="") as file:
            while text := file.read(BLOCK_SIZE):
                yield text
                progress(min(1, raw.tell() / size))
    except (LookupError, UnicodeError) as error:
        raise InputError(f"The file cannot be read as {quoted(encoding)}. Choose another encoding.") from error


def encoding_of(raw: bytes) -> str:
    check_shape(raw.count(b"\n"), 1)
    # Its test of readability takes a column of prices for noise, so these settings leave only the test of validity.
    match = charset_normalizer.from_bytes(
        raw,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        steps=1,
        chunk_size=1,
        threshold=100,
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise EncodingError(
            "The file is not a table in UTF-8, UTF-16 or Windows-1252 text. "
            "Choose its encoding, or save it as CSV (UTF-8) or as xlsx."
        )
    return match.encoding


def pieces_of(text: str, progress: Progress) -> Iterator[str]:
    check_bytes(len(text))
    for start in range(0, len(text), BLOCK_SIZE):
        progress(start / len(text))
        yield text[start : start + BLOCK_SIZE].encode(errors="replace").decode()
