"""Print each dependency pinned to the oldest version that pyproject.toml allows, as constraints for pip."""

import re
import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).resolve().parents[1] / "pyproject.toml").read_text(encoding="utf-8"))["project"]
for requirement in project["dependencies"]:
    name, floor = re.match(r"([\w.-]+)(?:\[.*\])?>=([0-9.]+)", requirement).groups()
    print(f"{name}=={floor}")
