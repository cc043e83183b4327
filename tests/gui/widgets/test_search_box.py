from gui.widgets.controls import search_box


def test_it_offers_to_clear_only_what_has_been_typed(qtbot):
    qtbot.addWidget(box := search_box("Search", "Type a word."))
    clear = box.actions()[-1]
    assert not clear.isVisible()
    qtbot.keyClicks(box, "ford")
    assert clear.isVisible()
    clear.trigger()
    assert not box.text() and not clear.isVisible()
