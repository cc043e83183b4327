"""Making one's own lesson."""

import numpy as np
from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QMessageBox

from engine.data.table import Table
from engine.project.project import new_project
from engine.teaching.lessons.lesson import Ask, Beat, Line
from engine.teaching.lessons.lesson_file import load_lesson, save_lesson
from tests.gui.classroom.audience import assert_whole, said, start


def add_step(user, caption=None):
    user.pick(user.window.classroom.menu, "Add this view")
    editor = user.window.classroom.editor
    if caption is not None:
        user.type(editor.form.beats.texts["caption"], caption, finish=False)
    return editor


def tick(user, ticks, name):
    item = ticks.item_for(name)
    item.setCheckState(Qt.CheckState.Unchecked if item.checkState() == Qt.CheckState.Checked else Qt.CheckState.Checked)
    user.wait()


def test_a_lesson_is_written_reordered_saved_and_played_elsewhere(launch, tmp_path):
    teacher = launch()
    teacher.document.show_complexity(1)
    teacher.wait()
    editor = add_step(teacher, "Degree {{degree}} of ")
    teacher.choose(editor.form.beats.facts, "The name of y")
    teacher.document.show_complexity(4)
    teacher.document.show_fold(2)
    teacher.bench.fit_plot.show_overlays(residuals=True)
    teacher.wait()
    errors = teacher.analysis.study.sweep.cv_mse
    add_step(teacher, "Degree {{degree}}, fold {{fold}}.")
    tick(teacher, editor.form.arranging.views, "errors")
    teacher.click(editor.buttons["Up"])
    teacher.chosen_file = tmp_path / "cars"
    teacher.click(editor.buttons["Save…"])
    assert teacher.sees("Saved as cars.lesson", editor) and not editor.unsaved
    teacher.click(editor.buttons["Close"])

    pupil = launch(new_project(Table.of_numbers({"a": np.arange(5.0), "b": np.arange(5.0)}), "Other", "b", ("a",)))
    pupil.open(tmp_path / "cars.lesson")
    stage = pupil.window.classroom.stage
    assert said(stage) == "Degree 4, fold 3."
    assert stage.player.step.views == ("fit", "folds") and stage.views.shown[0].overlays.residuals
    assert np.array_equal(stage.player.document.analysis.study.sweep.cv_mse, errors)
    pupil.press("PgDown")
    assert said(stage) == "Degree 1 of mpg"
    assert_whole(stage)


def test_captions_titles_and_column_names_stay_text(launch):
    x, y = "<h1>a&b", r"<img src=x>\({{rows}}\)"
    user = launch(new_project(Table.of_numbers({x: np.arange(9.0), y: np.arange(9.0) ** 2}), "<b>data", y, (x,)))
    editor = add_step(user, "<b>p<0.05</b> costs $5, or $6: {{y}}")
    tick(user, editor.form.arranging.views, "equation")
    user.click(editor.buttons["Play"])
    stage = user.window.classroom.stage
    assert stage.caption.paragraphs[0].text == f"<b>p<0.05</b> costs $5, or $6: {y}"
    assert stage.header.titles.step == f"{y} against {x}"
    assert "<img" not in stage.views.shown[-1].text() and "&lt;img" in stage.views.shown[-1].text()


def test_a_mistake_in_a_caption_is_pointed_out_and_a_removed_step_comes_back(user):
    editor = add_step(user, "{{rowz}}")
    assert user.sees("no fact called “rowz”", editor)
    user.click(editor.buttons["Remove"])
    assert not editor.lesson.steps and not editor.buttons["Save…"].isEnabled()
    user.click(editor.buttons["Undo"])
    assert editor.lesson.steps[0].caption == "{{rowz}}"


def test_unsaved_steps_are_asked_about_and_a_failed_save_keeps_them(user, tmp_path):
    classroom, answers = user.window.classroom, QMessageBox.StandardButton
    assert classroom.may_close() and not user.questions
    editor = add_step(user)
    user.answer = answers.Cancel
    assert not user.window.close()
    user.answer, user.chosen_file = answers.Save, tmp_path / "absent" / "mine.lesson"
    assert not classroom.may_close() and user.sees("could not be written", editor)
    user.chosen_file = tmp_path / "mine.lesson"
    assert classroom.may_close()
    user.click(editor.buttons["New"])
    user.click(editor.buttons["Open…"])
    assert len(editor.lesson.steps) == len(load_lesson(user.chosen_file).steps) == 1


def test_a_look_at_the_test_rows_in_a_preview_is_counted(user):
    editor = add_step(user)
    user.click(editor.buttons["Play"])
    assert not editor.isVisible()
    user.press("T")
    assert user.document.look_count == 1 and user.window.isWindowModified()  # at once, in case the user quits here
    user.press("Esc")
    assert user.analysis.assessment is None and editor.isVisible()


def test_a_saved_lesson_on_the_users_own_rows_counts_its_looks_and_shuffles(user, tmp_path):
    save_lesson(tmp_path / "mine.lesson", add_step(user).lesson)
    stage = start(user, tmp_path / "mine.lesson")
    for keys in ("T", "Down", "T"):
        user.press(keys)
    assert user.document.look_count == 2 and user.sees("2 models have been scored", stage)
    assert not user.document.looks.was_redealt(user.document.project)
    user.press("N")
    assert user.document.looks.was_redealt(user.document.project)


def test_a_built_in_step_can_be_borrowed_as_it_stands(user):
    stage = start(user, "overfitting", 2)
    user.press("N")
    user.press("Down")
    caption = said(stage)
    editor = add_step(user)
    user.click(editor.buttons["Play"])
    assert said(user.window.classroom.stage) == caption


def test_a_step_keeps_the_zoom_and_the_open_tab_or_says_that_it_cannot(user):
    user.bench.fit_plot.zoom(2)
    spans = user.bench.fit_plot.spans
    user.go("explain").open_view("residuals")
    editor = add_step(user)
    assert editor.lesson.steps[0].views == ("fit", "residuals")
    np.testing.assert_allclose(editor.preview.views.shown[0].spans, spans)
    user.window.pages.explain.open_view("shuffles")
    assert user.sees("cannot show that page", add_step(user))


def test_a_step_is_changed_in_the_preview_or_replaced_and_keeps_its_words(user):
    editor = add_step(user, "Degree {{degree}}")
    editor.preview.player.turn("degree", 7)
    user.wait()
    user.click(editor.buttons["Keep as shown"])
    assert said(editor.preview) == "Degree 7"
    user.document.show_complexity(4)
    user.click(editor.buttons["Replace with the window"])
    assert said(editor.preview) == "Degree 4"
    user.click(editor.buttons["Undo"])
    assert said(editor.preview) == "Degree 7"


def test_a_fact_that_the_data_lacks_is_not_offered_and_the_file_says_what_it_holds(user):
    editor = add_step(user, "{{true_mse}}")
    assert editor.form.beats.facts.findText("true_mse") < 0 < editor.form.beats.facts.findText("cv_mse")
    assert user.sees("no value for “true_mse”", editor) and user.sees("all 392 rows of “Car fuel economy”", editor)


def test_the_form_makes_marked_questions_and_derivations(user):
    editor = add_step(user)
    form, question = editor.form, editor.form.question
    form.setCurrentWidget(question)
    user.type(question.lines["question"], "Which?", finish=False)
    form.about.texts["derivation"].setPlainText("a &= b | Because.")
    user.choose(question.kind, "A choice")
    assert user.sees("the number of an option", editor)
    question.texts["options"].setPlainText("this\nthat")
    tick(user, question.reveals, "validation_error")
    editor.preview.player.turn("degree", 5)
    user.wait()
    user.click(editor.buttons["Keep as shown"])
    step = editor.lesson.steps[0]
    wanted = Ask("choice", "1", options=("this", "that"), reveals=("validation_error",), at={"degree": 5})
    assert replace(step.ask, id="") == wanted
    assert step.derivation == (Line("a &= b", "Because."),) and "validation_error" not in step.show
    assert editor.problems.text() == "" and editor.preview.answer_bar.isVisible()


def test_a_beat_is_added_and_keeps_what_was_moved_in_the_preview(user):
    editor = add_step(user, "First.")
    beats = editor.form.beats
    user.click(beats.add_button)
    user.type(beats.texts["caption"], "Now degree {{degree}}.", finish=False)
    editor.preview.player.turn("degree", 7)
    user.wait()
    user.click(editor.buttons["Keep as shown"])
    tick(user, beats.drawn, "residuals")
    assert editor.lesson.steps[0].beats == (Beat("Now degree {{degree}}.", show=("residuals",), set={"degree": 7}),)
    user.click(editor.buttons["Play"])
    user.press("PgDown")
    assert said(user.window.classroom.stage) == "Now degree 7."


def test_a_playlist_is_made_of_templates_a_picture_and_steps_from_any_lesson(user, tmp_path):
    user.pick(user.window.classroom.menu, "Edit my lesson")
    editor, picture = user.window.classroom.editor, QImage(40, 20, QImage.Format.Format_RGB32)
    picture.fill("red")
    user.chosen_file = tmp_path / "mine.jpg"
    picture.save(str(user.chosen_file))
    for tile in editor.gallery.tiles.values():
        user.click(tile)
        assert editor.problems.text() == "", tile.accessibleName()
        user.click(editor.buttons["Add…"])
    user.choose(editor.gallery.source, "Maximum likelihood")
    user.click(editor.gallery.add_button)
    user.chosen_file = tmp_path / "playlist.lesson"
    user.click(editor.buttons["Save…"])
    user.click(editor.buttons["Close"])
    stage = start(user, user.chosen_file, 2)
    assert len(stage.player.lesson.steps) == len(editor.gallery.tiles) + 9
    assert (
        stage.grab().toImage().pixelColor(stage.rect().center()).red()
        > 250
        > stage.grab().toImage().pixelColor(stage.rect().center()).blue()
    )


def test_an_unsaved_lesson_is_offered_back_after_a_crash(launch):
    first = launch()
    editor = add_step(first, "Keep me")
    editor.keeper.keep_now()
    first.wait()
    editor.keeper.shelf.release()  # as when its process has gone
    second = launch()
    second.window.offer_recovery()
    second.click(second.window.recovery_offer.buttons["Recover it"])
    recovered = second.window.classroom.editor
    assert recovered.lesson.steps[0].caption == "Keep me" and recovered.unsaved
