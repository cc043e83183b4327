"""Build the download for this system into dist/, and smoke-test it: python3 .ci/bundle/build.py

It works in an environment of its own, so that no test library is packed. With --here it uses the one that runs it.
"""

import platform
import shutil
import subprocess
import sys
import venv
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
WORK, DIST = ROOT / "build" / "bundle", ROOT / "dist"
# Newer Qt needs a newer macOS or Linux, but no newer Windows.
TOOLS = ["pyinstaller>=6.11", "PySide6-Essentials==6.8.*; sys_platform != 'win32'"]
MOST_BYTES = 130_000_000
SYSTEM, FORMAT, TOP = {
    "linux": ("linux", "xztar", "Foldlab"),
    "win32": ("windows", "zip", "Foldlab"),
    "darwin": ("macos", "gztar", "Foldlab.app"),  # a tar keeps the app's links
}[sys.platform]


def run(*command: object) -> None:
    subprocess.run([str(word) for word in command], check=True)


def prepared_python() -> Path:
    folder = WORK / "env"
    venv.create(folder, clear=True, with_pip=True, symlinks=sys.platform != "win32")
    python = folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    wheels = []
    if sys.platform == "darwin":  # pip would take the numpy and scipy that need the builder's own macOS
        oldest = f"macosx_12_3_{platform.machine()}"
        run(python, "-m", "pip", "wheel", "-q", "--no-deps", "-w", WORK / "wheels", ROOT)
        wanted = ["--platform", oldest, "--only-binary=:all:", *(WORK / "wheels").glob("foldlab*"), *TOOLS]
        run(python, "-m", "pip", "download", "-q", "-d", WORK / "wheels", *wanted)
        wheels = ["--no-index", "--find-links", WORK / "wheels"]
    run(python, "-m", "pip", "install", "-q", "--no-compile", *wheels, "foldlab" if wheels else ROOT, *TOOLS)
    return python


def build() -> None:
    sys.path.append(str(ROOT))
    from smoke import smoke_test

    frozen = WORK / "frozen"
    places = ["--workpath", WORK / "work", "--distpath", frozen]
    run(sys.executable, "-m", "PyInstaller", "--noconfirm", "--log-level=WARN", *places, HERE / "foldlab.spec")
    # The tour shares the bundle's code and libraries, and is no part of the download.
    (tour,) = [path for path in (frozen / TOP).rglob("foldlab-tour*") if not path.is_symlink()]
    place, tour = tour.relative_to(frozen), tour.replace(WORK / tour.name)
    if dangling := [path for path in (frozen / TOP).rglob("*") if not path.exists()]:
        sys.exit(f"These links lead nowhere: {dangling}")
    if sys.platform == "darwin":
        run("codesign", "--force", "--deep", "--sign", "-", frozen / TOP)
    name = f"Foldlab-{SYSTEM}-{platform.machine().lower()}"
    download = Path(shutil.make_archive(str(DIST / name), FORMAT, frozen, TOP))
    print(f"{download.name}: {download.stat().st_size / 1e6:.0f} MB", flush=True)
    smoke_test(download, tour, place, WORK / "smoke")
    if download.stat().st_size > MOST_BYTES:
        sys.exit(f"The download is over {MOST_BYTES / 1e6:.0f} MB.")


if sys.argv[1:] == ["--here"]:
    build()
else:
    shutil.rmtree(WORK, ignore_errors=True)
    run(prepared_python(), __file__, "--here")
