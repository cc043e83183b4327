import builtins
import gc
import os

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
if "WINDIR" in os.environ:  # offscreen, Qt does not look for Windows' fonts
    os.environ.setdefault("QT_QPA_FONTDIR", os.environ["WINDIR"] + "\\Fonts")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as in the program; on a busy machine, more are far slower
os.environ.setdefault("POLARS_MAX_THREADS", "1")  # the tables are small, and each core has a worker already
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or every program that a test starts would compile the source again

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


def pytest_sessionstart():
    """As in the program: PySide's import hook would read the source of every library."""
    builtins.__import__ = getattr(builtins, "__orig_import__", builtins.__import__)


def pytest_collection_finish():
    """The libraries that tests compare with are large, and the collector would walk them again and again."""
    gc.freeze()


@pytest.fixture
def few_trees():
    """For the tests that walk every family: ten trees take every path that two hundred do."""
    from engine.models import remembered
    from engine.models.trees.family import COUNTS

    real, COUNTS[:] = COUNTS.copy(), range(0, 2 * len(COUNTS), 2)
    remembered.forget()
    yield
    COUNTS[:] = real
    remembered.forget()
