import threading

import pytest
from msgspec.structs import replace

from engine.analysis import analyst
from engine.base.problems import InputError
from engine.data.row_set import RowSet
from engine.data.synthetic import Synthetic
from engine.project.project import synthetic_project
from gui.state.runner import Runner


@pytest.fixture
def runner(qapp):
    runner = Runner()
    yield runner
    runner.close()


def test_only_the_newest_waiting_job_runs(runner, qtbot):
    gate, results = threading.Event(), []
    runner.submit(lambda _: gate.wait() and "first", results.append, results.append)
    for name in ("skipped", "newest"):
        runner.submit(lambda _, name=name: name, results.append, results.append)
    gate.set()
    qtbot.waitUntil(lambda: not runner.busy)
    assert results == ["first", "newest"]


def test_a_cancelled_job_delivers_nothing_even_if_it_had_finished(runner, qtbot):
    done, results = threading.Event(), []
    runner.submit(lambda _: done.set(), results.append, results.append)
    done.wait()
    runner.cancel()
    qtbot.waitUntil(lambda: not runner.busy)
    assert results == []


@pytest.mark.parametrize(("error", "message"), [(InputError("No."), "No."), (MemoryError(), "not enough memory")])
def test_refusals_arrive_as_messages(runner, qtbot, error, message):
    def fail(_):
        raise error

    refusals = []
    runner.submit(fail, pytest.fail, refusals.append)
    qtbot.waitUntil(lambda: bool(refusals))
    assert message in str(refusals[0])


def endless(_project, progress, _earlier):
    while True:
        progress(0.5)
        threading.Event().wait(0.005)


def test_a_long_fit_shows_progress_and_cancel_takes_the_edit_back(user, qtbot, monkeypatch):
    before, strip = user.document.project, user.window.top_bar.fitting
    monkeypatch.setattr(analyst, "study_of", endless)
    user.bench.validation.shuffle_button.click()
    assert not strip.isVisible()
    qtbot.waitUntil(lambda: strip.isVisible() and strip.bar.value() == strip.bar.maximum() / 2)
    user.click(strip.cancel_button)
    assert user.document.project == before == user.analysis.asked
    assert not strip.isVisible() and user.bench.validation.seed.value() == 0
    assert "went back 1 change" in user.window.top_bar.status.text()


def test_a_cancel_on_the_way_back_to_the_shown_fit_leaves_no_refusal(user):
    document = user.document
    document.edit(replace(document.project, filter="1 > 2"), "edit")
    user.wait()
    assert document.problem
    document.undo()
    document.cancel()
    user.wait()
    assert document.current and not document.problem


def test_closing_mid_computation_ends_the_worker(user, monkeypatch):
    monkeypatch.setattr(analyst, "study_of", endless)
    user.document.edit(replace(user.document.project, excluded=RowSet([1])), "edit")
    assert user.window.busy and user.window.close()
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("foldlab")]


def test_a_sample_still_being_drawn_does_not_replace_what_is_opened_meanwhile(student):
    student.bench.data.generator.new_sample()
    student.document.load(opened := synthetic_project(Synthetic(rows=35, seed=9)))
    student.wait()
    assert student.analysis.asked == opened and student.bench.data.generator.rows.value() == 35
