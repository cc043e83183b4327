import numpy as np
from PySide6.QtWidgets import QApplication

from engine.analysis.analyst import analyse
from engine.base.progress import unreported
from gui.pages.start.gallery import Sketch
from tests.gui.user import example

TABLE = "dose,response\n" + "".join(f"{i},{i * i + i % 3}\n" for i in range(12))


def test_every_example_opens_on_fit_set_up_for_its_job(user):
    opened = {}
    for title, tile in user.go("start").gallery.tiles.items():
        user.go("start")
        user.click(tile)
        assert user.window.pages.current == "fit"
        assert user.analysis or title == "Blank canvas"
        opened[title] = user.document.project
    assert len(opened["House prices"].inputs) > 1
    assert opened["Mauna Loa CO₂"].validation.method == opened["US employment"].validation.method == "time"


def test_a_picture_shows_the_examples_own_training_rows_only():
    project = example("auto-mpg")
    rows = analyse(project).study.split.training_rows
    np.testing.assert_array_equal(Sketch.of(project, unreported).y, project.table.column("mpg").values[rows])


def test_a_file_is_opened_and_then_listed_as_recent_work(user):
    user.chosen_file = user.write("R&D.csv", TABLE)
    user.click(user.go("start").open_button)
    user.click(user.go("start").gallery.tiles["A noisy wave"])
    (recent,) = user.go("start").recent_buttons
    assert recent.text() == "R&&D.csv"
    user.click(recent)
    assert (user.window.pages.current, user.document.project.target) == ("fit", "response")


def test_cells_are_pasted(user):
    QApplication.clipboard().setText(TABLE.replace(",", "\t"))
    user.click(user.go("start").paste_button)
    assert user.document.project.target == "response"
