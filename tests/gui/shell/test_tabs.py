import docx
import pytest

from engine.io.save.project_file import load_project


@pytest.fixture
def two(user):
    """The cars by a parabola, and in the open tab by a spline."""
    user.press("Ctrl+Shift+T")
    user.choose(user.bench.model.family, "Cubic spline")
    return user


def family(user):
    return user.analysis.project.recipe.family.tag()


def test_each_tab_keeps_its_model_and_all_share_the_rows(two):
    bar = two.window.tabs.bar
    assert [bar.tabText(at).split(": ")[1] for at in range(bar.count())] == ["Polynomial", "Cubic spline"]
    two.document.select(two.analysis.study.split.training_rows[:2])
    two.press("Del")
    two.click(bar, bar.tabRect(0).center())
    assert (family(two), two.analysis.study.usable.used_count) == ("polynomial", 390)
    two.press("Ctrl+Tab")
    assert family(two) == "spline"


def test_a_closed_tab_comes_back_with_undo(two):
    two.press("Ctrl+W")
    assert family(two) == "polynomial" and not two.window.tabs.bar.isVisible()
    two.press("Ctrl+Z")
    assert (family(two), two.window.tabs.bar.count()) == ("spline", 2)


def test_looks_in_one_tab_count_in_the_other(two):
    two.press("Ctrl+T")
    two.press("Ctrl+Tab")
    assert two.analysis.assessment is None
    two.press("Ctrl+T")
    assert two.document.look_count == 2


def test_tabs_are_saved(two):
    two.chosen_file = two.folder / "cars.foldlab"
    two.press("Ctrl+S")
    loaded = load_project(two.chosen_file)[0]
    assert (loaded.tab, loaded.recipe, loaded.other_tabs[0].recipe.family.tag()) == (
        1,
        two.document.project.recipe,
        "polynomial",
    )


def test_a_report_has_the_title_tabs_and_sections_that_were_chosen(two):
    two.chosen_file = two.folder / "cars.docx"
    two.press("Ctrl+E")
    dialog = two.window.menus.export.report_dialog
    two.type(dialog.title, "Two ways", finish=False)
    two.click(dialog.analyses[0])
    for box in (box for key, box in dialog.sections.items() if box.isVisible() and key != "answer"):
        two.click(box)
    assert "The method" not in dialog.preview.toPlainText()
    two.click(dialog.save_button)
    headings = [
        each.text for each in docx.Document(two.chosen_file).paragraphs if each.style.name[:4] in ("Titl", "Head")
    ]
    assert headings == [
        "Two ways",
        two.window.tabs.bar.tabText(0),
        "The answer",
        two.window.tabs.bar.tabText(1),
        "The answer",
    ]
