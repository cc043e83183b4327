"""pyreadstat in a process of its own. Some damaged files crash it, and must not take unsaved work with them."""

import pickle
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...base.problems import InputError
from ...base.progress import Progress
from .limits import check_shape

# The cells of each column, each column's label, and the labels of its values.
Contents = tuple[dict[str, list[Any]], list[str | None], dict[str, dict[Any, str]]]
_ROOT = Path(__file__).parents[3]
_SECONDS_BETWEEN_REPORTS = 0.05


def contents_of(path: Path, is_stata: bool, encoding: str | None, progress: Progress) -> Contents:
    """Raises ValueError where the file is damaged."""
    # A download is no interpreter: there, main() answers to this command.
    entry = ["--readstat"] if getattr(sys, "frozen", False) else ["-m", "engine.io.read.readstat_process"]
    command = [sys.executable, *entry, "dta" if is_stata else "sav", encoding or ""]
    with (
        path.open("rb") as file,
        subprocess.Popen(command, stdin=file, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, cwd=_ROOT) as child,
    ):
        try:
            answer = None
            while answer is None:
                progress(0)
                with suppress(subprocess.TimeoutExpired):
                    answer = child.communicate(timeout=_SECONDS_BETWEEN_REPORTS)[0]
        finally:
            child.kill()
    if child.returncode:
        raise ValueError
    outcome, found = pickle.loads(answer)
    if outcome != "read":
        raise (InputError if outcome == "too large" else ValueError)(found)
    contents: Contents = found
    return contents


def serve(suffix: str, encoding: str) -> int:
    """Read the file on standard input, and answer on standard output."""
    answer: tuple[str, Contents | str]
    try:
        import pyreadstat

        read: Any = pyreadstat.read_dta if suffix == "dta" else pyreadstat.read_sav
        file, options = sys.stdin.buffer, {"output_format": "dict", "encoding": encoding or None}
        _, about = read(file, metadataonly=True, **options)
        check_shape(about.number_rows or 0, about.number_columns)
        file.seek(0)
        cells, about = read(file, **options)
        answer = "read", (cells, about.column_labels, about.variable_value_labels)
    except Exception as error:
        answer = "too large" if isinstance(error, InputError) else "damaged", str(error)
    pickle.dump(answer, sys.stdout.buffer)
    sys.stdout.flush()
    return 0


if __name__ == "__main__":
    sys.exit(serve(*sys.argv[1:]))
