"""What the bundle holds. `build.py` runs it."""

import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files

HERE = Path(SPECPATH)
ROOT, WORK = HERE.parents[1], Path(workpath)
sys.path[:0] = [str(ROOT), str(HERE)]

from contents import needed
from engine import __version__
from engine.io.read.formats import SUFFIXES
from gui.shell.desktop import FILE_KINDS, icon_image
from notices import write_notices

WINDOWS, MAC = sys.platform == "win32", sys.platform == "darwin"
UNUSED_MODULES = [
    *("_polars_runtime_32", "tkinter", "ssl", "_ssl", "sqlite3", "readline", "curses", "setuptools", "pip", "foldlab"),
    *(f"PySide6.{name}" for name in ("QtNetwork", "QtDBus", "QtTest", "QtUiTools", "QtPrintSupport")),
    *(f"scipy.{name}" for name in ("stats", "signal", "ndimage", "integrate", "io", "cluster", "odr", "datasets")),
    *(f"scipy.{name}" for name in ("interpolate", "optimize", "spatial", "fft")),
]


def modules_of(*folders):
    """All of them, since some are imported by name."""
    paths = (path.relative_to(ROOT).with_suffix("") for folder in folders for path in (ROOT / folder).rglob("*.py"))
    return [".".join(path.parts).removesuffix(".__init__") for path in paths]


def data_of(*folders):
    paths = (path for folder in folders for path in (ROOT / folder).rglob("*") if path.is_file())
    return [(str(path), str(path.parent.relative_to(ROOT))) for path in paths if path.suffix not in (".py", ".pyc")]


found = Analysis(
    [str(ROOT / "main.py"), str(HERE / "tour.py")],
    pathex=[str(ROOT)],
    hiddenimports=[*modules_of("engine", "gui"), "ziamath.fonts", "ziafont.fonts"],
    datas=[
        *data_of("resources", "engine"),
        *(pair for package in ("ziamath", "ziafont", "latex2mathml") for pair in collect_data_files(package)),
    ],
    excludes=UNUSED_MODULES,
    noarchive=WINDOWS,  # or each of its two programs would hold a copy of all the code
)
files = needed(found.binaries + found.datas)

icon = str(WORK / ("foldlab.icns" if MAC else "foldlab.ico"))
assert icon_image(512 if MAC else 256).save(icon)
code = PYZ(found.pure)


def program(name, script, console):
    scripts = [entry for entry in found.scripts if entry[0] == script or entry[0] not in ("main", "tour")]
    looks = {"icon": icon} if WINDOWS or MAC else {}
    return EXE(code, scripts, exclude_binaries=True, name=name, console=console, upx=False, **looks)


programs = [program("Foldlab" if WINDOWS or MAC else "foldlab", "main", console=not (WINDOWS or MAC))]
programs += [program("foldlab-console", "main", console=True)] if WINDOWS else []
programs += [program("foldlab-tour", "tour", console=not MAC)]
notices = WORK / "LICENCES.txt"
write_notices(notices, [source for _, source, _ in found.pure + files if source])
folder = COLLECT(*programs, files, [(notices.name, str(notices), "DATA")] * MAC, name="Foldlab", upx=False)
Path(folder.name, notices.name).write_bytes(notices.read_bytes())

if MAC:
    own = [
        {"CFBundleTypeName": f"Foldlab {kind}", "CFBundleTypeExtensions": [suffix], "CFBundleTypeRole": "Editor"}
        for suffix, kind in FILE_KINDS.items()
    ]
    tables = {"CFBundleTypeName": "Table", "CFBundleTypeExtensions": list(SUFFIXES)}
    details = {
        "CFBundleExecutable": "Foldlab",
        "CFBundleDocumentTypes": [*own, tables | {"CFBundleTypeRole": "Viewer", "LSHandlerRank": "Alternate"}],
        "LSMinimumSystemVersion": "12.3",
        "NSHighResolutionCapable": True,
    }
    BUNDLE(folder, name="Foldlab.app", icon=icon, version=__version__, bundle_identifier="app.foldlab", info_plist=details)
