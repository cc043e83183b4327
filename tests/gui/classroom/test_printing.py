"""Slides and worksheets."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from gui.classroom.paragraph import Paragraph
from tests.gui.classroom.audience import start


def pages_in(path):
    return len(re.findall(rb"/Type /Page\b", path.read_bytes()))


@pytest.fixture
def printed(monkeypatch):
    """Every paragraph that is drawn on a page."""
    texts, draw = [], Paragraph.draw

    def drawing(paragraph, painter, corner):
        if painter.paintEngine().type().name == "Pdf":
            texts.append(paragraph.text)
        draw(paragraph, painter, corner)

    monkeypatch.setattr(Paragraph, "draw", drawing)
    return texts


def hand_out(user, name, entry):
    stage = start(user, name)
    user.chosen_file = user.folder / "out.pdf"
    user.pick(user.window.classroom.hand_out_menu, entry)
    assert user.sees("Saved out.pdf", stage)
    return user.chosen_file


def test_slides_are_vectors_and_text_with_a_page_for_each_beat_that_matters(user, printed):
    path = hand_out(user, "overfitting", "Slides")
    assert pages_in(path) == 12 and b"/Subtype /Image" not in path.read_bytes() and b"/FontFile" in path.read_bytes()
    words = " ".join(printed)
    assert "that is overfitting" in words and "Up and Down" not in words and "hardly notices" not in words


@pytest.mark.parametrize(("entry", "answered"), [("Worksheet", False), ("key", True)])
def test_only_the_key_has_the_answers(user, printed, entry, answered):
    hand_out(user, "generalisation", entry)
    words = " ".join(printed)
    assert "Sketch the true error" in words and "U-shaped" not in words and ("is a U" in words) == answered


def test_no_question_on_a_worksheet_is_answered_by_another(user, printed):
    hand_out(user, "cross-validation", "Worksheet")
    words = " ".join(printed)
    assert "lowest degree that can pass" in words and "Degree 7" not in words and "the U" not in words


def test_slides_need_no_display(tmp_path):
    command = [sys.executable, str(Path(__file__).parents[3] / "main.py"), "slides", "double-descent"]
    subprocess.run([*command, str(tmp_path / "out.pdf")], check=True, env=os.environ | {"DISPLAY": ""})
    assert pages_in(tmp_path / "out.pdf") == 4
