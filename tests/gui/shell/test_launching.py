"""The real entry point, in a process of its own."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from gui.shell import desktop
from resources import LESSONS

ROOT = Path(__file__).parents[3]
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it uses XDG folders and a stand-in for zenity")

OPEN_EVENT = """
import sys, main
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

def run(application):
    (window,) = [widget for widget in QApplication.topLevelWidgets() if widget.isVisible()]
    for name in FILES:
        QApplication.sendEvent(application, QFileOpenEvent(name))
        while window.busy:
            QApplication.processEvents()
    print(window.document.project.source.name, window.classroom.stage is not None)
    return 0 if window.close() else 1

QApplication.exec = run
sys.exit(main.main())
"""


@pytest.fixture
def launch(tmp_path):
    dialog = tmp_path / "zenity"
    dialog.write_text(f'#!/bin/sh\nprintf "%s\\n" "$@" > "{tmp_path}/shown"\n')
    dialog.chmod(0o755)
    homes = dict.fromkeys(["XDG_STATE_HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "PATH"], str(tmp_path))

    def launch(script, **settings):
        environment = os.environ | homes | settings
        return subprocess.run([sys.executable, "-c", script], cwd=ROOT, env=environment, capture_output=True, text=True)

    return launch


@pytest.mark.parametrize(
    ("before", "settings", "cause"),
    [
        ("sys.modules['PySide6'] = sys.stdout = sys.stderr = None", {}, "PySide6"),
        ("pass", {"QT_QPA_PLATFORM": "absent"}, 'platform plugin "absent"'),
    ],
)
def test_a_failure_at_start_up_is_shown_and_logged(launch, tmp_path, before, settings, cause):
    assert launch(f"import sys, main; {before}; sys.exit(main.main())", **settings).returncode == 1
    (log,) = tmp_path.rglob("foldlab.log")
    shown = (tmp_path / "shown").read_text()
    assert cause in log.read_text() and cause in shown and str(log) in shown


def test_the_systems_open_event_opens_a_table_or_a_lesson_even_with_nowhere_to_log(launch, tmp_path):
    (tmp_path / "mine.csv").write_text("x,y\n" + "".join(f"{x},{x * x % 7}\n" for x in range(20)))
    files = [str(tmp_path / "mine.csv"), str(min(LESSONS.glob("*.lesson")))]
    done = launch(f"FILES = {files}" + OPEN_EVENT, XDG_STATE_HOME=files[0])
    assert (done.returncode, done.stdout.split()) == (0, ["mine.csv", "True"]), done.stderr


def test_registering_names_the_launcher_and_can_be_undone(tmp_path, monkeypatch):
    programs, data = tmp_path / 'my "$apps" 100%', tmp_path / "data"
    programs.mkdir()
    monkeypatch.setenv("XDG_DATA_HOME", str(data))
    monkeypatch.setattr(sys, "argv", [str(programs / "foldlab")])
    monkeypatch.setattr(shutil, "which", lambda _: None)
    with pytest.raises(desktop.InputError, match="no launcher"):
        desktop.register()
    (programs / "foldlab-window").touch()
    desktop.register()
    entry = (data / "applications/foldlab.desktop").read_text()
    assert rf'Exec="{tmp_path}/my \\"\\$apps\\" 100%%/foldlab-window" %f' in entry
    assert '<glob pattern="*.lesson"/>' in (data / "mime/packages/foldlab.xml").read_text()
    desktop.register(remove=True)
    assert not [path for path in data.rglob("*") if path.is_file()]


def test_the_window_starts_without_the_heavy_libraries(launch):
    heavy = {"polars", "scipy", "jinja2", "docx", "xlsxwriter", "pyreadstat"}
    done = launch(f"import sys, gui.shell.application; print(sorted({heavy} & sys.modules.keys()))")
    assert done.stdout.strip() == "[]", done.stderr
