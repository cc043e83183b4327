"""Write licences/Qt-parts.txt from Qt's own source, since its wheels do not say what Qt contains.

Run it when the downloads move to another Qt: python .ci/bundle/qt_notices.py QTBASE_FOLDER QTSVG_FOLDER
"""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path

MODULES = {"qtcore", "qtgui", "qtwidgets", "qtopengl", "qtdbus", "qtsvg"}


def notices(source: Path) -> Iterator[str]:
    for path in sorted(source.glob("src/**/qt_attribution.json")):
        parts = json.loads(path.read_text(encoding="utf-8"), strict=False)
        for part in _listed(parts):
            if part["QDocModule"] not in MODULES or part["Id"].startswith("android"):
                continue
            files = [path.parent / name for name in _listed(part.get("LicenseFiles") or part.get("LicenseFile", []))]
            standard = [source / "LICENSES" / f"{name}.txt" for name in re.split(" AND | OR ", part["LicenseId"])]
            owners = [path.parent / name for name in _listed(part.get("CopyrightFile", []))]
            texts = [file.read_text(encoding="utf-8", errors="replace") for file in [*owners, *(files or standard)]]
            lines = [f"--- {part['Name']} ({part['LicenseId']})", "\n".join(_listed(part.get("Copyright", []))), *texts]
            yield "\n\n".join(line.strip() for line in lines if line)


def _listed(value: object) -> list:
    return value if isinstance(value, list) else [value]


found = [notice for folder in sys.argv[1:] for notice in notices(Path(folder))]
(Path(__file__).parent / "licences" / "Qt-parts.txt").write_text("\n\n\n".join(found) + "\n", "utf-8")
