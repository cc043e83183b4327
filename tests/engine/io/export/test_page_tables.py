from engine.io.render.document import Chapter, Document
from engine.io.render.html import as_html
from engine.io.render.tables import measured, on_a_page
from engine.sections.parts import Bullets, Grid, Picture, Section, numbers, texts

SAID = "For each 1 more of age, the odds are multiplied by 1.2, with the other inputs unchanged."
FIGURES = [numbers(f"Figure {at}", [0.00012, -123456.0]) for at in range(8)]


def test_sentences_leave_a_wide_table_and_follow_it():
    grid, said = on_a_page(Grid("g", [texts("Term", ["Intercept", "age"]), *FIGURES, texts("Says", ["", SAID])]))
    assert (len(grid.fields), said) == (9, Bullets([SAID]))


def test_the_type_shrinks_so_that_a_wide_table_keeps_its_words_whole():
    grid = Grid("g", [texts("Term", ["Intercept", "breastfeeding"]), *FIGURES])
    points, widths = measured(grid, grid.shown(), 160, 9)
    assert points < 9
    assert sum(widths) <= 160.001
    assert widths[0] > len("breastfeeding") * 0.6 * points * 0.353


def test_a_picture_keeps_its_shape_on_a_page():
    header = bytes(16) + (1240).to_bytes(4) + (300).to_bytes(4)
    document = Document("t", "", [Chapter("", [Section("s", "s", [Picture("fit", "c", header)])])])
    assert 'width="620" height=150 ' in as_html(document, paged=True)
