def test_a_lesson_starts_by_keyboard_and_its_progress_outlasts_the_window(launch):
    first = launch()
    first.press("Ctrl+6")
    first.window.pages.learn.tiles["k-fold"].setFocus()
    for keys in ("Return", "PgDown", "PgDown", "PgDown", "PgUp"):
        first.press(keys)
    assert first.window.classroom.stage.player.lesson.title == "k-fold cross-validation"
    first.press("Esc")
    assert first.window.pages.learn.tiles["k-fold"].progress == 2 / 5
    first.window.close()
    tiles = launch().go("learn").tiles
    assert {name: tile.progress for name, tile in tiles.items() if tile.progress} == {"k-fold": 2 / 5}


def test_your_own_lesson_is_a_click_away(user):
    user.click(user.go("learn").tiles["own"])
    assert user.window.classroom.editor.isVisible()
