"""A download leaves out most of scipy, and an import inside a function would fail only when a user reached it."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_download_holds_every_part_of_scipy_that_is_imported():
    lines = [line for line in (ROOT / ".ci/bundle/foldlab.spec").read_text("utf-8").splitlines() if "scipy.{" in line]
    left_out = set(re.findall(r'"(\w+)"', " ".join(lines)))
    sources = (text for path in (ROOT / "engine").rglob("*.py") if "scipy" in (text := path.read_text("utf-8")))
    imports = (node for text in sources for node in ast.walk(ast.parse(text)) if isinstance(node, ast.ImportFrom))
    names = [f"{node.module}.{alias.name}".split(".") for node in imports for alias in node.names]
    used = {name[1] for name in names if name[0] == "scipy"}
    assert "linalg" in used and "stats" in left_out and not used & left_out
