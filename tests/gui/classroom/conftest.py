import pytest


@pytest.fixture(autouse=True)
def prompt_captions(monkeypatch):
    """Otherwise every key press waits out the delays that spare needless drawing."""
    monkeypatch.setattr("gui.classroom.stage._CAPTION_MS", 1)
    monkeypatch.setattr("gui.classroom.views.area._SETTLING_MS", 1)
    monkeypatch.setattr("gui.classroom.views.area._SLOW_VIEW_MS", 1)
    monkeypatch.setattr("gui.classroom.editing.editor._PAUSE_MS", 1)
    monkeypatch.setattr("gui.classroom.views.motion._MOVE_MS", 0)
