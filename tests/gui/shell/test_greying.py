import threading

from engine.analysis.analyst import Analyst


def test_old_numbers_are_grey_until_a_slow_fit_ends(user, qtbot, monkeypatch):
    free, analyse = threading.Event(), Analyst.analyse
    monkeypatch.setattr(Analyst, "analyse", lambda *given: free.wait(30) and analyse(*given))
    user.document.show_complexity(5)
    assert user.bench.result.graphicsEffect() is None
    qtbot.waitUntil(lambda: user.bench.result.graphicsEffect() is not None)
    assert user.window.top_bar.fitting.isVisible()
    free.set()
    user.wait()
    assert user.shows("Degree 5") and not user.bench.result.graphicsEffect().isEnabled()
