"""The text of a file or of pasted cells, in pieces, so that a long read can report progress and be cancelled."""

import codecs
from collections.abc import Iterator
from pathlib import Path

import charset_normalizer
import numpy as np

from ...base.problems import InputError
from ...base.progress import Progress
from .limits import MAX_CELLS, check_bytes, check_shape
from .separators import MARKS

BLOCK_SIZE = 1 << 20


class NotTextError(InputError):
    """The bytes are not text, so no option could mend the reading."""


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


def decoded(path: Path, progress: Progress) -> Iterator[str]:
    encoding, size = _encoding(path.read_bytes()), path.stat().st_size
    with path.open("rb") as file:
        for text in codecs.iterdecode(iter(lambda: file.read(BLOCK_SIZE), b""), encoding):
            yield text
            progress(file.tell() / max(size, file.tell()))


def _encoding(raw: bytes) -> str:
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
        raise NotTextError(
            "The file is not a table in UTF-8, UTF-16 or Windows-1252 text. Save it as CSV (UTF-8) or as xlsx."
        )
    return match.encoding


def pieces_of(text: str, progress: Progress) -> Iterator[str]:
    check_bytes(len(text))
    for start in range(0, len(text), BLOCK_SIZE):
        progress(start / len(text))
        yield text[start : start + BLOCK_SIZE].encode(errors="replace").decode()
